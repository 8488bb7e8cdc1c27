from datetime import date, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crimecast.errors import CrimecastError
from crimecast.sources.connectors import soda
from crimecast.sources.connectors.feed import reached
from crimecast.warehouse import accounts
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.fetching import fetch_crimes
from crimecast.warehouse.freshness import StaleFeedError, freshness, refuse_stale
from tests.fakes.cities import counts, fetched_totals, incidents, totals, totals_of, write_project
from tests.fakes.server import Reply, cut_off_silently
from tests.fakes.socrata import FakeSocrata

ID = "abcd-1234"
TOKEN = "invented-app-token"
COLUMNS = {
    "date": "date",
    "type": "primary_type",
    "lat": "latitude",
    "lon": "longitude",
    "id": "id",
}


@pytest.fixture
def portal(serve):
    return serve(FakeSocrata({ID: incidents("2024-01-01", "2024-03-20")}, TOKEN))


@pytest.fixture
def project_with(tmp_path, portal, monkeypatch):
    monkeypatch.delenv("SOCRATA_APP_TOKEN", raising=False)
    source = {"kind": "socrata", "url": portal.url, "datasets": ID, "columns": COLUMNS}
    source["look_back_days"] = 10
    return lambda **changes: write_project(tmp_path, sources=[source | changes])


def asks_for_rows(request, month=""):
    params = request.params
    return params.get("$select", "").startswith(":id") and f">= '{month}" in params["$where"]


def months_fetched(portal):
    wheres = [request.params["$where"] for request in portal.requests if asks_for_rows(request)]
    portal.requests.clear()
    return [where.split("'")[1][:7] for where in wheres]


@pytest.mark.parametrize("api", [2.1, 3])
def test_every_page_arrives_with_only_the_listed_fields(project_with, portal, monkeypatch, api):
    monkeypatch.setattr(soda, "PAGE_ROWS", 155)  # January is exactly two pages
    monkeypatch.setenv("SOCRATA_APP_TOKEN", TOKEN)
    rows = portal.datasets[ID]
    rows.loc[::9, ["latitude", "longitude"]] = None
    project = project_with(api=api)
    assert fetched_totals(project) == totals_of(rows["date"])
    unlocated = counts(project).query("region == 'unlocated'")["count"].sum()
    assert unlocated == rows["latitude"].isna().sum()
    assert not any("vic_race" in str(portal.respond(request)) for request in portal.requests)
    assert TOKEN.encode() not in project.warehouse_path.read_bytes()


def test_soda_3_asks_for_a_token(project_with):
    with pytest.raises(CrimecastError, match="SOCRATA_APP_TOKEN"):
        fetch_crimes(project_with(api=3))


def test_with_nothing_new_one_row_is_fetched_and_nothing_written(project_with, portal):
    project = project_with()
    fetch_crimes(project)
    before, calls, rows = (
        project.warehouse_path.read_bytes(),
        len(portal.requests),
        portal.rows_sent,
    )
    fetch_crimes(project)
    assert (len(portal.requests), portal.rows_sent) == (calls + 1, rows + 1)
    assert project.warehouse_path.read_bytes() == before


def test_it_catches_up_and_finds_revisions_however_old(project_with, portal):
    project = project_with()
    fetch_crimes(project)
    months_fetched(portal)
    rows = pd.concat([portal.datasets[ID], incidents("2024-03-21", "2024-05-20", seed=1)])
    rows = rows.reset_index(drop=True).drop(index=3)  # a January deletion
    portal.datasets[ID] = rows
    assert fetched_totals(project) == totals_of(rows["date"])
    assert months_fetched(portal) == ["2024-01", "2024-03", "2024-04", "2024-05"]

    rows.loc[400, "primary_type"] = "ARSON"  # reclassed in February: no total changes
    rows.loc[len(rows), ["latitude", "longitude"]] = None  # only the look-back can see this
    portal.updated_at = "2026-01-02T00:00:00.000Z"
    fetch_crimes(project)
    assert months_fetched(portal) == ["2024-02", "2024-05"]
    table = counts(project)
    assert table.query("crime_type == 'ARSON'")["count"].sum() == 1
    assert table.query("region == 'unlocated'")["count"].sum() == 1


def test_until_is_inclusive_and_a_backfill_ignores_the_cursor(project_with, portal):
    project = project_with()
    assert max(fetched_totals(project, date(2024, 2, 10))) == date(2024, 2, 10)
    assert fetched_totals(project) == totals_of(portal.datasets[ID]["date"])
    months_fetched(portal)
    fetch_crimes(project, date(2024, 2, 10))
    assert months_fetched(portal) == []
    fetch_crimes(project, None, (date(2024, 1, 15), date(2024, 2, 1)))
    assert months_fetched(portal) == ["2024-01"]


