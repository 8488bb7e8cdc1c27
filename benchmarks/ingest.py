"""Five million simulated incidents from a CSV file to counts, beside DuckDB merely loading it.

Each measurement runs in a process of its own, so that its peak memory is its own.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from crimecast.project import Project
from crimecast.sources.database import connect
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.counts import rebuild_counts
from crimecast.warehouse.crime_files import load_files

ROWS = 5_000_000
DAYS = 3_653

# Unsorted, with every point distinct and most of them near the centre of a 40 km city.
SIMULATED = """
copy (
    with draws as (
        select random() + random() - 1 as north, random() + random() - 1 as east from range($rows)
    )
    select
        strftime(
            timestamp '2015-01-01' + to_seconds(floor(($first_day + $days * random()) * 86400)),
            '%m/%d/%Y %I:%M:%S %p'
        ) as "Date",
        ['THEFT', 'BATTERY', 'CRIMINAL DAMAGE', 'ASSAULT', 'BURGLARY', 'ROBBERY', 'NARCOTICS',
         'HOMICIDE'][1 + floor(8 * random() ** 2)::int] as "Primary Type",
        (floor(2.5 * north + 2.5) * 5 + floor(2.5 * east + 3.5))::int as "District",
        round(41.85 + 0.18 * north, 7) as "Latitude",
        round(-87.7 + 0.24 * east, 7) as "Longitude"
    from draws
) to $path
"""


def simulate(path: Path, rows: int, first_day: int, days: int) -> None:
    with connect(threads=1) as connection:
        connection.execute("select setseed(0.5)")
        sizes = {"rows": rows, "first_day": first_day, "days": days}
        connection.execute(SIMULATED, sizes | {"path": str(path)})


def bare_load(folder: Path) -> None:
    with connect(folder / "bare.duckdb") as connection:
        path = str(folder / "crimes" / "history.csv")
        connection.execute("create table crimes as from read_csv($path)", {"path": path})


def ingest(folder: Path) -> None:
    project = Project.at(folder)
    with open_warehouse(project) as connection:
        load_files(connection, project)
        rebuild_counts(connection, project)


def _timed(work: Callable[[Path], None], folder: Path) -> tuple[float, float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work(folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - wall, time.process_time() - cpu, megabytes


def measure(work: Callable[[Path], None], folder: Path) -> tuple[float, float, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_timed, work, folder).result()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "crimes").mkdir()
        (folder / "crimecast.toml").write_text('[[sources]]\npath = "crimes"\n', encoding="utf-8")
        simulate(folder / "crimes" / "history.csv", ROWS, 0, DAYS)
        results = {
            "DuckDB loads the file into a table": measure(bare_load, folder),
            "crimecast, from the file to counts": measure(ingest, folder),
            "A refresh with nothing new": measure(ingest, folder),
        }
        simulate(folder / "crimes" / "today.csv", ROWS // DAYS, DAYS + 12, 1)
        results["A refresh with one new day"] = measure(ingest, folder)
        with connect(folder / "warehouse.duckdb") as connection:
            [(counted,)] = connection.execute("select sum(count) from counts").fetchall()
    if counted != ROWS + ROWS // DAYS:
        raise SystemExit(f"Counted {counted:,} of {ROWS + ROWS // DAYS:,} incidents.")
    bare = next(iter(results.values()))[0]
    print(f"| {ROWS:,} simulated incidents | Seconds | Times DuckDB's | CPU seconds | Peak MB |")
    print("|---|---:|---:|---:|---:|")
    for title, (wall, cpu, megabytes) in results.items():
        print(f"| {title} | {wall:.2f} | {wall / bare:.2f} | {cpu:.2f} | {megabytes:,.0f} |")


if __name__ == "__main__":
    main()
