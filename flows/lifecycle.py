"""What every flow does first and last."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from zoneinfo import ZoneInfo

from prefect import get_run_logger
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.runtime import deployment, flow_run
from threadpoolctl import threadpool_limits

from crimecast.config.operations import Event
from crimecast.errors import explain
from crimecast.flows.dead_runs import bury_dead_runs
from crimecast.project import Project
from crimecast.report.folders import draft_folder
from crimecast.report.notify import notify
from crimecast.sources.keys import scrub
from crimecast.tasks.finish import finish
from crimecast.warehouse.freshness import StaleFeedError
from crimecast.warehouse.runs import Run, new_run_id


@contextmanager
def recorded_run(project: str, command: str) -> Iterator[Run]:
    """Give the block a folder to write in. If it ends well, record the run and publish that."""
    home = Project.at(project)
    simulated = home.config.simulated
    run_id, started_at = new_run_id(command)
    log = get_run_logger()
    with draft_folder(home, owner=str(flow_run.id)) as draft:
        bury_dead_runs(home)
        run = Run(home, command, run_id, started_at, draft)
        if simulated:
            run.note("This city is simulated: none of its crimes or articles are real.")
        try:
            # Tasks already fill the cores, and one thread each makes results repeat exactly.
            with threadpool_limits(limits=1, user_api="blas"):
                yield run
            finish(run)
        except Exception as error:
            event: Event = "stale" if isinstance(error, StaleFeedError) else "failure"
            message = scrub(f"`{command}` failed: {explain(error)}")
            log.error(message)
            for problem in notify(home, event, message):
                log.warning(problem)
            raise
    log.info("\n".join([*run.summary, f"Results: {run.folder}"]))
    for note in run.notes:
        log.warning(note)


def slot_day(project: Project) -> date | None:
    """The city's date when a deployment's run was due, however late it began."""
    if deployment.id is None:
        return None
    return flow_run.scheduled_start_time.astimezone(ZoneInfo(project.config.timezone)).date()


def send_remaining_logs() -> None:
    """Prefect sends logs and task states in the background, and a temporary server soon stops."""
    APILogWorker.drain_all()
    EventsWorker.drain_all()
