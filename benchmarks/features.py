"""What real weather and stop-and-frisk add to the New York backtest of 2015.

Everything goes through the warehouse, from the public files. No setting is tuned: each model has
its first default. `--every N` thins the origins of `ccc`, and `--models` picks the models.
"""

import argparse
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import SHARED_DATA
from crimecast.arrays import Floats, Ints
from crimecast.evaluation.measures import average, deviances, gain_interval, rmse
from crimecast.models.catalogue import model
from crimecast.project import Project
from crimecast.tensors.build import read_panel
from crimecast.tensors.panel import Panel
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.counts import rebuild_counts
from crimecast.warehouse.crime_files import load_files
from crimecast.warehouse.features import ingest_features

HORIZONS = (1, 7)
FIRST_DAY, LAST_DAY = date(2015, 1, 1), date(2015, 12, 31)
FEATURE_SETS = {"none": None, "weather": "weather", "stop-and-frisk": "stop-and-frisk"}
# The stops are a day late, as a department's own would be. The public file is a year later still.
SETTINGS = """
timezone = "America/New_York"
holidays = "US-NY"
regions = {{ busiest = 100 }}
sources = [{{ path = '{nyc}/felonies_2014_2015.csv.gz' }}]
features = [
    {{ kind = "weather", path = '{nyc}/weather_central_park.csv.gz' }},
    {{ kind = "stop-and-frisk", path = '{nyc}/sqf_2014.csv.gz', enabled = true, delay_days = 1 }},
    {{ kind = "stop-and-frisk", path = '{nyc}/sqf_2015.csv.gz', enabled = true, delay_days = 1 }},
]
"""


def load_new_york(project: Project) -> Panel:
    settings = SETTINGS.format(nyc=(SHARED_DATA / "nyc").resolve().as_posix())
    project.config_path.write_text(settings, encoding="utf-8")
    with open_warehouse(project) as connection:
        load_files(connection, project)
        rebuild_counts(connection, project)
    if errors := [load.error for load in ingest_features(project, LAST_DAY) if load.error]:
        raise SystemExit("\n".join(errors))
    with open_warehouse(project) as connection:
        return read_panel(connection, project.config, chosen_until=date(2014, 12, 25))


def forecasts(name: str, project: Project, panel: Panel, targets: Ints, horizon: int) -> Floats:
    """(target, region, crime_type)"""
    forecaster = model(name)
    settings = forecaster.candidates(panel.until(targets[0] - horizon), project.config)[0]
    return forecaster.forecast(panel, targets - horizon, np.array([horizon]), settings).mean[:, 0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=8, help="days between the origins of ccc")
    parser.add_argument("--models", nargs="+", default=["ccc-count", "ccc"])
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        project = Project(Path(folder))
        panel = load_new_york(project)
    print("| Model | Days ahead | Days scored | Features | RMSE | Deviance | Gain (95% interval) |")
    print("|---|--:|--:|---|--:|--:|--:|")
    for name in options.models:
        step = options.every if name == "ccc" else 1
        targets = np.arange(panel.index(FIRST_DAY), panel.index(LAST_DAY) + 1, step)
        observed = panel.counts[:, targets].swapaxes(0, 1)
        for horizon in HORIZONS:
            losses = {}
            for label, group in FEATURE_SETS.items():
                features = tuple(each for each in panel.features if each.group == group)
                mean = forecasts(name, project, replace(panel, features=features), targets, horizon)
                losses[label] = average(deviances(observed, mean), axis=(1, 2))
                gain = _gain(losses[label], losses["none"], -(-14 // step)) if group else ""
                print(
                    f"| `{name}` | {horizon} | {len(targets)} | {label} | "
                    f"{rmse(observed, mean):.4f} | {losses[label].mean():.4f} | {gain} |",
                    flush=True,
                )


def _gain(losses: Floats, reference: Floats, block: int) -> str:
    low, high = gain_interval(losses, reference, block)
    return f"{1 - losses.sum() / reference.sum():+.2%} ({low:+.2%} to {high:+.2%})"


if __name__ == "__main__":
    main()
