"""Sources of events: what is zero, what is missing, what wins, and what is known when."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from crimecast.sources.enforcement import police_discovered
from crimecast.sources.features.coverage import covered_days
from crimecast.warehouse import features as ingestion
from tests.features.town import FIRST, LAST, POINTS, events, ledger, write_boxes

REQUESTS = {"kind": "311", "path": "311", "delay_days": 0}
NAN = np.nan


def requests(first, last, per_day, district="East", label="Noise - Residential", **columns):
    return events(first, last, per_day, district, complaint_type=label, **columns)


def covered(counts, vouched=None):
    by_day = pd.Series(counts, pd.date_range(FIRST, periods=len(counts)))
    runs = covered_days(by_day[by_day > 0], vouched)
    return [((start - FIRST).days, (end - FIRST).days) for start, end in runs]


@pytest.mark.parametrize(
    ("counts", "runs"),
    [
        ([2, 1, 0, 0, 3, 0, 1], [(0, 7)]),
        ([50] * 10 + [0] + [50] * 10, [(0, 10), (11, 21)]),
        ([50] * 10 + [2] + [50] * 10, [(0, 10), (11, 21)]),
        ([1] + [0] * 400 + [3] * 10, [(401, 411)]),
        ([1, 2] + [200] * 10 + [3, 0, 1], [(2, 12)]),
        ([100] * 10 + [20], [(0, 10)]),
        ([500] * 10 + [20] * 20, [(0, 10), (17, 30)]),
    ],
    ids=["sparse", "hole", "thin day", "stray", "strays beside", "cut last day", "real fall"],
)
def test_covered_days(counts, runs):
    assert covered(counts) == runs


def test_a_service_vouches_for_quiet_ends_but_not_for_a_stall():
    month = (FIRST, date(2019, 2, 1))
    assert covered([0, 0] + [1] * 26, month) == [(0, 31)]
    assert covered([40] * 20, month) == [(0, 20)]
    assert covered([0], month) == []


@given(st.integers(0, 10_000), st.sampled_from([3, 20, 400]), st.sampled_from([0, 0.01, 100]))
def test_coverage_does_not_depend_on_what_comes_later(seed, rate, later):
    random = np.random.default_rng(seed)
    past = list(random.poisson(rate, 60) + 1)
    runs = covered(past + list(random.poisson(rate * later, 40)))
    assert runs[0][0] == 0
    assert runs[0][1] >= 60


def test_zero_inside_coverage_and_missing_outside_it_or_in_a_part_of_a_period(town):
    town.write("311/a.csv", requests("2019-01-09", "2019-01-29", 3))
    town.load(REQUESTS)
    daily = town.features(periods=31)
    assert_array_equal(daily["311 noise"][0], [NAN] * 8 + [3] * 21 + [NAN] * 2)
    assert_array_equal(daily["311 noise"][1], [NAN] * 8 + [0] * 21 + [NAN] * 2)
    assert_array_equal(daily["311 housing"][0], daily["311 noise"][1])
    weekly = town.features("week", date(2019, 1, 7), 4)
    assert_array_equal(weekly["311 noise"][0], [NAN, 21, 21, NAN])


def test_nothing_after_a_period_or_unpublished_in_it_changes_its_value(town):
    known = requests(FIRST, "2019-02-08", 2)
    later = [
        requests("2019-02-09", LAST, 2),
        requests("2019-02-09", "2019-03-05", 300, "West", "Graffiti"),
    ]
    seen = []
    for future in later:
        town.write("311/a.csv", pd.concat([known, future]))
        town.load(REQUESTS | {"delay_days": 2})
        seen.append(town.features())
    assert list(seen[0]) == list(seen[1])
    for name in seen[0]:
        assert_array_equal(seen[0][name][:, :41], seen[1][name][:, :41])
    assert seen[0]["311 noise"][0, 41] != seen[1]["311 noise"][0, 41]


def test_the_file_that_ends_later_wins_and_removing_it_restores_the_other(town):
    town.write("311/new.csv", requests("2019-01-06", "2019-01-15", 3))
    town.write("311/old.csv", requests(FIRST, "2019-01-10", 2))
    assert ledger(town.load(REQUESTS)) == (50, 40, 10, 0)
    assert_array_equal(town.features(periods=15)["311 noise"][0], [2] * 5 + [3] * 10)
    (town.folder / "311/new.csv").unlink()
    assert ledger(town.load(REQUESTS)) == (20, 20, 0, 0)
    assert_array_equal(town.features(periods=11)["311 noise"][0], [2] * 10 + [NAN])


def test_files_of_different_areas_or_types_add_up_across_entries(town):
    town.write("east.csv", requests(FIRST, "2019-01-20", 2, borough="East"))
    town.write("west.csv", requests(FIRST, "2019-01-20", 3, "West", borough="West"))
    town.write("rats.csv", requests(FIRST, "2019-01-20", 1, label="Rodent", borough="East"))
    town.ingest(*(REQUESTS | {"path": f"{name}.csv"} for name in ("east", "west", "rats")))
    features = town.features(periods=1)
    assert_array_equal(features["311 noise"], [[2], [3]])
    assert_array_equal(features["311 sanitation"], [[1], [0]])


def test_an_unchanged_file_is_not_read_and_a_bad_one_stops_nothing(town, monkeypatch):
    town.write("311/a.csv", requests(FIRST, "2019-01-20", 2))
    first = town.load(REQUESTS)
    monkeypatch.setattr(ingestion, "store_part", None)
    assert town.load(REQUESTS | {"delay_days": 0, "group": "calls"}) == first
    monkeypatch.undo()
    town.write("311/a.csv", "not,a\ntable,of dates\n")
    town.write("311/b.csv", requests("2019-01-21", "2019-01-30", 1))
    absent, broken = town.ingest({"kind": "weather", "path": "nowhere.csv"}, REQUESTS)
    assert "nowhere.csv does not exist" in absent.error
    assert "a.csv" in broken.error
    assert ledger(broken) == (50, 50, 0, 0)
    assert broken.last_day == date(2019, 1, 30)
    assert any("ends on 2019-01-30" in note for note in broken.notes)


def test_stops_are_off_until_turned_on_and_then_announced(town):
    town.write("stops.csv", events(FIRST, LAST, 1, race="secret", dob="1990-01-01"))
    stops = {"kind": "stop-and-frisk", "path": "stops.csv"}
    assert "enabled = true" in town.load(stops).notes[0]
    assert town.sql("from feature_parts") == []
    assert "Enforcement data is turned on" in town.load(stops | {"enabled": True}).notes[0]
    assert list(town.features()) == ["stops"]
    assert b"secret" not in town.project.warehouse_path.read_bytes()
    town.ingest(stops)
    assert town.features() == {}


def test_complaints_leave_out_forecast_types_and_by_default_discovered_ones(town):
    labels = ["Robbery", "PETIT LARCENY", "DANGEROUS DRUGS"]
    town.write("all.csv", pd.concat(events(FIRST, LAST, 1, offense=each) for each in labels))
    entry = {"kind": "complaints", "path": "all.csv", "delay_days": 0}
    crime = '[crime]\ntypes = ["robbery"]\n'
    assert ledger(town.load(entry, more=crime)) == (270, 180, 0, 90)
    assert sum(values[0, 0] for values in town.features().values()) == 1
    load = town.load(entry, more=crime + "police_discovered_as_predictors = true")
    assert town.features()["police-discovered complaints"][0, 0] == 1
    assert "Enforcement data" in load.notes[0]


def test_which_types_police_discover():
    found = ["Drug Offences", "NARCOTICS", "Possession of weapons", "WEAPONS VIOLATION"]
    found += ["DANGEROUS WEAPONS", "PROSTITUTION & RELATED OFFENSES", "possession-of-weapons"]
    reported = ["ASSAULT WITH DEADLY WEAPON", "Robbery - drug store", "THEFT OF SERVICES", "Arson"]
    assert police_discovered(found + reported) == set(found)


def test_a_zone_is_spread_by_area_and_its_part_outside_is_nobodys(town):
    write_boxes(town.folder / "zones.geojson", {7: (-73.96, 40.71, -73.86, 40.72)}, "LocationID")
    days = events(FIRST, LAST, 10)["date"]
    trips = {"lpep_pickup_datetime": days, "lpep_dropoff_datetime": days + timedelta(hours=13)}
    town.write("trips.csv", pd.DataFrame(trips | {"PULocationID": 7, "DOLocationID": 7}))
    entry = {"kind": "taxi", "path": "trips.csv", "delay_days": 0}
    assert "Set `zones`" in town.ingest(entry)[0].error
    town.load(entry | {"zones": "zones.geojson"})
    features = town.features(periods=2)
    np.testing.assert_allclose(features["green taxi pick-ups"], [[5, 5], [1, 1]], rtol=1e-3)
    np.testing.assert_allclose(features["green taxi drop-offs"], [[0, 5], [0, 1]], rtol=1e-3)


@pytest.mark.parametrize("header", [False, True])
def test_check_ins_are_dated_locally_and_keep_no_user(town, header):
    lat, lon = POINTS["West"]
    rows = [
        f"user470\tvenue9\t4b\tCafé\t{lat}\t{lon}\t-300\t{day} 02:10:00 +0000 2019\n"
        for day in ("Wed Jan 02", "Thu Jan 03", "Thu Jan 03")
    ]
    names = "userId venueId venueCategoryId venueCategory latitude longitude timezoneOffset"
    first = "\t".join([*names.split(), "utcTimestamp\n"]) * header
    (town.folder / "visits.txt").write_text(first + "".join(rows), encoding="latin-1")
    town.load({"kind": "check-ins", "path": "visits.txt", "delay_days": 0})
    assert_array_equal(town.features(periods=3)["check-ins"][1], [1, 2, NAN])
    assert b"user470" not in town.project.warehouse_path.read_bytes()
