"""A small simulated town of two square districts, with its crimes already counted."""

import json
from datetime import date

import numpy as np
import pandas as pd
import shapely

from crimecast.periods import Calendar
from crimecast.project import Project
from crimecast.tensors.features import read_features
from crimecast.tensors.panel import Regions
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.counts import rebuild_counts
from crimecast.warehouse.crime_files import load_files
from crimecast.warehouse.features import ingest_features

FIRST, LAST = date(2019, 1, 1), date(2019, 3, 31)
BOXES = {"East": (-73.95, 40.70, -73.90, 40.75), "West": (-74.00, 40.70, -73.95, 40.75)}
POINTS = {"East": (40.72, -73.92), "West": (40.72, -73.98)}
SETTINGS = """
timezone = "America/New_York"
[regions]
file = "districts.geojson"
name_property = "name"
[[sources]]
path = "crimes.csv"
"""


def write_boxes(path, boxes, key="name"):
    features = [
        {
            "type": "Feature",
            "properties": {key: name},
            "geometry": shapely.box(*box).__geo_interface__,
        }
        for name, box in boxes.items()
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def events(first, last, per_day, district="East", **columns):
    days = np.repeat(pd.date_range(first, last), per_day) + pd.Timedelta(hours=12)
    lat, lon = POINTS[district]
    return pd.DataFrame({"date": days, "latitude": lat, "longitude": lon, **columns})


class Town:
    def __init__(self, folder, settings=SETTINGS):
        self.folder, self.settings = folder, settings

    def configure(self, entries=""):
        (self.folder / "crimecast.toml").write_text(self.settings + entries)
        self.project = Project(self.folder)

    def count_crimes(self):
        self.configure()
        with open_warehouse(self.project) as connection:
            load_files(connection, self.project)
            rebuild_counts(connection, self.project)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str) else content.to_csv(index=False)
        path.write_text(text, encoding="utf-8")

    def ingest(self, *entries, until=LAST, refetch=None, more=""):
        """Each entry is a dict of one [[features]] table's settings."""
        tables = [
            "[[features]]\n" + "".join(f"{key} = {_toml(value)}\n" for key, value in each.items())
            for each in entries
        ]
        self.configure("".join(tables) + more)
        return ingest_features(self.project, until, refetch)

    def load(self, entry, **options):
        [load] = self.ingest(entry, **options)
        assert load.error is None, load.error
        return load

    def features(self, period="day", start=FIRST, periods=90, regions=None):
        with open_warehouse(self.project) as connection:
            found = read_features(
                connection,
                self.project.config,
                regions or Regions(tuple(BOXES)),
                Calendar(period),
                start,
                periods,
            )
        return {feature.name: feature.values for feature in found}

    def sql(self, text):
        with open_warehouse(self.project) as connection:
            return connection.execute(text).fetchall()


def ledger(load):
    return load.rows_read, load.rows_loaded, load.rows_duplicate, load.rows_dropped


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, default=str)
