"""Record a run and publish its results."""

from crimecast.report.folders import publish
from crimecast.tasks.step import step
from crimecast.warehouse.cache import Cache
from crimecast.warehouse.connection import open_warehouse, refresh_snapshot
from crimecast.warehouse.runs import Run, record_run


@step("publish {run.run_id}")
def finish(run: Run) -> None:
    project = run.project
    if project.config.simulated:
        (run.folder / "SIMULATED.txt").write_text(
            "Every file in this folder describes a simulated city.\n", encoding="utf-8"
        )
    with open_warehouse(project) as connection:
        record_run(connection, run)
    refresh_snapshot(project)
    copies = ["latest", "briefing"] if run.command == "run" else ["latest"]
    run.folder = publish(project, run.folder, copies)
    Cache(project).prune(project.config.retention.cache_days)
