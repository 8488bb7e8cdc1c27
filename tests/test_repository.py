"""Rules about the code itself."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCE = ("core", "cli", "flows", "tasks", "deployments", "sql")

# Each layer may import those before it.
LAYERS = [
    *("errors", "arrays", "periods", "progress", "sql", "config", "project"),
    *("sources", "warehouse", "tensors", "models", "evaluation", "report", "notebook"),
    *("__init__", "tasks", "flows", "deployments", "cli"),
]


def imports():
    """Each source file, its layer, and a module that it imports."""
    for folder in SOURCE:
        for path in (ROOT / folder).rglob("*.py"):
            layer = path.relative_to(ROOT).with_suffix("").parts[folder == "core"]
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.Import):
                    yield from ((path, layer, alias.name) for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    yield from ((path, layer, f"{node.module}.{each.name}") for each in node.names)


def test_imports_go_one_way():
    backwards = [
        f"{path.relative_to(ROOT)} imports {module}"
        for path, layer, module in imports()
        if module.startswith("crimecast.")
        and LAYERS.index(module.split(".")[1]) > LAYERS.index(layer)
    ]
    assert backwards == []


def test_only_the_orchestration_layers_import_prefect():
    users = {layer for _, layer, module in imports() if module.startswith("prefect")}
    assert users <= {"tasks", "flows", "deployments"}


def test_models_touch_no_database_or_network():
    outside = ("duckdb", "requests", "crimecast.warehouse", "crimecast.sources")
    assert not [
        path
        for path, layer, module in imports()
        if layer == "models" and module.startswith(outside)
    ]


def test_mypy_sees_every_module():
    linked = {path.name for path in (ROOT / ".typing" / "crimecast").iterdir()}
    children = {path.name for path in (ROOT / "core").iterdir()} - {"__pycache__"}
    assert linked == children | set(SOURCE[1:])


def test_the_lock_file_names_only_the_public_index():
    hosts = re.findall(r'(?:url|registry) = "\w+://([^/"]+)', (ROOT / "uv.lock").read_text())
    assert set(hosts) == {"pypi.org", "files.pythonhosted.org"}