def test_a_failed_window_is_not_counted_and_the_next_run_resumes(project_with, portal):
    project = project_with()
    faults = {
        "cut off": cut_off_silently,
        "timed out": Reply({"error": True, "message": "query timed out"}),
        "counts 290 rows": Reply([]),
        "sent 289": lambda reply: Reply(reply.body[:-1] + reply.body[:1]),
    }
    for message, fault in faults.items():
        portal.intercept = lambda request, fault=fault: asks_for_rows(request, "2024-02") and fault
        with pytest.raises(CrimecastError, match=message):
            fetch_crimes(project)
    assert max(totals(project)) == date(2024, 1, 31)
    months_fetched(portal)
    portal.intercept = lambda request: None
    assert fetched_totals(project) == totals_of(portal.datasets[ID]["date"])
    assert months_fetched(portal) == ["2024-02", "2024-03"]


def test_a_broken_feed_leaves_the_counts_alone_until_a_backfill_accepts_it(project_with, portal):
    project, whole = project_with(), portal.datasets[ID]
    fetch_crimes(project)
    portal.updated_at = "2026-01-02T00:00:00.000Z"
    spoilt = {
        "latitude": whole.rename(columns={"latitude": "lat"}),
        "blank in every row": whole.assign(primary_type=None),
        "no rows": whole.iloc[:0],
        "earlier rows were kept": whole.iloc[::3],
    }
    for message, rows in spoilt.items():
        portal.datasets[ID] = rows
        with pytest.raises(CrimecastError, match=message):
            fetch_crimes(project)
    assert totals(project) == totals_of(whole["date"])
    everything = (date(2024, 1, 1), date(2024, 4, 1))
    assert fetched_totals(project, None, everything) == totals_of(rows["date"])


def test_a_withdrawn_dataset_says_so(project_with, portal):
    portal.withdrawn.add(ID)
    with pytest.raises(CrimecastError, match="moved or been withdrawn"):
        fetch_crimes(project_with())


def test_a_stalled_feed_vouches_for_no_more_than_it_reached_and_is_refused(project_with, portal):
    rows = portal.datasets[ID]
    strays = pd.concat(
        [
            incidents("2024-03-21", "2024-05-30", per_day=1, seed=1),
            incidents("1900-12-31", "1900-12-31", seed=2),
            incidents("2015-01-01", "2015-01-01", seed=3),
            incidents("2204-01-01", "2204-01-01", seed=4),
        ]
    )
    portal.datasets[ID] = pd.concat([rows, strays])
    project = project_with()
    assert fetch_crimes(project) == []
    assert totals(project) == totals_of(rows["date"])
    with open_warehouse(project) as connection:
        assert accounts.ledger(connection)["rows_dropped"].tolist() == [20]  # of 1900 and 2015
        [state] = freshness(connection, project, date(2024, 4, 19))
        assert (state.last_day, state.days_behind, state.stale) == (date(2024, 3, 20), 30, False)
        with pytest.raises(StaleFeedError, match="ends on 2024-03-20, 31 days back"):
            refuse_stale(connection, project, date(2024, 4, 20))
        closed = project_with(end=date(2024, 3, 20))
        assert not freshness(connection, closed, date(2026, 1, 1))[0].stale


def test_a_rolling_feed_does_not_erode_the_history(project_with, portal):
    project = project_with()
    fetch_crimes(project)
    before = totals_of(portal.datasets[ID]["date"])
    portal.datasets[ID] = portal.datasets[ID].query("date > '2024-02-10 09:00'")
    assert fetched_totals(project) == before


def test_names_and_values_stay_text(project_with, portal):
    label = "O'HARE') OR ('1'='1"
    portal.datasets[ID].loc[::2, "primary_type"] = label
    [note] = fetch_crimes(project_with(only={"primary_type": [label, "PIRACY"]}))
    assert "no row of the type 'PIRACY'" in note
    assert set(counts(project_with())["crime_type"]) == {label}
    with pytest.raises(CrimecastError, match="not a Socrata field name"):
        fetch_crimes(project_with(columns=COLUMNS | {"type": "Primary Type"}))
    with pytest.raises(CrimecastError, match="values match by case"):
        fetch_crimes(project_with(only={"primary_type": "Theft"}))


def test_a_pasted_token_is_refused_without_being_shown(project_with):
    with pytest.raises(CrimecastError, match="environment variable") as caught:
        fetch_crimes(project_with(token_env=TOKEN))
    assert TOKEN not in str(caught.value)


@given(
    st.lists(st.integers(80, 120), min_size=30, max_size=90),
    st.lists(st.integers(0, 8), max_size=60),
)
def test_no_trickle_extends_a_feed(full, trickle):
    first = date(2024, 1, 1)
    days = {first + timedelta(days=n): rows for n, rows in enumerate(trickle + full + trickle)}
    start = first + timedelta(days=len(trickle))
    assert reached(days) == (start, start + timedelta(days=len(full) - 1))


def test_a_small_town_keeps_its_quiet_days_but_not_a_stray():
    days = {date(2024, 1, 1) + timedelta(days=n): 1 for n in range(0, 300, 3)}
    assert reached(days | {date(2025, 6, 1): 1}) == (min(days), max(days))
