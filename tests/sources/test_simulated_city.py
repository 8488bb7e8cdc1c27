import json

import numpy as np
import pandas as pd
import pytest
import shapely

from crimecast.project import Project
from crimecast.sources.simulated.city import write_city
from crimecast.sources.simulated.plan import CitySize

SIZE = CitySize(days=728, incidents_per_day=80, articles_per_day=1)


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    folder = tmp_path_factory.mktemp("city")
    truth = write_city(folder, seed=3, size=SIZE)
    return folder, truth, pd.read_csv(folder / "incidents.csv", parse_dates=["date"])


def test_it_is_a_project_that_says_it_is_simulated(city):
    folder, _, incidents = city
    assert Project.at(folder).config.simulated
    assert incidents["date"].nunique() == SIZE.days
    assert len(incidents) == pytest.approx(SIZE.days * SIZE.incidents_per_day, rel=0.15)
    articles = pd.read_json(folder / "articles.jsonl", lines=True)
    assert articles["title"].str.endswith("(simulated)").all()
    assert articles["date"].max() > incidents["date"].max()


def test_incidents_lie_in_the_districts_that_they_name(city):
    folder, _, incidents = city
    for feature in json.loads((folder / "districts.geojson").read_text())["features"]:
        own = incidents[incidents["district"] == feature["properties"]["name"]].dropna()
        outline = shapely.geometry.shape(feature["geometry"]).buffer(1e-4)
        assert len(own) and shapely.contains_xy(outline, own["longitude"], own["latitude"]).all()


def test_the_surge_stands_above_every_earlier_week(city):
    _, truth, incidents = city
    longitude, latitude = truth.surge_lon_lat
    is_near = np.hypot(incidents["longitude"] - longitude, incidents["latitude"] - latitude) < 0.005
    near = incidents[is_near & (incidents["crime_type"] == truth.surge_type)]
    weekly = near.resample("W", on="date").size()
    assert weekly.iloc[-1] > weekly.iloc[:-1].max()


def test_only_a_linked_city_has_news_that_moves_with_crime(city, tmp_path):
    folder, linked, incidents = city
    unlinked = write_city(tmp_path, seed=3, size=SIZE, link=False)
    assert (tmp_path / "incidents.csv").read_bytes() == (folder / "incidents.csv").read_bytes()
    burglaries = incidents[incidents["crime_type"] == "Burglary"].resample("W", on="date").size()
    with_link, without = (
        burglaries.corr(truth.theme_shares["break-ins"].resample("W").mean())
        for truth in (linked, unlinked)
    )
    assert with_link > 0.7 > 0.4 > abs(without)
