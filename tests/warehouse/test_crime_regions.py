import json
import pickle
from collections import Counter

import numpy as np
import pytest
import shapely
from pyproj import Geod, Transformer

from crimecast.errors import CrimecastError
from crimecast.sources.boundaries import read_boundaries
from crimecast.warehouse.crime_files import load_files
from crimecast.warehouse.placing import open_placer
from tests.warehouse.town import Town, between, incidents, joined, on_days, table

MONTH = incidents("2020-01-01", "2020-01-31", areas=["West", "East"])


def write_shapes(path, shapes, **members):
    features = [
        {"type": "Feature", "properties": properties, "geometry": shapely.geometry.mapping(shape)}
        for properties, shape in shapes
    ]
    path.write_text(json.dumps({"features": features} | members), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("north", "east", "epsg"), [(0, 0, 32618), (-74.6, 225.1, 32756), (24, 95, 32634)]
)
def test_cells_are_true_kilometres_on_the_utm_grid(north, east, epsg):
    rows = MONTH.assign(lat=MONTH["lat"] + north, lon=MONTH["lon"] + east)
    town = Town().load("a", rows).count()
    x, y = Transformer.from_crs(4326, epsg, always_xy=True).transform(rows["lon"], rows["lat"])
    assert town.by("region") == Counter(
        f"{a // 2000:.0f}_{b // 2000:.0f}" for a, b in zip(x, y, strict=True)
    )
    outline = shapely.from_geojson(town.one("select geometry from regions"))
    area, _ = Geod(ellps="WGS84").geometry_area_perimeter(outline)
    assert area == pytest.approx(4e6, rel=0.003)


def test_a_cell_is_labelled_by_the_area_or_landmark_it_mostly_lies_in(tmp_path):
    ends = "select arg_min(district, x_km), arg_max(district, x_km) from regions"
    assert Town().load("a", MONTH).count().rows(ends) == [("West", "East")]
    halves = [
        ({"name": "Left"}, shapely.box(-74.1, 40, -73.95, 41)),
        ({"name": "Right"}, shapely.box(-73.95, 40, -73.8, 41)),
    ]
    write_shapes(tmp_path / "map.json", halves)
    town = Town(tmp_path, regions={"kind": "grid", "file": "map.json"})
    assert town.load("a", MONTH.drop(columns="area")).count().rows(ends) == [("Left", "Right")]


def test_the_placer_agrees_with_the_counts_and_its_scheme_follows_the_definition():
    town = Town().load("a", MONTH).count()
    placer = pickle.loads(pickle.dumps(open_placer(town.connection, town.project)))
    assert Counter(placer.place_points(MONTH["lat"], MONTH["lon"])) == town.by("region")
    assert set(placer.place_points([0, np.nan, 51], [0, np.nan, -74])) == {"unlocated"}
    town.load("b", incidents("2020-02-01", "2020-02-28", west=-73.8)).count()
    assert town.one("select region_scheme from count_settings") == placer.scheme
    town.settings["regions"] = {"grid_km": 1}
    assert town.count().one("select region_scheme from count_settings") != placer.scheme


