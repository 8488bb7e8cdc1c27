from datetime import date

import pandas as pd
import pytest

from crimecast.errors import CrimecastError
from crimecast.warehouse.fetching import fetch_crimes
from tests.fakes.arcgis import LAYER, FakeArcGis, error
from tests.fakes.cities import counts, fetched_totals, incidents, totals, totals_of, write_project
from tests.fakes.server import Reply

NAMES = {"date": "OCC_DATE", "primary_type": "OFFENSE", "longitude": "x", "latitude": "y"}


@pytest.fixture
def server(serve):
    return serve(FakeArcGis(incidents("2024-02-10", "2024-04-05", per_day=6).rename(columns=NAMES)))


@pytest.fixture
def project_with(tmp_path, server):
    def project(**changes):
        source = {"kind": "arcgis", "url": server.url + LAYER, "clock": "local"}
        source |= {"start": date(2024, 1, 1), "end": date(2024, 6, 30), "look_back_days": 3}
        source["columns"] = {"date": "occ_date", "type": "Offense"}
        source = {key: value for key, value in (source | changes).items() if value is not None}
        return write_project(tmp_path, timezone="America/Chicago", sources=[source])

    return project


def asks_for_rows(request):
    return "OFFENSE" in request.params.get("outFields", "")


@pytest.mark.parametrize("pages", [True, False])
def test_short_pages_are_followed_to_the_end(project_with, server, pages):
    server.pages = pages
    server.rows.loc[::7, ["x", "y"]] = None
    project = project_with(start=None)
    assert fetched_totals(project) == totals_of(server.rows["OCC_DATE"])
    unlocated = counts(project).query("region == 'unlocated'")["count"].sum()
    assert unlocated == server.rows["x"].isna().sum()
    asked = {request.params.get("outFields") for request in server.requests}
    assert asked == {None, "FID,OCC_DATE", "FID,OCC_DATE,OFFENSE"}
    server.requests.clear()
    fetch_crimes(project)
    assert len(server.requests) == 2


@pytest.mark.parametrize("declared", [False, True])
def test_utc_times_fall_on_the_city_s_days(project_with, server, declared):
    local = server.rows["OCC_DATE"]
    zoned = local.dt.tz_localize("America/Chicago", nonexistent="shift_forward")
    server.rows["OCC_DATE"] = zoned.dt.tz_convert(None)
    if declared:
        server.about["dateFieldsTimeReference"] = {"timeZone": "Central Standard Time"}
    assert fetched_totals(project_with(clock=None if declared else "UTC")) == totals_of(local)


def test_passing_faults_inside_a_200_are_retried(project_with, server):
    faults = [error(500, "busy"), Reply({"features": [], "exceededTransferLimit": True}), Reply({})]
    server.intercept = lambda request: faults.pop() if faults and asks_for_rows(request) else None
    assert fetched_totals(project_with()) == totals_of(server.rows["OCC_DATE"])
    assert not faults


def test_lasting_faults_leave_the_counts_alone(project_with, server):
    project = project_with()
    fetch_crimes(project)
    faults = {
        "Unable to complete": error(400, "Unable to complete operation."),
        "but sent 70": lambda reply: Reply({"features": reply.body["features"]}),
        "but sent 0": Reply({"features": [], "exceededTransferLimit": True}),
    }
    for message, fault in faults.items():
        server.intercept = lambda request, fault=fault: asks_for_rows(request) and fault
        with pytest.raises(CrimecastError, match=message):
            fetch_crimes(project, None, (date(2024, 3, 1), date(2024, 4, 1)))
    assert totals(project) == totals_of(server.rows["OCC_DATE"])


def test_an_old_deletion_is_found_and_a_stub_of_a_day_is_left(project_with, server):
    project = project_with()
    fetch_crimes(project)
    kept = server.rows.drop(index=[20, 21])
    stub = server.rows.tail(1).assign(OCC_DATE=pd.Timestamp("2024-04-06"))
    server.rows = pd.concat([kept, stub])
    assert fetched_totals(project) == totals_of(kept["OCC_DATE"])


def test_values_stay_text(project_with, server):
    server.rows.loc[::2, "OFFENSE"] = "OWNER'S CAR"
    project = project_with(only={"offense": "OWNER'S CAR"})
    assert sum(fetched_totals(project).values()) == len(server.rows) / 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"clock": None}, "UTC or local"),
        ({"columns": {"date": "OCC_DATE", "type": "OFFENCE"}}, "Did you mean 'OFFENSE'"),
        ({"columns": {"date": "OFFENSE"}}, "not a date field"),
        ({"only": {"id": "1) OR (1=1"}}, "holds numbers"),
    ],
)
def test_wrong_settings_are_explained(project_with, changes, message):
    with pytest.raises(CrimecastError, match=message):
        fetch_crimes(project_with(**changes))


def test_a_service_s_address_is_told_from_a_layer_s(project_with, server):
    with pytest.raises(CrimecastError, match="layer's number"):
        fetch_crimes(project_with(url=server.url + LAYER.removesuffix("/3")))


def test_a_refused_token_is_not_repeated(project_with, server, monkeypatch):
    server.token = "right"
    monkeypatch.setenv("LAYER_TOKEN", "invented-wrong-token")
    with pytest.raises(CrimecastError, match=r"error 498: Invalid token \*\*\*"):
        fetch_crimes(project_with(token_env="LAYER_TOKEN"))
