"""Small simulated projects for tests of whole flows."""

from importlib import import_module

import duckdb
import numpy as np
import pandas as pd

TYPES = ("Burglary", "Robbery", "Theft")


def incidents(start="2024-01-01", days=150, per_day=30, seed=0):
    """A town of about nine 2 km cells in two districts, with busier weekends."""
    random = np.random.default_rng(seed)
    dates = pd.date_range(start, periods=days)
    dates = dates.repeat(random.poisson(per_day * np.where(dates.day_of_week >= 5, 1.4, 1)))
    east, north = random.beta(2, 3, (2, len(dates)))
    return pd.DataFrame(
        {
            "date": dates,
            "offence": random.choice(TYPES, len(dates), p=[0.25, 0.15, 0.6]),
            "district": np.where(east < 0.4, "West", "East"),
            "latitude": (41.85 + 0.045 * north).round(5),
            "longitude": (-87.70 + 0.06 * east).round(5),
        }
    )


def make_project(folder, rows, settings=""):
    """`settings` is TOML that follows the one source's `path`."""
    folder.mkdir(parents=True, exist_ok=True)
    rows.to_csv(folder / "incidents.csv", index=False)
    (folder / "crimecast.toml").write_text(
        f'timezone = "America/Chicago"\n[[sources]]\npath = "incidents.csv"\n{settings}\n'
    )
    return str(folder)


def read(run, name):
    return pd.read_csv(run.folder / f"{name}.csv")


def ask(folder, query):
    with duckdb.connect(f"{folder}/warehouse.duckdb", read_only=True) as connection:
        return connection.execute(query).fetchall()


def call_flow(name, *arguments):
    """For a process of its own, which can only be handed a function by name."""
    getattr(import_module(f"crimecast.flows.{name}"), name)(*arguments)
