"""The package as users get it: built, installed outside the checkout, and run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).resolve().parents[1]

pytestmark = pytest.mark.skipif(
    not (shutil.which("uv") and (ROOT / ".git").exists()), reason="needs uv and a git checkout"
)


def install(source, target):
    """Only crimecast goes in `target`. Its dependencies are those of this environment."""
    options = ["--quiet", "--no-deps", "--python", sys.executable, "--target", target]
    subprocess.run(["uv", "pip", "install", *options, source], check=True)
    return {path.relative_to(target) for path in (target / "crimecast").rglob("*.*")}


def test_the_demo_runs_from_a_wheel_and_a_git_url_installs_the_same(tmp_path, prefect_server):
    subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "clone"], check=True)
    subprocess.run(["uv", "build", "--quiet", "--wheel"], cwd=tmp_path / "clone", check=True)
    [wheel] = (tmp_path / "clone" / "dist").glob("*.whl")
    site = tmp_path / "site"
    assert install(wheel, site) == install(f"git+{ROOT.as_uri()}", tmp_path / "from-git")
    assert {path.name for path in site.iterdir() if "." not in path.name} == {"bin", "crimecast"}

    script = (
        "import crimecast.cli, crimecast.sql\n"
        f"assert crimecast.sql.__file__.startswith({str(site)!r})\n"
        "crimecast.cli.main()"
    )
    environment = os.environ | {"PYTHONPATH": str(site)}
    words = [sys.executable, "-c", script, "demo", "--project", "demo"]
    printed = subprocess.check_output(words, cwd=tmp_path, env=environment, text=True)
    briefing = tmp_path / "demo" / "output" / "briefing"
    assert "simulated" in printed
    assert "imulated" in (briefing / "report.html").read_text(encoding="utf-8")
    assert pd.read_csv(briefing / "alerts.csv")["alert"].any()  # the planted surge
    assert len(pd.read_csv(briefing / "topics.csv")) > 1
