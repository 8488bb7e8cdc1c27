"""Run a flow from the terminal: Prefect's chatter to its logs, a short summary to the user."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from crimecast.cli.terminal import show
from crimecast.errors import CrimecastError
from crimecast.project import Project


def launch(folder: Path, command: str, new_files: Sequence[Path] = (), **parameters: Any) -> None:
    project = Project.at(folder)
    with _adding(project, new_files):
        project.config  # noqa: B018  a mistake in it is reported before Prefect's slow start
        _configure_prefect(project)
        flow = getattr(import_module(f"crimecast.flows.{command}"), command)
        _log_to_file(project)
        given = {name: value for name, value in parameters.items() if value is not None}
        run = flow(str(project.folder), **given)
    show(*run.summary, *(f"Note: {note}" for note in run.notes))
    report = run.folder / "report.html"
    show(f"Report: {report}" if report.exists() else f"Results: {run.folder}")


@contextmanager
def _adding(project: Project, files: Sequence[Path]) -> Iterator[None]:
    """Add sources for the block, and take them back if it refuses them."""
    if not files:
        yield
        return
    from crimecast.cli.initialise import add_files, initialise

    before = project.config_path.read_bytes() if project.config_path.exists() else None
    show(*(initialise if before is None else add_files)(project, list(files)))
    try:
        yield
    except CrimecastError:
        if before is not None:
            project.config_path.write_bytes(before)
        raise


def _configure_prefect(project: Project) -> None:
    os.environ.setdefault("PREFECT_HOME", str(project.internal("prefect")))
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")


def _log_to_file(project: Project) -> None:
    handler = logging.FileHandler(project.internal("logs") / "prefect.log", encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(handler)
