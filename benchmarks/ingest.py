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
        select random() + random() - 1 as north, random() + random() - 1 as east, range as row
        from range($rows)
    ),
    needed as (
        select
            row, north, east,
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
    )
    select * exclude (row, north, east) {more} from needed
) to $path
"""
# The other 17 columns of a city portal's export, which crimecast passes over.
PORTAL_COLUMNS = """,
    row as "ID",
    'HZ' || (hash(row) % 900000 + 100000) as "Case Number",
    printf('%03dXX W STREET %d', hash(row, 1) % 120, hash(row, 2) % 300) as "Block",
    printf('%04d', hash(row, 3) % 400) as "IUCR",
    ['SIMPLE', 'OVER $500', 'TO VEHICLE', 'FORCIBLE ENTRY'][1 + row % 4] as "Description",
    ['STREET', 'RESIDENCE', 'APARTMENT', 'SIDEWALK'][1 + row // 4 % 4] as "Location Description",
    row % 7 = 0 as "Arrest",
    row % 11 = 0 as "Domestic",
    "District" * 100 + row % 13 as "Beat",
    "District" * 2 - row % 2 as "Ward",
    "District" * 3 - row % 3 as "Community Area",
    printf('%02dA', row % 26) as "FBI Code",
    (1160000 + 65000 * east)::int as "X Coordinate",
    (1890000 + 65000 * north)::int as "Y Coordinate",
    substr("Date", 7, 4) as "Year",
    '02/10/2025 03:50:01 PM' as "Updated On",
    '(' || "Latitude" || ', ' || "Longitude" || ')' as "Location"
"""
FILES = {"5 columns, all needed": "", "22 columns, as portals export": PORTAL_COLUMNS}


def simulate(path: Path, rows: int, first_day: int, days: int, more: str = "") -> None:
    with connect(threads=1) as connection:
        connection.execute("select setseed(0.5)")
        sizes = {"rows": rows, "first_day": first_day, "days": days}
        connection.execute(SIMULATED.format(more=more), sizes | {"path": str(path)})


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


def compare(more: str) -> dict[str, tuple[float, float, float]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "crimes").mkdir()
        (folder / "crimecast.toml").write_text('[[sources]]\npath = "crimes"\n', encoding="utf-8")
        simulate(folder / "crimes" / "history.csv", ROWS, 0, DAYS, more)
        results = {
            "DuckDB loads the file into a table": measure(bare_load, folder),
            "crimecast, from the file to counts": measure(ingest, folder),
            "A refresh with nothing new": measure(ingest, folder),
        }
        simulate(folder / "crimes" / "today.csv", ROWS // DAYS, DAYS + 12, 1, more)
        results["A refresh with one new day"] = measure(ingest, folder)
        with connect(folder / "warehouse.duckdb") as connection:
            [(counted,)] = connection.execute("select sum(count) from counts").fetchall()
    if counted != ROWS + ROWS // DAYS:
        raise SystemExit(f"Counted {counted:,} of {ROWS + ROWS // DAYS:,} incidents.")
    return results


def main() -> None:
    print(f"| {ROWS:,} simulated incidents | | Seconds | Times DuckDB's | CPU seconds | Peak MB |")
    print("|---|---|---:|---:|---:|---:|")
    for file, more in FILES.items():
        results = compare(more)
        bare = next(iter(results.values()))[0]
        for title, (wall, cpu, megabytes) in results.items():
            figures = f"{wall:.2f} | {wall / bare:.2f} | {cpu:.2f} | {megabytes:,.0f}"
            print(f"| {file} | {title} | {figures} |")


if __name__ == "__main__":
    main()
