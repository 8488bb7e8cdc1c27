"""Loading again, revising, looking back, and never looking ahead."""

from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crimecast.errors import CrimecastError
from crimecast.sql import query
from crimecast.warehouse.crime_files import load_files
from crimecast.warehouse.history import known_at, revisions_since
from tests.warehouse.town import DAY, Town, between, incidents, joined, on_days, without

YEAR = incidents("2020-01-01", "2020-12-31", rate=25, areas=["West", "East"])


def test_the_same_batch_twice_changes_nothing():
    town = Town().load("a", YEAR).count()
    assert town.stored and town.rebuilt
    town.load("a", YEAR).count()
    assert not town.stored and not town.rebuilt


def test_one_more_day_stores_and_recounts_next_to_nothing():
    town = Town().load("a", between(YEAR, "2020-01-01", "2020-12-30")).count()
    untouched = town.rows("select rowid, * from counts where date < '2020-10-01' order by all")
    town.load("a", YEAR).count()
    assert town.one("select count(*) from crime_rows") == town.total == len(YEAR)
    assert (
        town.rows("select rowid, * from counts where date < '2020-10-01' order by all") == untouched
    )


def test_a_file_edited_in_place_is_corrected_and_can_be_put_back():
    edited = YEAR[YEAR["crime_type"] == "Theft"]
    town = Town().load("a", YEAR).count().load("a", edited).count()
    assert town.by("crime_type") == {"Theft": len(edited)}
    assert town.load("a", YEAR).count().total == len(YEAR)


def test_a_rolling_export_keeps_what_rolled_off_and_the_whole_of_its_first_day():
    town = Town().load("a", between(YEAR, "2020-01-01", "2020-06-30")).count()
    town.load("a", between(YEAR, "2020-04-01", "2020-12-31")[8:]).count()
    assert town.total == len(YEAR)
    assert town.spans() == [("2020-01-01", "2020-12-31")]


def window(town, rows, first, end):
    inside = rows[(rows["occurred_on"] >= first) & (rows["occurred_on"] < end)]
    return town.load("feed", inside, window=(DAY(first), DAY(end)))


def test_a_window_brings_revisions_and_deletions_and_the_past_can_be_recalled():
    town = window(Town(), YEAR, "2020-01-01", "2020-09-01").count()
    before, then = town.connection.execute("from counts order by all").df(), datetime.now(UTC)
    deleted = between(YEAR, "2020-08-05", "2020-08-05").index[:3]
    window(town, YEAR.drop(deleted), "2020-08-01", "2020-10-01").count()
    assert town.total == len(between(YEAR, "2020-01-01", "2020-09-30")) - 3
    known = known_at(town.connection, town.project, then).counts
    known = known.astype({"region": str, "crime_type": str})
    known = known.sort_values(["date", "region", "crime_type"], ignore_index=True)
    pd.testing.assert_frame_equal(known, before, check_dtype=False)
    revised = revisions_since(town.connection, town.project, then)
    assert revised.groupby("date")["change"].sum().to_dict() == {pd.Timestamp("2020-08-05"): -3}
    assert revisions_since(town.connection, town.project, datetime.now(UTC)).empty
    assert known_at(town.connection, town.project, datetime(2001, 1, 1)) is None


def test_empty_windows_are_missing_wherever_they_fall():
    rows, town = (
        without(between(YEAR, "2020-02-01", "2020-05-31"), "2020-04-01", "2020-04-30"),
        Town(),
    )
    for month in range(1, 7):
        window(town, rows, f"2020-{month:02}-01", f"2020-{month + 1:02}-01").count()
    assert town.spans() == [("2020-02-01", "2020-03-31"), ("2020-05-01", "2020-05-31")]


def test_a_removed_source_stops_counting_but_stays_stored():
    town = Town().load("a", YEAR[:3000]).load("b", YEAR[3000:]).count()
    del town.sources["b"]
    assert town.count().ledger.index.tolist() == ["a"]
    town.sources["b"] = {}
    assert town.count().total == len(YEAR)


def test_files_are_read_once_and_a_vanished_one_keeps_its_rows(tmp_path, monkeypatch):
    (tmp_path / "exports").mkdir()
    rows = YEAR.rename(columns={"occurred_on": "date"}).assign(victim_name="Someone")
    for half, part in rows.groupby(rows["date"] >= "2020-07-01"):
        part.to_csv(tmp_path / "exports" / f"{half}.csv", index=False)
    town = Town(tmp_path)
    town.sources["exports"] = {}
    assert load_files(town.connection, town.project) == []
    assert "Someone" not in str(town.rows("from stored_rows"))
    monkeypatch.setattr("crimecast.warehouse.crime_files.read_crime_file", pytest.fail)
    (tmp_path / "exports" / "True.csv").unlink()
    [note] = load_files(town.connection, town.project)
    assert "exports/True.csv" in note
    assert town.count().total == len(YEAR)
    town.sources["absent.csv"] = {}
    with pytest.raises(CrimecastError, match="does not exist"):
        load_files(town.connection, town.project)