def test_projected_polygons_with_a_repeated_name_are_dissolved(tmp_path):
    project = Transformer.from_crs(4326, 2263, always_xy=True).transform
    strips = [
        (
            {"OBJECTID": number, "Shape_Area": number / 3, "BeatName": name},
            shapely.transform(
                shapely.box(west, 40.6, west + 0.03, 40.8), project, interleaved=False
            ),
        )
        for number, (name, west) in enumerate([("A", -74.0), ("B", -73.97), ("a", -73.94)])
    ]
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::2263"}}
    write_shapes(tmp_path / "beats.json", strips, crs=crs)
    town = Town(tmp_path, regions={"file": "beats.json"}).load("a", MONTH).count()
    strip = np.array(["A", "B", "A", "unlocated"])[((MONTH["lon"] + 74) // 0.03).astype(int)]
    assert town.by("region") == Counter(strip)
    with pytest.raises(CrimecastError, match="not in longitude and latitude"):
        read_boundaries(write_shapes(tmp_path / "bare.json", strips))
    with pytest.raises(CrimecastError, match="Did you mean 'BeatName'"):
        read_boundaries(tmp_path / "beats.json", "BeatNam")


@pytest.mark.parametrize("text", ["", "[1]", '{"features": [3]}', '{"features": []}', "a,b\n1,2"])
def test_a_file_without_polygons_is_refused_by_name(tmp_path, text):
    (tmp_path / "map.json").write_text(text, encoding="utf-8")
    with pytest.raises(CrimecastError, match=r"map\.json"):
        read_boundaries(tmp_path / "map.json")


def test_names_match_across_case_and_spacing_but_not_across_codes():
    first = joined(
        table("2020-01-01", "2020-06-01", ["Abbey"]).assign(area_code="E1"),
        table("2020-01-01", "2020-06-01", ["Abbey"]).assign(area_code="E2"),
        table("2020-01-01", "2020-06-01", ["St Ann", "Unknown"]).assign(area_code=None),
    )
    second = table("2020-07-01", "2020-07-01", ["ST  ANN"], ["THEFT"])
    town = Town().load_table("a", first).load_table("b", second).count()
    assert town.by("region") == {
        "Abbey (E1)": 600,
        "Abbey (E2)": 600,
        "St Ann": 700,
        "Unknown": 600,
    }
    assert town.by("crime_type") == {"Theft": 2500}
    assert town.rows("select region from regions where not is_place") == [("Unknown",)]
    placer = open_placer(town.connection, town.project)
    assert placer.place_names(["e2", "st ann", "Abbey", None]).tolist() == [
        "Abbey (E2)",
        "St Ann",
        "unlocated",
        "unlocated",
    ]


def test_weeks_only_partly_covered_are_not_counts():
    town = Town(period="week", week_start="sunday").load("a", MONTH).count()
    assert town.spans() == [("2020-01-05", "2020-01-25")]
    assert town.total == len(between(MONTH, "2020-01-05", "2020-01-25"))


def test_a_period_finer_than_the_dates_is_refused():
    with pytest.raises(CrimecastError, match="dated by month"):
        Town(period="day").load_table("a", table("2020-01-01", "2020-06-01")).count()


def test_the_limits_are_refused_with_the_way_out():
    with pytest.raises(ValueError, match="finer than the limit"):
        Town(regions={"grid_km": 0.001}).load("a", MONTH).count()
    days = ["2020-01-01"] * 2001
    with pytest.raises(CrimecastError, match="2,001 crime types"):
        Town().load("a", on_days(days, crime_type=np.arange(2001).astype(str))).count()
    rows = incidents("2010-01-01", "2019-12-31", rate=2, types=np.arange(100).astype(str))
    with pytest.raises(CrimecastError, match="set `busiest`"):
        Town(regions={"grid_km": 0.05}).load("a", rows).count()


def real(shared_data, *patterns, **settings):
    town = Town(shared_data, **settings)
    for pattern in patterns:
        [path] = shared_data.glob(pattern)
        town.sources[str(path)] = {}
    load_files(town.connection, town.project)
    return town.count()


def test_new_york_gives_its_published_totals(shared_data):
    town = real(shared_data, "nyc/felonies*", regions={"file": "nyc/boroughs.geojson"})
    assert town.by("crime_type") == {
        "GRAND LARCENY": 85_899,
        "FELONY ASSAULT": 40_429,
        "ROBBERY": 33_453,
        "BURGLARY": 31_799,
    }
    assert town.by("region")["Brooklyn"] == 60_000
    assert town.by("region")["unlocated"] == 9
    assert town.spans() == [("2014-01-01", "2015-12-31")]


def test_londons_releases_join_within_a_scheme_and_not_across(shared_data):
    violence = (
        "select sum(count) from counts join regions using (region) "
        "where is_place and crime_type ilike 'violence%'"
    )
    old = real(shared_data, "london/counts/*_200801_*", "london/counts/*_201701_*")
    assert old.one(violence) == 2_122_679
    new = real(
        shared_data, *(f"london/counts/*_{end}.*" for end in (202606, 202410, 202309, 202201))
    )
    assert "no longer lists: 'Historical Fraud and Forgery'" in new.said("overlap")
    assert not new.one("select count(*) from coverage where crime_type like 'Historical%'")
    assert new.one(f"{violence} and date = '2023-09-01'") == 21_071
    assert new.one(f"{violence} and date = '2024-10-01'") == 19_527
    assert new.spans("region = 'Camden' and crime_type ilike 'robbery'") == [
        ("2010-04-01", "2026-06-30")
    ]
    with pytest.raises(CrimecastError, match="different category schemes"):
        real(shared_data, "london/counts/*_201701_*", "london/counts/*_202606.*")


@pytest.mark.parametrize(
    ("file", "loaded"),
    [("los_angeles*", 1000), ("chicago*", 1159), ("atlanta_2020*", 1837), ("atlanta_2021*", 2050)],
)
def test_real_samples_lose_only_their_stray_dates(shared_data, file, loaded):
    assert real(shared_data, f"other/{file}").total == loaded
