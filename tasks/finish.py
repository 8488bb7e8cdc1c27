"""Record a run and publish its results."""

from crimecast.report.folders import publish
from crimecast.tasks.artifacts import publish_artifacts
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
        publish_artifacts(connection, run)
    held_open = [] if refresh_snapshot(project) else [project.snapshot_path.name]
    copies = ["latest", "briefing"] if run.command == "run" else ["latest"]
    run.folder, folders_open = publish(project, run.folder, run.run_id, copies)
    for name in held_open + folders_open:
        run.note(f"Another program has {name} open, so it was not refreshed. Close it and rerun.")
    Cache(project).prune(project.config.retention.cache_days)
