import json
from collections import Counter
from datetime import date

import numpy as np
import pytest
import shapely

from crimecast.errors import CrimecastError
from crimecast.warehouse.fetching import fetch_crimes
from tests.fakes.cities import counts, fetched_totals, write_project
from tests.fakes.police_uk import NAMES, FakePoliceUk
from tests.fakes.server import Reply

BOX = [-0.2, 51.4, 0.0, 51.6]


def month_of_crimes(month, size=90):
    """On a lattice, so that look-alikes share points and points lie where boxes are halved."""
    rng = np.random.default_rng(int(month[-2:]))
    lats, lons = rng.choice([51.45, 51.5, 51.55], size), rng.choice([-0.15, -0.1, -0.05], size)
    categories = rng.choice(list(NAMES), size).tolist()
    ids = [f"{month}-{n}" if n % 2 else "" for n in range(size)]
    return list(zip([month] * size, categories, lats.tolist(), lons.tolist(), ids, strict=True))


def monthly(crimes):
    return Counter(date.fromisoformat(f"{c[0]}-01") for c in crimes if "anti" not in c[1])


@pytest.fixture
def site(serve):
    crimes = [crime for month in (1, 2, 3) for crime in month_of_crimes(f"2024-0{month}")]
    return serve(FakePoliceUk(crimes, limit=40))


@pytest.fixture
def source(site):
    return {"kind": "police_uk", "url": site.url, "area": BOX, "look_back_days": 45}


def test_crowded_areas_are_split_and_each_crime_counted_once(tmp_path, site, source):
    site.crimes.append(("2024-02", "burglary", None, None, "unplaced"))
    site.crimes.append(("2024-02", "burglary", 51.5, -0.1, "repeated"))
    expected = monthly(site.crimes)
    site.crimes += site.crimes[-1:] * 12
    project = write_project(tmp_path, sources=[source | {"force": "metropolitan"}])
    assert fetched_totals(project) == expected
    assert set(counts(project)["crime_type"]) == {"Burglary", "Violence and sexual offences"}


def test_a_new_month_brings_a_look_back_and_nothing_new_costs_one_call(tmp_path, site, source):
    project = write_project(tmp_path, sources=[source])
    fetch_crimes(project)
    site.requests.clear()
    fetch_crimes(project)
    assert len(site.requests) == 1
    site.crimes = site.crimes[:-5] + month_of_crimes("2024-04")
    assert fetched_totals(project) == monthly(site.crimes)
    assert {request.params.get("date") for request in site.requests} == {None, "2024-03", "2024-04"}


def test_a_month_that_a_force_did_not_supply_is_missing(tmp_path, site, source):
    site.crimes = [crime for crime in site.crimes if crime[0] != "2024-02"]
    expected = monthly(site.crimes)
    site.crimes.append(("2024-02", "burglary", 53.48, -2.24, "another force's"))
    assert fetched_totals(write_project(tmp_path, sources=[source])) == expected


def test_crimes_beyond_the_boundary_are_not_the_city_s(tmp_path, site, source):
    outline = shapely.Polygon([(-0.2, 51.4), (0.01, 51.4), (-0.2, 51.61)])
    feature = {
        "type": "Feature",
        "properties": {"name": "Town"},
        "geometry": outline.__geo_interface__,
    }
    collection = {"type": "FeatureCollection", "features": [feature]}
    (tmp_path / "town.geojson").write_text(json.dumps(collection), encoding="utf-8")
    del source["area"]
    project = write_project(tmp_path, regions={"file": "town.geojson"}, sources=[source])
    inside = [crime for crime in site.crimes if crime[2] - 51.4 + crime[3] + 0.2 < 0.21]
    assert fetched_totals(project) == monthly(inside)


def test_an_outage_is_not_split_for_ever(tmp_path, site, source):
    site.intercept = lambda request: Reply(status=503) if "poly" in request.params else None
    with pytest.raises(CrimecastError, match="HTTP 503"):
        fetch_crimes(write_project(tmp_path, sources=[source]))
    assert len(site.requests) < 20


def test_a_renamed_field_is_named(tmp_path, site, source):
    def rename(reply):
        return Reply(reply.content().replace(b"latitude", b"lat"), reply.status)

    site.intercept = lambda request: rename
    with pytest.raises(CrimecastError, match="no longer sends the field 'latitude'"):
        fetch_crimes(write_project(tmp_path, sources=[source]))
