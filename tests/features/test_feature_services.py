"""Each service, against a fake on loopback."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from crimecast.sources.connectors import soda
from tests.fakes.open_meteo import FakeOpenMeteo
from tests.fakes.overpass import FakeOverpass
from tests.fakes.server import Reply, cut_off
from tests.fakes.socrata import FakeSocrata
from tests.fakes.tlc import FakeTlc
from tests.features.town import BOXES, FIRST, LAST, SETTINGS, events, ledger

NAN = np.nan


def months_asked(weather):
    asked = [request.params["start_date"][:7] for request in weather.requests]
    weather.requests.clear()
    return asked


def test_weather_is_fetched_once_and_its_last_days_again(town, serve):
    weather = serve(FakeOpenMeteo(last_day=date(2019, 3, 18)))
    weather.faults += [Reply({"error": True, "reason": "Minutely API request limit"}, 429), cut_off]
    entry = {"kind": "weather", "url": weather.url}
    assert town.load(entry, until=date(2019, 3, 20)).last_day == date(2019, 3, 18)
    assert weather.requests[0].params["latitude"] == "40.7"
    features = town.features()
    assert len(features) == 29
    assert_array_equal(features["temperature_2m_max"][0, :3], [NAN, 1, 2])
    assert_array_equal(features["snowfall_sum"][0, 77:79], [180, NAN])  # from centimetres
    months_asked(weather)

    town.load(entry, until=date(2019, 3, 20))
    assert months_asked(weather) == []
    weather.last_day, weather.revision = LAST, 100
    assert town.load(entry).last_day == LAST
    assert months_asked(weather) == ["2019-03"]
    backfill = (date(2019, 1, 5), date(2019, 1, 6))
    assert town.load(entry, until=backfill[0], refetch=backfill).last_day == LAST
    assert months_asked(weather) == ["2019-01"]
    assert_array_equal(town.features()["rain_sum"][0, [1, 32, 60]], [101, 1, 101])


def test_an_outage_is_reported_without_the_key_and_resumed(town, serve, monkeypatch):
    monkeypatch.setenv("OPEN_METEO_API_KEY", "hush-hush-hush")
    weather = serve(FakeOpenMeteo())
    weather.intercept = lambda asked: Reply(asked.target, 503) if "02-01" in asked.target else None
    entry = {"kind": "weather", "url": weather.url}
    [load] = town.ingest(entry)
    assert "503" in load.error
    assert "hush" not in load.error
    assert load.rows_loaded == 31
    weather.intercept = lambda asked: None
    months_asked(weather)
    assert town.load(entry).rows_loaded == 90
    assert months_asked(weather) == ["2019-02", "2019-01"]


@pytest.mark.parametrize(
    "reply", [{"error": True, "reason": "Overloaded"}, {"daily": {"time": ["2019-03-01"]}}]
)
def test_an_error_or_a_short_reply_inside_a_200_is_no_weather(town, serve, reply):
    weather = serve(FakeOpenMeteo())
    weather.faults.append(Reply(reply))
    [load] = town.ingest({"kind": "weather", "url": weather.url})
    assert load.error.startswith("Open-Meteo")
    assert town.features() == {}


def test_overpass_is_asked_for_less_when_it_times_out(town, serve):
    bars = [
        {
            "type": "node",
            "id": n,
            "lat": lat,
            "lon": lon,
            "tags": {"amenity": "bar", "shop": "wine"},
        }
        for n, (lat, lon) in enumerate((y, x) for y in (40.71, 40.74) for x in (-73.99, -73.91))
    ]
    park = {"type": "way", "id": 0, "center": {"lat": 40.72, "lon": -73.98}}
    overpass = serve(FakeOverpass([*bars, park | {"tags": {"leisure": "park"}}], capacity=0))
    entry = {"kind": "places", "url": overpass.url}
    assert "timed out" in town.ingest(entry)[0].error
    assert town.features() == {}
    overpass.capacity = 2
    town.load(entry)
    places = {name: values.ravel().tolist() for name, values in town.features().items()}
    assert places.pop("nightlife places") == [2, 2]
    assert places.pop("outdoors places") == [0, 1]
    assert list(places.values()) == [[0, 0]] * 8
    overpass.requests.clear()
    town.load(entry)
    assert overpass.requests == []


def requests(first, last, per_day, district="East"):
    rows = events(first, last, per_day, district, complaint_type="Noise", caller="someone")
    return rows.rename(columns={"date": "created_date"})


def test_311_is_totalled_on_the_server_across_two_datasets(town, serve, monkeypatch):
    monkeypatch.setattr(soda, "PAGE_ROWS", 20)
    recent = pd.concat([requests("2019-02-01", "2019-03-20", 40, name) for name in BOXES])
    portal = serve(
        FakeSocrata({"olde-0001": requests(FIRST, "2019-01-31", 40), "newr-0002": recent})
    )
    entry = {"kind": "311", "url": portal.url, "datasets": list(portal.datasets), "delay_days": 0}
    load = town.load(entry)
    assert ledger(load) == (5000, 5000, 0, 0)
    assert portal.rows_sent < 150
    noise = town.features()["311 noise"]
    # The feed's newest day is still filling in, and after it the feed has stalled.
    assert_array_equal(noise[0], [40] * 78 + [NAN] * 12)
    assert_array_equal(noise[1, 30:32], [0, 40])

    portal.requests.clear()
    town.load(entry)
    assert len(portal.requests) == 2  # each dataset's first and last day
    portal.datasets["newr-0002"] = requests("2019-02-01", "2019-04-01", 50)
    town.load(entry)
    assert_array_equal(town.features()["311 noise"][0], [40] * 59 + [50] * 31)

    town.settings = SETTINGS.replace("[regions]", '[regions]\nkind = "grid"')
    town.count_crimes()
    portal.requests.clear()
    town.load(entry)
    assert len(portal.requests) == 2
    cells = town.sql("select distinct region from features")
    assert len(cells) == 2
    assert set(cells) <= set(town.sql("select region from regions"))


def test_a_short_page_or_a_renamed_field_never_becomes_a_low_count(town, serve):
    portal = serve(FakeSocrata({"abcd-0001": requests(FIRST, LAST, 5)}))
    entry = {"kind": "311", "url": portal.url, "datasets": "abcd-0001"}
    portal.intercept = lambda asked: (
        (lambda reply: Reply(reply.body[:3])) if "$group" in asked.params else None
    )
    assert "sent 15 of its 150 rows" in town.ingest(entry)[0].error
    portal.intercept = lambda asked: None
    portal.datasets["abcd-0001"] = requests(FIRST, LAST, 5).rename(columns={"latitude": "y"})
    assert "latitude" in town.ingest(entry)[0].error
    assert town.features() == {}
    assert town.load(entry | {"columns": {"lat": "y"}}).rows_loaded == 445


def test_taxi_months_are_downloaded_once_and_not_kept(town, serve):
    def trips(first, last):
        days = pd.concat([events(first, last, 4), events("2008-12-31", "2008-12-31", 1)])["date"]
        times = {"tpep_pickup_datetime": days, "tpep_dropoff_datetime": days}
        return pd.DataFrame(times | {"PULocationID": 56, "DOLocationID": 264})

    # As in the real shapefile, two records have one id.
    host = serve(
        FakeTlc({"2019-01": trips(FIRST, "2019-01-31")}, [(56, *box) for box in BOXES.values()])
    )
    host.faults += [None, None, cut_off]
    entry = {"kind": "taxi", "url": host.url, "delay_days": 0}
    assert town.load(entry).last_day == date(2019, 1, 31)
    pick_ups = town.features()["yellow taxi pick-ups"]
    assert_allclose(pick_ups[:, 30:32], [[2, NAN], [2, NAN]], rtol=0.01)
    host.months["2019-02"] = trips("2019-02-01", "2019-02-28")
    host.requests.clear()
    assert town.load(entry).last_day == date(2019, 2, 28)
    assert [each.path for each in host.requests] == ["/trip-data/yellow_tripdata_2019-02.parquet"]
    assert list(town.project.internal("scratch").iterdir()) == []
