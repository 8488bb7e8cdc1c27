"""Each public file gives the check values published beside it."""

import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest

from crimecast.sources.features.context import Context
from crimecast.sources.features.zones import read_zones
from crimecast.tensors.panel import Regions
from tests.features.town import FIRST, LAST, Town, events, ledger

BOROUGHS = Regions(("Bronx", "Brooklyn", "Manhattan", "Queens", "Staten Island"))
OUTSIDE = "lat is null or lat not between 40.49 and 40.92 or lon not between -74.27 and -73.68"


@pytest.fixture(scope="module")
def counted_boroughs(tmp_path_factory, shared_data):
    settings = f"""
    timezone = "America/New_York"
    [regions]
    file = "{(shared_data / "nyc/boroughs.geojson").as_posix()}"
    name_property = "BoroName"
    [[sources]]
    path = "crimes.csv"
    """
    city = Town(tmp_path_factory.mktemp("boroughs"), settings)
    points = [(40.84, -73.88), (40.65, -73.95), (40.78, -73.97), (40.72, -73.82), (40.58, -74.15)]
    crimes = [events(FIRST, LAST, 1, latitude=lat, longitude=lon) for lat, lon in points]
    city.write("crimes.csv", pd.concat(crimes))
    city.count_crimes()
    return city


@pytest.fixture
def city(counted_boroughs, tmp_path):
    folder = shutil.copytree(counted_boroughs.folder, tmp_path / "city")
    return Town(folder, counted_boroughs.settings)


def totals(city, where="true"):
    query = f"select feature, sum(value) from feature_observations where {where} group by all"
    return dict(city.sql(query))


def dates(city, where="true"):
    [ends] = city.sql(f"select min(date), max(date) from feature_observations where {where}")
    return tuple(map(str, ends))


@pytest.mark.parametrize(
    ("year", "stops", "no_point", "frisks", "arrests", "by_borough"),
    [
        (2014, 45_787, 1_650, 30_345, 6_898, [6_825, 13_368, 7_261, 13_335, 4_998]),
        (2015, 22_563, 816, 15_257, 3_968, [4_754, 6_354, 3_941, 5_718, 1_796]),
    ],
)
def test_old_stops(city, shared_data, year, stops, no_point, frisks, arrests, by_borough):
    path = shared_data / f"nyc/sqf_{year}.csv.gz"
    load = city.load({"kind": "stop-and-frisk", "path": path, "enabled": True, "delay_days": 0})
    assert ledger(load) == (stops, stops, 0, 0)
    assert totals(city) == {
        "stops": stops,
        "stops with a frisk": frisks,
        "stops with an arrest": arrests,
    }
    assert totals(city, OUTSIDE)["stops"] == no_point
    assert dates(city) == (f"{year}-01-01", f"{year}-12-31")
    placed = city.features(start=date(year, 1, 1), periods=365, regions=BOROUGHS)["stops"]
    assert np.isnan(placed[0]).sum() <= 3  # a blizzard or a holiday can look like a broken day
    # The file's own borough column also counts the 4% of stops that have no point.
    assert np.nansum(placed, axis=1) / by_borough == pytest.approx(0.96, abs=0.04)


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_new_stops(city, shared_data, ending):
    path = shared_data / f"nyc/sqf_2020_sample.{ending}"
    load = city.load({"kind": "stop-and-frisk", "path": path, "enabled": True})
    assert ledger(load) == (478, 478, 0, 0)
    assert totals(city, OUTSIDE) == {}
    assert dates(city) == ("2020-01-01", "2020-12-31")


def test_central_park(city, shared_data):
    path = shared_data / "nyc/weather_central_park.csv.gz"
    assert ledger(city.load({"kind": "weather", "path": path, "delay_days": 0}))[:2] == (5538, 5538)
    assert dates(city) == ("2009-01-01", "2024-02-29")
    weather = city.features(start=date(2014, 1, 1), periods=730)
    gaps = {name: np.isnan(values).sum() for name, values in weather.items()}
    assert {name: days for name, days in gaps.items() if days} == {"wind_speed_10m_mean": 3}
    assert weather["temperature_2m_max"].max() * 1.8 + 32 == pytest.approx(97)
    assert weather["temperature_2m_min"].min() * 1.8 + 32 == pytest.approx(2, abs=1e-4)
    assert weather["precipitation_sum"].sum() / 25.4 == pytest.approx(94.76, rel=1e-5)
    assert weather["snowfall_sum"].sum() / 25.4 == pytest.approx(99.1, rel=1e-5)


