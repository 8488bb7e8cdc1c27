"""What every flow does first and last."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from crimecast.project import Project
from crimecast.report.folders import draft_folder
from crimecast.tasks.finish import finish
from crimecast.warehouse.runs import Run, new_run_id


@contextmanager
def recorded_run(project: str, command: str) -> Iterator[Run]:
    """Give the block a folder to write in. If it ends well, record the run and publish that."""
    home = Project.at(project)
    simulated = home.config.simulated
    run_id, started_at = new_run_id(command)
    draft = draft_folder(home, run_id)
    run = Run(home, command, run_id, started_at, draft)
    if simulated:
        run.note("This city is simulated: none of its crimes or articles are real.")
    try:
        # Tasks already fill the cores, and one thread each keeps results the same on any machine.
        with threadpool_limits(limits=1, user_api="blas"):
            yield run
        finish(run)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
