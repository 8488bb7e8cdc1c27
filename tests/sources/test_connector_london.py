from datetime import date

import pandas as pd
import pytest

from crimecast.errors import CrimecastError
from crimecast.warehouse.fetching import fetch_crimes
from tests.fakes.cities import fetched_totals, totals, write_project
from tests.fakes.london_datastore import HISTORICAL, RECENT, FakeDatastore, borough_table
from tests.fakes.server import cut_off_silently

OLD = borough_table("2022-01", "2023-06", header=("MajorText", "MinorText", "LookUp_BoroughName"))
NEW = borough_table("2023-04", "2024-03", seed=1)


def monthly(table):
    return {
        pd.Period(f"{m[:4]}-{m[4:]}").start_time.date(): table[m].sum() for m in table.columns[3:]
    }


@pytest.fixture
def store(serve):
    store = FakeDatastore()
    store.publish(HISTORICAL, OLD, "2023-06-30")
    store.publish(RECENT, borough_table("2023-03", "2024-02", seed=2), "2024-02-29")
    store.publish(RECENT, NEW, "2024-03-31")
    return serve(store)


@pytest.fixture
def project_with(tmp_path, store):
    source = {"kind": "london_datastore", "url": store.url}
    return lambda **changes: write_project(tmp_path, sources=[source | changes])


def downloads(store):
    paths = [request.path.split("/") for request in store.requests]
    store.requests.clear()
    return [path[-1] for path in paths if path[1] == "download"]


def test_the_newest_release_wins_and_months_that_roll_off_are_kept(project_with, store):
    project = project_with()
    expected = monthly(OLD) | monthly(NEW)
    assert fetched_totals(project) == expected
    assert downloads(store) == [HISTORICAL, RECENT]
    fetch_crimes(project)
    assert downloads(store) == []

    newer = borough_table("2023-05", "2024-04", seed=3)
    store.publish(RECENT, newer, "2024-04-30")
    expected |= monthly(newer)
    assert fetched_totals(project) == expected
    assert downloads(store) == [RECENT]

    rolled = borough_table("2022-07", "2023-08", seed=4)
    store.publish(HISTORICAL, rolled, "2023-08-31")
    expected |= monthly(rolled) | monthly(newer)
    assert fetched_totals(project) == expected
    assert fetched_totals(project, None, (date(2022, 1, 1), date(2025, 1, 1))) == expected


def test_start_and_end_limit_the_months(project_with):
    months = fetched_totals(project_with(start=date(2023, 8, 1), end=date(2023, 12, 31)))
    assert sorted(months) == [date(2023, month, 1) for month in range(8, 13)]


def test_a_cut_off_or_emptied_file_leaves_the_counts_alone(project_with, store):
    project = project_with()
    before = fetched_totals(project)
    store.publish(RECENT, borough_table("2023-05", "2024-04").head(6), "2024-04-30")
    store.intercept = lambda request: cut_off_silently if "download" in request.path else None
    with pytest.raises(CrimecastError, match="of the file's"):
        fetch_crimes(project)
    store.intercept = lambda request: None
    with pytest.raises(CrimecastError, match="earlier rows were kept"):
        fetch_crimes(project)
    assert totals(project) == before


def test_a_file_vouches_for_its_own_months_not_its_label(project_with, store):
    store.publish(RECENT, NEW, "2024-09-30")
    assert max(fetched_totals(project_with())) == date(2024, 3, 1)


def test_a_level_that_is_not_listed_is_explained(project_with):
    with pytest.raises(CrimecastError, match="no recent lsoa file"):
        fetch_crimes(project_with(level="LSOA"))


def test_the_real_tables_give_their_published_figures(tmp_path, serve, shared_data):
    store, folder = serve(FakeDatastore()), shared_data / "london" / "counts"
    store.publish(HISTORICAL, (folder / "borough_202211_202410.csv").read_bytes(), "2024-10-31")
    store.publish(RECENT, (folder / "borough_202407_202606.csv").read_bytes(), "2026-06-30")
    project = write_project(tmp_path, sources=[{"kind": "london_datastore", "url": store.url}])
    months = fetched_totals(project)
    assert len(months) == 44
    assert sum(n for month, n in months.items() if month >= date(2024, 7, 1)) == 1_841_798