def test_hourly_open_meteo(city, shared_data):
    path = shared_data / "nyc/open_meteo_hourly_sample.json"
    assert ledger(city.load({"kind": "weather", "path": path, "delay_days": 0})) == (48, 48, 0, 0)
    weather = city.features(start=date(2025, 5, 1), periods=2)
    assert weather["temperature_2m_max"].max() * 1.8 + 32 == pytest.approx(85.9)
    assert weather["temperature_2m_min"].min() * 1.8 + 32 == pytest.approx(50.1)
    assert weather["precipitation_sum"].tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("name", "rows", "no_point", "days", "group", "least"),
    [
        ("311_2018_sample.csv", 155, 1, ("2018-01-22", "2018-01-23"), "311 sanitation", 123),
        ("311_2022_sample.csv.gz", 924, 11, ("2022-05-01", "2022-05-01"), "311 noise", 379 + 159),
    ],
)
def test_311(city, shared_data, name, rows, no_point, days, group, least):
    load = city.load({"kind": "311", "path": shared_data / "nyc" / name})
    assert ledger(load) == (rows, rows, 0, 0)
    assert sum(totals(city, OUTSIDE).values()) == no_point
    assert dates(city) == days
    assert least <= totals(city)[group] < rows


def test_complaints(city, shared_data):
    load = city.load(
        {"kind": "complaints", "path": shared_data / "nyc/complaints_2020_sample.csv.gz"}
    )
    assert ledger(load) == (5999, 5999, 0, 0)
    assert dates(city) == ("2020-02-02", "2020-12-22")  # when they were reported
    assert load.last_day == date(2020, 2, 6)  # the late reports after it are no whole days
    assert totals(city, OUTSIDE) == {}
    assert totals(city)["theft complaints"] > 1168
    assert totals(city)["disorder complaints"] > 976


@pytest.mark.parametrize(
    ("month", "rows", "outside", "last"), [("2013_01", 997, 15, 13), ("2015_01", 999, 18, 29)]
)
def test_taxis_by_point(city, shared_data, month, rows, outside, last):
    load = city.load({"kind": "taxi", "path": shared_data / f"nyc/taxi_yellow_{month}_sample.csv"})
    assert ledger(load) == (rows, rows, 0, 0)
    assert totals(city, OUTSIDE)["yellow taxi pick-ups"] == outside
    assert dates(city, "source_rows > 0") == (f"{month[:4]}-01-01", f"{month[:4]}-01-{last}")


def test_taxis_by_zone_agree_with_the_lookup_of_boroughs(city, shared_data):
    pick_ups = []
    for zones in ("taxi_zones.geojson.gz", "taxi_zone_lookup.csv"):
        entry = {"kind": "taxi", "path": shared_data / "nyc/taxi_2019_03_sample.csv.gz"}
        load = city.load(entry | {"zones": shared_data / "nyc" / zones, "delay_days": 0})
        assert ledger(load) == (6500, 6500, 0, 0)
        pick_ups.append(city.features(regions=BOROUGHS)["yellow taxi pick-ups"])
    assert totals(city, "zone in ('264', '265')")["yellow taxi pick-ups"] == 31
    assert dates(city, "source_rows > 0") == ("2019-02-28", "2019-03-31")
    by_outline, by_lookup = pick_ups
    assert np.isnan(by_lookup[:, :59]).all()  # one trip on 28 February does not cover that day
    assert by_lookup[:, 59:].sum() == pytest.approx(6500 - 31 - 1, abs=2)
    np.testing.assert_allclose(by_outline[:, 59:].sum(1), by_lookup[:, 59:].sum(1), 0.02, 3)


def test_zones_that_share_an_id_are_one(city, shared_data):
    city.configure()
    context = Context(city.project, FIRST, LAST, None)
    outlines = read_zones(shared_data / "nyc/taxi_zones.geojson.gz", context).zones
    assert set(map(str, range(1, 264))) - outlines.keys() == {"57", "104", "105"}
    assert len(outlines["103"].geoms) >= 3


def test_museums(city, shared_data):
    load = city.load({"kind": "places", "path": shared_data / "nyc/osm_museums_manhattan.geojson"})
    assert ledger(load) == (90, 90, 0, 0)
    places = city.features(regions=BOROUGHS)
    assert len(places) == 10
    assert places["entertainment places"][2, 0] >= 85  # a few are ships, or first of all libraries


def test_saved_overpass_reply(city, shared_data):
    load = city.load({"kind": "places", "path": shared_data / "other/overpass_oakland_sample.json"})
    assert ledger(load) == (137, 136, 0, 1)
    assert totals(city) == {"education places": 75, "event places": 61}
    # None is in New York, which says nothing about New York's own libraries.
    assert np.isnan(city.features(regions=BOROUGHS)["education places"]).all()
    assert any("136 of 136 rows lie in none" in note for note in load.notes)