def test_a_file_read_again_by_another_date_column_keeps_nothing_of_the_first_reading(tmp_path):
    rows = YEAR[:2000].assign(entered=YEAR["occurred_on"] + pd.Timedelta(days=40))
    rows.to_csv(tmp_path / "a.csv", index=False)
    town = Town(tmp_path)
    for column in ("entered", "occurred_on"):
        town.sources["a.csv"] = {"columns": {"date": column}}
        load_files(town.connection, town.project)
    assert town.count().one("select max(date) from counts") <= rows["occurred_on"].max().date()


def test_a_batch_with_no_usable_row_is_refused():
    with pytest.raises(CrimecastError, match="no date: 2"):
        Town().load("a", on_days(["NaT", "NaT"]))


EXPORTS = st.lists(
    st.tuples(st.sampled_from("abc"), st.integers(0, 300), st.integers(20, 200), st.integers(0, 2)),
    min_size=2,
    max_size=3,
)


@settings(max_examples=5)
@given(EXPORTS, st.sampled_from(["day", "week", "month"]))
def test_counting_after_each_load_equals_counting_once(exports, period):
    stepwise, once = (Town(period=period, regions={"grid_km": 0.9}) for _ in range(2))
    for name, start, length, variant in exports:
        first = pd.Timestamp("2020-01-01") + pd.Timedelta(days=start)
        rows = between(YEAR, first, first + pd.Timedelta(days=length))
        rows = [rows, rows[::2], rows[rows["area"] == "East"]][variant]
        stepwise.load(name, rows).count()
        once.load(name, rows)
    assert stepwise.state() == once.count().state()


@settings(max_examples=2)
@given(st.sampled_from(["week", "month"]), st.integers(0, 4))
def test_a_period_split_between_files_is_judged_again_when_the_later_file_grows(period, shift):
    cut = pd.Timestamp("2020-02-12") + pd.Timedelta(days=shift)
    towns = incidents("2020-01-01", "2020-12-31", areas=list("ABCD")).drop(columns=["lat", "lon"])
    first, second = towns[towns["occurred_on"] < cut], towns[towns["occurred_on"] >= cut]
    second = second[(second["area"] != "D") | (second["occurred_on"] >= "2020-10-15")]
    stepwise = Town(period=period).load("a", first)
    stepwise.load("b", between(second, cut, "2020-10-14")).count().load("b", second).count()
    assert (
        stepwise.state() == Town(period=period).load("a", first).load("b", second).count().state()
    )


def test_a_thin_last_day_is_no_longer_stray_once_a_later_export_completes_it():
    rows = between(YEAR, "2020-01-01", "2020-02-29")
    town = Town().load("a", YEAR[: len(rows) + 1]).count()
    assert town.reasons == {"stray date": 1}
    assert town.load("a", YEAR).count().reasons == {"replaced by a later version": 1}


@pytest.mark.parametrize(
    "future",
    [
        incidents("2020-08-16", "2021-03-31", rate=150, types=["THEFT", "New"], areas=["EAST"]),
        incidents("2020-08-16", "2021-12-31", west=-71.9, areas=["Elsewhere"]),
        on_days(
            pd.date_range("2020-08-16", "2020-12-31").repeat(25),
            lat=YEAR["lat"][7],
            lon=YEAR["lon"][7],
        ),
        YEAR[:0],
    ],
    ids=["surge", "moved", "piled up", "deleted"],
)
def test_changing_later_rows_changes_nothing_earlier(future):
    def known(rows):
        town = Town(regions={"grid_km": 0.5}).load("a", rows).count()
        regions = town.connection.execute(query("crimes/regions_until"), {"end": DAY("2020-08-16")})
        regions = regions.df().drop(columns="label").to_csv()
        coverage = town.rows(
            "select region, crime_type, start_date, least(end_date, '2020-08-16') from coverage "
            "join regions using (region) where first_date < '2020-08-16' "
            "and start_date < '2020-08-16' and crime_type <> 'New' order by all"
        )
        return regions, coverage, town.rows("from counts where date < '2020-08-16' order by all")

    assert known(joined(between(YEAR, "2020-01-01", "2020-08-15"), future)) == known(YEAR)
