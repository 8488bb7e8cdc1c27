"""Files of weather and of places, in each of their layouts."""

import json

import duckdb
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from crimecast.sources.features.place_classes import foursquare_class, osm_class
from tests.features.town import POINTS, ledger

NAN = np.nan
LONG = """ID,DATE,ELEMENT,DATA_VALUE,M_FLAG,Q_FLAG,S_FLAG,OBS_TIME
USW1,20190101,TMAX,200,,,W,
USW1,20190101,PRCP,127,,,W,
USW1,20190102,TMAX,-50,,,W,
USW1,20190102,PRCP,9999,,X,W,
USW1,20190102,WT01,1,,,W,
"""
TENTHS = [
    {"DATE": "2019-01-01", "STATION": "USW1", "TMAX": "  200", "PRCP": "  127"},
    {"DATE": "2019-01-02", "STATION": "USW1", "TMAX": "  -50"},
]
FLAGGED = 'DATE,TMAX,PRCP,PRCP_ATTRIBUTES\n2019-01-01,200,127,",,W"\n2019-01-02,-50,9999,",X,W"\n'
SAVED = {
    "daily_units": {"time": "iso8601", "temperature_2m_max": "°F", "precipitation_sum": "inch"},
    "daily": {
        "time": ["2019-01-01", "2019-01-02"],
        "temperature_2m_max": [68, 23],
        "precipitation_sum": [0.5, None],
    },
}


@pytest.mark.parametrize(
    ("name", "content", "settings"),
    [
        ("long.csv", LONG, {}),
        ("tenths.json", json.dumps(TENTHS), {}),
        ("flagged.csv", FLAGGED, {}),
        ("saved.json", json.dumps(SAVED), {}),
        ("metric.csv", "DATE,TMAX,TMIN,PRCP\n2019-01-01,20,9.4,12.7\n2019-01-02,-5,-8.3,\n", {}),
        ("said.csv", "DATE,TMAX,PRCP\n2019-01-01,68,0.5\n2019-01-02,23,\n", {"units": "standard"}),
    ],
    ids=lambda value: value if str(value).endswith((".csv", ".json")) else "",
)
def test_every_layout_gives_the_same_weather_three_days_late(town, name, content, settings):
    town.write(name, content)
    town.load({"kind": "weather", "path": name} | settings)
    weather = town.features(periods=5)
    assert_allclose(weather["temperature_2m_max"], [[NAN, NAN, NAN, 20, -5]])
    assert_allclose(weather["precipitation_sum"], [[NAN, NAN, NAN, 12.7, NAN]])


def test_unclear_units_are_asked_for(town):
    town.write("noaa.csv", "DATE,TMAX\n2019-01-01,68\n2019-01-02,23\n")
    assert "set `units`" in town.ingest({"kind": "weather", "path": "noaa.csv"})[0].error


def test_hours_in_utc_make_local_days_and_a_part_of_a_day_is_missing(town):
    hours = pd.date_range("2019-01-01", periods=48, freq="h").strftime("%Y-%m-%dT%H:%M")
    block = {"time": list(hours), "rain": list(range(48))}
    reply = {"utc_offset_seconds": 0, "hourly_units": {"rain": "mm"}, "hourly": block}
    town.write("hours.json", json.dumps(reply))
    assert ledger(town.load({"kind": "weather", "path": "hours.json", "delay_days": 0}))[1] == 24
    assert_array_equal(town.features(periods=2)["rain_sum"], [[sum(range(5, 29)), NAN]])


def test_classes_of_place():
    assert osm_class({"amenity": "pub", "shop": "alcohol"}) == "nightlife"
    assert osm_class({"building": "house"}) == "residence"
    assert osm_class({"building": "house", "office": "lawyer"}) == "professional"
    assert osm_class({"shop": "vacant"}) is None
    assert foursquare_class("['Retail', 'Dining and Drinking > Bar > Pub']") == "nightlife"
    assert foursquare_class("Dining and Drinking > Barbecue") == "food"
    assert foursquare_class("Retail > Food and Beverage Retail") == "shop"


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_foursquare_places_as_they_were_on_a_day(town, ending):
    lat, lon = POINTS["West"]
    duckdb.connect().execute(f"""
        copy (
            select *, {lat} as latitude, {lon} as longitude from (values
                ('a', ['Dining and Drinking > Bar'], '2012-01-01', null),
                ('a', ['Dining and Drinking > Bar'], '2012-01-01', null),
                ('b', ['Dining and Drinking > Bar'], '2012-01-01', '2020-06-01'),
                ('c', ['Retail > Bookstore'], '2021-01-01', null),
                ('d', null, '2012-01-01', null)
            ) as places(fsq_place_id, fsq_category_labels, date_created, date_closed)
        ) to '{(town.folder / f"places.{ending}").as_posix()}'
    """)
    entry = {"kind": "places", "path": f"places.{ending}"}
    for as_of, bars, shops in [({}, 1, 1), ({"as_of": "2019-01-01"}, 2, 0)]:
        load = town.load(entry | as_of)
        assert ledger(load) == (5, 2, 1, 2)
        assert bool(load.notes) != bool(as_of)
        places = town.features()
        assert_array_equal(places["nightlife places"], [[0], [bars]])
        assert_array_equal(places["shop places"], [[0], [shops]])


def test_a_saved_reply_that_timed_out_is_refused(town):
    town.write("osm.json", json.dumps({"elements": [], "remark": "runtime error: timed out"}))
    assert "incomplete" in town.ingest({"kind": "places", "path": "osm.json"})[0].error
