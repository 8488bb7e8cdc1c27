"""A simulated town's crimes, and a warehouse in memory to load them into."""

import hashlib
from datetime import date

import numpy as np
import pandas as pd

from crimecast.config.schema import Config
from crimecast.project import Project
from crimecast.sources.batch import COLUMNS, CrimeBatch
from crimecast.sources.database import connect
from crimecast.sql import query
from crimecast.warehouse import accounts
from crimecast.warehouse.counts import rebuild_counts
from crimecast.warehouse.loads import load_batch

DAY = date.fromisoformat


def incidents(first, last, rate=30, seed=0, types=("Theft", "Robbery"), west=-74.0, areas=None):
    """Uniform over a square of about 8 km, with any areas as strips from west to east."""
    random = np.random.default_rng(seed)
    days = pd.date_range(first, last)
    dates = days.repeat(random.poisson(rate, len(days)))
    east = random.random(len(dates))
    return pd.DataFrame(
        {
            "occurred_on": dates,
            "crime_type": random.choice(types, len(dates)),
            "lat": 40.7 + 0.07 * random.random(len(dates)),
            "lon": west + 0.1 * east,
            "area": np.array(areas)[(east * len(areas)).astype(int)] if areas else None,
        }
    )


def on_days(days, **values):
    row = {"crime_type": "Theft", "lat": 40.73, "lon": -73.95} | values
    return pd.DataFrame({"occurred_on": np.array(days, dtype="datetime64[s]"), **row})


def table(first, last, areas=("North", "South"), types=("Theft",), count=100):
    months = pd.date_range(first, last, freq="MS")
    cells = pd.MultiIndex.from_product(
        [months, areas, types], names=["occurred_on", "area", "crime_type"]
    )
    return cells.to_frame(index=False).assign(count=count)


def between(rows, first, last):
    return rows[rows["occurred_on"].between(first, last)]


def without(rows, first, last):
    return rows[~rows["occurred_on"].between(first, last)]


def joined(*parts):
    return pd.concat(parts, ignore_index=True)


class Town:
    def __init__(self, folder=None, **settings):
        self.folder, self.settings, self.sources = folder, settings, {}
        self.connection = connect(threads=1)
        self.connection.execute(query("migrations/002_crimes"))

    @property
    def project(self):
        project = Project(self.folder) if self.folder else Project.at(".")
        sources = [{"path": name} | own for name, own in self.sources.items()]
        vars(project)["config"] = Config.model_validate(self.settings | {"sources": sources})
        return project

    def load(self, name, rows, settings=None, **details):
        self.sources.setdefault(name, settings or {})
        rows = rows.assign(
            **{column: 1 if column == "count" else None for column in COLUMNS if column not in rows}
        )
        digest = hashlib.sha256(pd.util.hash_pandas_object(rows, index=False).to_numpy())
        self.stored = load_batch(
            self.connection, CrimeBatch(name, digest.hexdigest(), rows, **details)
        )
        return self

    def load_table(self, name, rows, **details):
        return self.load(name, rows, grain="month", layout="counts", **details)

    def count(self):
        """Rebuild, and check what must hold of any warehouse."""
        self.rebuilt = rebuild_counts(self.connection, self.project)
        ledger = self.ledger
        parts = ledger[["rows_loaded", "rows_duplicate", "rows_dropped"]].sum(axis=1)
        assert (parts == ledger["rows_read"]).all()
        assert self.one("select coalesce(sum(count), 0) from area_counts") == self.total
        assert not self.one(
            "select count(*) from counts anti join coverage on counts.region = coverage.region "
            "and counts.crime_type = coverage.crime_type and date >= start_date and date < end_date"
        )
        return self

    def rows(self, sql):
        return self.connection.execute(sql).fetchall()

    def one(self, sql):
        return self.rows(sql)[0][0]

    def by(self, column):
        return dict(self.rows(f"select {column}::varchar, sum(count) from counts group by all"))

    def spans(self, where="true"):
        """The distinct runs of coverage, with their last day included."""
        return self.rows(
            "select distinct start_date::varchar, (end_date - 1)::varchar from coverage "
            f"where {where} order by all"
        )

    def said(self, kind):
        found = accounts.findings(self.connection)
        return " ".join(found.loc[found["kind"] == kind, "message"])

    def state(self):
        tables = ("counts", "area_counts", "coverage", "regions", "pile_ups")
        return {name: self.rows(f"from {name} order by all") for name in tables} | {
            "ledger": self.ledger.to_csv(),
            "notes": accounts.notes(self.connection),
        }

    @property
    def total(self):
        return self.one("select coalesce(sum(count), 0) from counts")

    @property
    def ledger(self):
        return accounts.ledger(self.connection).set_index("source")

    @property
    def reasons(self):
        return accounts.drop_reasons(self.connection).groupby("reason")["rows"].sum().to_dict()
