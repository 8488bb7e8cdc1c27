"""What a command pays before it does any work, beside Prefect's own temporary server."""

import tempfile
from pathlib import Path

from benchmarks.processes import command, measure
from crimecast.sources.simulated.city import write_city
from crimecast.sources.simulated.plan import CitySize

ONE_TASK_FLOW = """
import crimecast.tasks
from prefect import flow, task
one_task = flow(lambda: task(lambda: None, name="nothing")(), name="start-up")
"""
PREFECT_ALONE = ONE_TASK_FLOW + "one_task()"
OURS = f"""
import gc, sys
from crimecast.deployments.server import any_server
from crimecast.project import Project
with any_server(Project.at(sys.argv[1])) as wait_until_ready:
    gc.disable()
    exec({ONE_TASK_FLOW!r})
    gc.freeze()
    wait_until_ready()
    one_task()
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    APILogWorker.drain_all(), EventsWorker.drain_all()
"""
QUIET = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stock = QUIET | {"PREFECT_HOME": str(folder / "prefect")}
        starts = {
            "Prefect's temporary server": lambda: measure("-c", PREFECT_ALONE, environment=stock),
            "crimecast's": lambda: measure("-c", OURS, folder, environment=QUIET),
        }
        print("| A flow of one empty task, with no server up | First time | Best of two more |")
        print("|---|---:|---:|")
        for title, start in starts.items():
            first, *later = (start().seconds for _ in range(3))
            print(f"| {title} | {first:.1f} s | {min(later):.1f} s |", flush=True)

        write_city(folder, size=CitySize(days=200))
        command(folder, "ingest")
        print("\n| Command | Seconds |\n|---|---:|")
        for words in (["--help"], ["status"], ["sql", "select count(*) from counts"], ["ingest"]):
            print(f"| `{words[0]}` | {command(folder, *words).seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
