"""Projects made from the presets, with every address pointed at a fake holding invented data."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd
import tomlkit

from crimecast.config.presets import preset_text
from crimecast.project import Project
from crimecast.warehouse import accounts
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.counts import rebuild_counts
from crimecast.warehouse.fetching import fetch_crimes
from tests.fakes.london_datastore import HISTORICAL, RECENT, FakeDatastore, borough_table
from tests.fakes.open_meteo import FakeOpenMeteo
from tests.fakes.overpass import FakeOverpass
from tests.fakes.server import FakeService
from tests.fakes.socrata import FakeSocrata

FELONIES = [101, 104, 105, 106, 107, 109, 110]
PETIT_LARCENY = 341
NEW_YORK = (40.75, -73.92)


def incidents(first_day, last_day, per_day=10, centre=(41.88, -87.68), seed=0):
    """Rows in Chicago's layout, with a field that must never be requested."""
    rng = np.random.default_rng(seed)
    days = pd.date_range(first_day, last_day).repeat(per_day)
    return pd.DataFrame(
        {
            "id": np.arange(len(days)) + seed * 10**6,
            "date": days + pd.to_timedelta(rng.integers(0, 24 * 60, len(days)), unit="min"),
            "primary_type": rng.choice(["THEFT", "BATTERY", "ROBBERY"], len(days)),
            "district": rng.choice(["001", "002"], len(days)),
            "latitude": (centre[0] + rng.uniform(-0.02, 0.02, len(days))).round(6),
            "longitude": (centre[1] + rng.uniform(-0.02, 0.02, len(days))).round(6),
            "vic_race": "never to be read",
        }
    )


def complaints(first_day, last_day, per_day=20):
    """Rows in NYPD's layout. A tenth are reported up to three weeks late."""
    rows = incidents(first_day, last_day, per_day, centre=NEW_YORK)
    rng = np.random.default_rng(1)
    delays = rng.integers(1, 22, len(rows)) * (rng.random(len(rows)) < 0.1)
    occurred = rows.pop("date").dt.normalize()
    rows = rows.drop(columns="primary_type").assign(
        cmplnt_fr_dt=occurred,
        rpt_dt=occurred + pd.to_timedelta(delays, unit="D"),
        ky_cd=rng.choice([*FELONIES, PETIT_LARCENY], len(rows)),
    )
    rows = rows.rename(columns={"id": "cmplnt_num", "district": "addr_pct_cd"})
    return rows[rows["rpt_dt"] <= pd.Timestamp(last_day)]


@dataclass
class FakeCity:
    project: Project
    portal: FakeService  # serves the crimes
    rows: pd.DataFrame  # all that it holds; for London, the recent table


def preset_city(folder, preset, serve, last_day=None, days=150, features=True):
    """`last_day` defaults to one recent enough for the feed not to be stale."""
    last_day = last_day or date.today() - timedelta(days=9)
    first_day = last_day - timedelta(days=days - 1)
    if preset == "london":
        portal = FakeDatastore()
        month = pd.Period(last_day + timedelta(days=1), "M") - 1
        rows = borough_table(month - 23, month, seed=1)
        portal.publish(
            HISTORICAL, borough_table(month - 47, month - 24), (month - 24).end_time.date()
        )
        portal.publish(RECENT, rows, month.end_time.date())
    elif preset == "nyc":
        rows = complaints(first_day, last_day)
        earlier = rows["rpt_dt"] < pd.Timestamp(first_day + timedelta(days=days // 2))
        portal = FakeSocrata({"qgea-i56i": rows[earlier], "5uac-w243": rows[~earlier]})
    else:
        rows = incidents(first_day, last_day)
        portal = FakeSocrata({"ijzp-q8t2": rows})
    serve(portal)
    settings = tomlkit.parse(preset_text(preset)).unwrap()
    settings["sources"][0]["url"] = portal.url
    settings["features"] = settings["features"] if features else []
    for source in settings["features"]:
        source["url"] = serve(_feature_service(source, rows, first_day, last_day)).url
    return FakeCity(write_project(folder, **settings), portal, rows)


def _feature_service(source, crimes, first_day, last_day):
    if source["kind"] == "weather":
        return FakeOpenMeteo()
    if source["kind"] == "places":
        points = enumerate(crimes[["latitude", "longitude"]].head(40).to_numpy().tolist())
        tags = [{"amenity": "bar"}, {"shop": "bakery"}]
        return FakeOverpass(
            {"type": "node", "id": n, "lat": lat, "lon": lon, "tags": tags[n % 2]}
            for n, (lat, lon) in points
        )
    requests = incidents(first_day, last_day, centre=NEW_YORK, seed=2).rename(
        columns={"date": "created_date", "primary_type": "complaint_type"}
    )
    requests["complaint_type"] = "Noise"
    earlier, later = source["datasets"]
    return FakeSocrata(
        {earlier: requests.assign(created_date=pd.Timestamp("2019-12-31")), later: requests}
    )


def write_project(folder, **settings):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "crimecast.toml").write_text(tomlkit.dumps(settings), encoding="utf-8")
    return Project.at(folder)


def counts(project):
    """What counts.csv would hold, from the rows loaded so far."""
    with open_warehouse(project) as connection:
        rebuild_counts(connection, project)
        table = accounts.counts_table(connection).df()
    return table.assign(date=pd.to_datetime(table["date"]))


def fetched_totals(project, *arguments):
    """Fetch, then give the crimes of each covered period."""
    fetch_crimes(project, *arguments)
    return totals(project)


def totals(project):
    return {day.date(): n for day, n in counts(project).groupby("date")["count"].sum().items()}


def totals_of(days):
    return days.dt.date.value_counts().to_dict()
