"""The deployments that `crimecast serve` runs."""

import logging
import threading
from typing import Any, cast

from prefect import Flow, serve
from prefect.deployments.runner import RunnerDeployment
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from crimecast.errors import CrimecastError
from crimecast.flows.backfill import backfill
from crimecast.flows.dead_runs import bury_dead_runs
from crimecast.flows.evaluate import evaluate
from crimecast.flows.run import run
from crimecast.flows.topics import topics
from crimecast.project import Project

_SECONDS_BETWEEN_BURIALS = 60


def deployments(project: Project) -> list[RunnerDeployment]:
    schedules = project.config.schedules
    return [
        _deployment(project, run, "daily-refresh", schedules.refresh),
        _deployment(project, evaluate, "weekly-evaluation", schedules.evaluate),
        _deployment(project, topics, "monthly-topics", schedules.topics),
        _deployment(project, backfill, "backfill", ""),
    ]


def serve_forever(project: Project, served: list[RunnerDeployment]) -> None:
    """Run each deployment as it falls due, until interrupted."""
    stopped = threading.Event()

    def watch() -> None:
        while not stopped.wait(_SECONDS_BETWEEN_BURIALS):
            try:
                bury_dead_runs(project)
            except Exception:  # one busy moment of the server must not end the watch
                logging.getLogger(__name__).exception("Could not look for dead runs")

    bury_dead_runs(project)
    threading.Thread(target=watch, daemon=True).start()
    try:
        serve(*served, print_starting_message=False, limit=2)
    finally:
        stopped.set()


def _deployment(project: Project, flow: Flow[Any, Any], name: str, cron: str) -> RunnerDeployment:
    try:
        schedule = Cron(cron, timezone=project.config.timezone) if cron else None
    except ValueError:
        raise CrimecastError(
            f"In [schedules], '{cron}' is not a cron expression. \"0 6 * * *\" is 06:00 each day."
        ) from None
    deployment = flow.to_deployment(
        name,
        schedule=schedule,
        parameters={"project": str(project.folder)},
        # The default stores a path relative to the working directory.
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    return cast(RunnerDeployment, deployment)
