"""Time and peak memory of each command as a simulated city grows tenfold in each direction.

Name cities to run only those: `python -m benchmarks.scale town new-york`.
"""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pandas as pd

from benchmarks import SHARED_DATA
from benchmarks.processes import Cost, command
from crimecast.sources.simulated.city import write_city
from crimecast.sources.simulated.plan import CitySize

LIKE_NEW_YORK = CitySize(side_km=31, districts=77, days=728, incidents_per_day=262)
SIZES = {
    "town": CitySize(side_km=5, districts=4, days=364, incidents_per_day=8),
    "new-york": None,
    "base": LIKE_NEW_YORK,
    "rows": replace(LIKE_NEW_YORK, incidents_per_day=2620),
    "rows-and-regions": replace(LIKE_NEW_YORK, incidents_per_day=2620, side_km=100),
    "history": replace(LIKE_NEW_YORK, days=7280),
    "text": replace(LIKE_NEW_YORK, articles_per_day=10 * LIKE_NEW_YORK.articles_per_day),
}


def write_incidents(folder: Path, size: CitySize | None) -> pd.DataFrame:
    if size:
        write_city(folder, seed=7, size=size)
        return pd.read_csv(folder / "incidents.csv", parse_dates=["date"])
    (folder / "crimecast.toml").write_text(
        'timezone = "America/New_York"\n[[sources]]\npath = "incidents.csv"', encoding="utf-8"
    )
    rows = pd.read_csv(SHARED_DATA / "nyc" / "felonies_2014_2015.csv.gz")
    days = pd.to_datetime(rows.pop("Occurrence Date").str[:10], format="%m/%d/%Y")
    return rows.assign(date=days)


def a_week_of_commands(folder: Path, rows: pd.DataFrame) -> Iterator[Cost]:
    # A Thursday, so that the refresh shares its week's tuning, as six in seven do.
    thursday = rows["date"][rows["date"].dt.day_of_week == 3].max()
    rows[rows["date"] < thursday].to_csv(folder / "incidents.csv", index=False)
    rows[rows["date"] == thursday].to_csv(folder / "new-day.csv", index=False)
    yield command(folder, "run")
    with (folder / "crimecast.toml").open("a", encoding="utf-8") as settings:
        settings.write('\n[[sources]]\npath = "new-day.csv"\n')
    yield command(folder, "run")
    yield command(folder, "ingest")
    week = ("--from", f"{thursday - timedelta(days=6):%F}", "--to", f"{thursday:%F}")
    yield command(folder, "backtest", *week)
    yield command(folder, "status")


def main(names: list[str]) -> None:
    print("| City | Rows | First `run` | `run`, one new day | `ingest`, nothing new ", end="")
    print("| `backtest`, a week | `status` |\n|---|" + "---:|" * 6)
    for name in names or SIZES:
        folder = Path(tempfile.mkdtemp())
        rows = write_incidents(folder, SIZES[name])
        costs = (
            f"{each.seconds:.1f} s, {each.peak_mb:,.0f} MB"
            for each in a_week_of_commands(folder, rows)
        )
        print(f"| {name} | {len(rows):,} | {' | '.join(costs)} |", flush=True)
        shutil.rmtree(folder)


if __name__ == "__main__":
    main(sys.argv[1:])
