"""Run flows from the terminal: Prefect's chatter to its logs, a short summary to the user."""

import gc
import logging
import os
from collections.abc import Sequence
from importlib import import_module
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import ModuleType
from typing import Any

from crimecast.cli.new_sources import adding
from crimecast.cli.terminal import show
from crimecast.deployments.server import any_server, ui_server
from crimecast.errors import CrimecastError, explain
from crimecast.project import Project
from crimecast.sources.keys import scrub

_SHOWN_NOTES = 8


def launch(folder: Path, command: str, new_files: Sequence[Path] = (), **parameters: Any) -> None:
    project = Project.at(folder)
    given = {name: value for name, value in parameters.items() if value is not None}
    with adding(project, new_files):
        project.config  # noqa: B018  a mistake in it is reported before Prefect's slow start
        with any_server(project) as wait_until_ready:
            flow = getattr(_import(f"crimecast.flows.{command}", project), command)
            wait_until_ready()
            try:
                run = flow(str(project.folder), **given)
            except CrimecastError:
                raise
            except Exception as error:
                logging.getLogger(__name__).exception("`%s` failed", command)
                raise CrimecastError(scrub(explain(error))) from error
            finally:
                import_module("crimecast.flows.lifecycle").send_remaining_logs()
    show(*run.summary, *(f"Note: {note}" for note in run.notes[:_SHOWN_NOTES]))
    if len(run.notes) > _SHOWN_NOTES:
        show(f"All {len(run.notes)} notes are at the end of {_log_path(project)}.")
    pages = list(run.folder.glob("*.html"))
    show(f"Results: {run.folder}", *(f"Open {page}" for page in pages))


def serve(folder: Path, port: int) -> None:
    project = Project.at(folder)
    project.config  # noqa: B018
    with ui_server(project, port) as address:
        schedules = _import("crimecast.deployments.schedules", project)
        deployments = schedules.deployments(project)
        for each in deployments:
            crons = [entry.schedule.cron for entry in each.schedules or []]
            show(f"{each.name}: {crons[0] if crons else 'on request'}")
        show(
            f"Times are in {project.config.timezone}. The UI is at {address}. Ctrl-C stops it all."
        )
        schedules.serve_forever(project, deployments)


def _import(name: str, project: Project) -> ModuleType:
    """Import a module that imports Prefect, whose logs then go to a file."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    gc.disable()  # the import makes millions of objects, none of them garbage
    module = import_module(name)
    gc.freeze()
    gc.enable()
    handler = RotatingFileHandler(
        _log_path(project), maxBytes=10**7, backupCount=2, encoding="utf-8"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(handler)
    return module


def _log_path(project: Project) -> Path:
    return project.internal("logs") / "prefect.log"
