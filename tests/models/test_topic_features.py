from datetime import date

import numpy as np
import pandas as pd
import pytest

from crimecast.config.texts import Topics
from crimecast.models.topic_features import LEARNING_DAYS, topic_features
from crimecast.periods import Calendar
from crimecast.sources.simulated.city import write_city
from crimecast.sources.simulated.plan import CitySize
from crimecast.tensors.corpus import read_corpus
from crimecast.tensors.panel import Panel, Regions
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.text_ingest import ingest_texts
from crimecast.warehouse.word_counts import count_new_texts
from tests.news import text_project

DAYS, ORIGIN = 365, 260
PANEL = Panel(Calendar(), date(2023, 1, 1), Regions(("a",)), ("Theft",), np.ones((1, DAYS, 1)))


def features_from(folder, panel=PANEL):
    """(topic, period), from the files onward."""
    project = text_project(folder, "articles.jsonl")
    ingest_texts(project)
    count_new_texts(project)
    with open_warehouse(project) as connection:
        corpus = read_corpus(connection, Topics())
    return np.array([each.values[0] for each in topic_features(panel, corpus, Topics())])


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    folder = tmp_path_factory.mktemp("city")
    size = CitySize(days=DAYS, incidents_per_day=1, later_news_days=0)
    truth = write_city(folder, seed=1, size=size, last_day=date(2023, 12, 31))
    return folder, truth, features_from(folder)


def test_text_after_the_origin_changes_nothing_up_to_it(city, tmp_path):
    folder, _, features = city
    articles = pd.read_json(folder / "articles.jsonl", lines=True, dtype=False)
    later = articles["date"] > str(PANEL.dates(ORIGIN))
    articles.loc[later, "text"] = "aardvark flood warning river barrier " * 9 + "phone moped"
    articles.to_json(tmp_path / "articles.jsonl", orient="records", lines=True)
    scrambled = features_from(tmp_path)
    np.testing.assert_array_equal(scrambled[:, : ORIGIN + 1], features[:, : ORIGIN + 1])
    assert not np.allclose(scrambled[:, -1], features[:, -1])


def test_a_run_at_the_origin_sees_what_a_later_backtest_does(city):
    folder, _, features = city
    then = features_from(folder, PANEL.until(ORIGIN))
    np.testing.assert_array_equal(then, features[:, : ORIGIN + 1])


def test_nothing_is_given_until_the_topics_are_learnt(city):
    folder, _, features = city
    assert np.isnan(features[:, : LEARNING_DAYS - 1]).all()
    assert features_from(folder, PANEL.until(LEARNING_DAYS - 2)).size == 0


def test_the_features_follow_the_planted_themes(city):
    _, truth, features = city
    themes = truth.theme_shares.to_numpy()[LEARNING_DAYS + 10 :].T
    correlations = np.corrcoef(themes, features[:, LEARNING_DAYS + 10 :])[
        : len(themes), len(themes) :
    ]
    assert np.median(np.nanmax(correlations, axis=1)) > 0.6
