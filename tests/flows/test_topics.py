from datetime import date

import numpy as np
import pandas as pd
import pytest
from prefect import flow

from crimecast.config.texts import Topics
from crimecast.errors import CrimecastError
from crimecast.flows.ingest import ingest_sources
from crimecast.flows.lifecycle import recorded_run
from crimecast.flows.topics import refresh_topics, topics, with_choices
from crimecast.sources.simulated.city import write_city
from crimecast.sources.simulated.news import THEMES
from crimecast.sources.simulated.plan import CitySize
from crimecast.tasks.tensors import build_panel
from crimecast.tensors.topic_choices import read_topic_inputs
from crimecast.warehouse.connection import open_warehouse
from tests.news import write_articles

SIZE = CitySize(side_km=8, districts=4, days=210, incidents_per_day=20, later_news_days=14)


@flow
def refresh(project, as_of=None):
    with recorded_run(project, "run") as run:
        ingest_sources(run)
        refresh_topics(run, as_of)
        panel = build_panel(run, as_of) if as_of else None
    return run, panel


def table(run, name):
    return pd.read_csv(run.folder / f"{name}.csv")


def ids_by_theme(run):
    """The topic that gives each theme's first word the most weight."""
    words = table(run, "topic_words").dropna().sort_values("probability")
    return {
        name: words.loc[words["word"] == theme.words.split()[0], "topic_id"].iloc[-1]
        for name, theme in THEMES.items()
    }


def test_a_city_from_a_quick_fit_to_a_scored_refit(tmp_path, prefect_server):
    write_city(tmp_path, seed=2, size=SIZE)
    settings = tmp_path / "crimecast.toml"
    settings.write_text(settings.read_text().replace("= 300", "= 100\nas_feature = true"))
    folder = str(tmp_path)

    first, panel = refresh(folder, date(2025, 12, 28))
    assert "news" in {feature.group for feature in panel.features}
    assert any("quick settings" in note for note in first.notes)
    assert len(set(ids_by_theme(first).values())) == len(THEMES)
    assert table(first, "topics")["crime_share"].sum() == pytest.approx(1)
    assert table(first, "topic_nowcasts").empty  # the later news was not yet known

    story = {"date": "2026-01-14", "text": THEMES["cars"].words}
    write_articles(tmp_path / "articles.jsonl", [story])
    second, _ = refresh(folder)
    assert table(second, "topic_fit")["run_id"].item() == first.run_id
    nowcasts = table(second, "topic_nowcasts")
    assert nowcasts["date"].unique().tolist() == ["2025-12-29", "2026-01-05", "2026-01-12"]
    assert nowcasts["articles"].iloc[-1] == 1
    assert nowcasts["mean"].between(nowcasts["q025"], nowcasts["q975"]).all()
    assert any("held-out periods the nowcast was off by" in line for line in second.summary)

    refit = topics(folder, "burglary", [7], ["joint", "counts-only"], masks=1)
    assert ids_by_theme(refit) == ids_by_theme(first)
    scores, heldout = table(refit, "topic_scores").set_index("model"), table(refit, "heldout")
    assert scores.index.tolist() == ["joint", "counts-only", "month-by-region", "drift"]
    errors = (heldout["observed"] - heldout["mean"]).abs().groupby(heldout["model"]).mean()
    np.testing.assert_allclose(scores["mae"], errors[scores.index])


def test_without_text_or_masks_every_size_of_counts_only_is_fitted(tmp_path, prefect_server):
    write_city(tmp_path, size=CitySize(side_km=4, districts=2, days=84, incidents_per_day=10))
    (tmp_path / "crimecast.toml").write_text('[[sources]]\npath = "incidents.csv"\n')
    run = topics(str(tmp_path), topics=[3, 2], masks=0, iterations=40)
    published = table(run, "topic_fit")[["model", "topics", "iterations"]]
    assert published.to_numpy().tolist() == [["counts-only", 3, 40]]
    assert table(run, "topic_convergence")["topics"].tolist() == [3, 2]
    assert table(run, "topic_scores")["waic"].notna().tolist() == [True, True]
    assert table(run, "topic_words").empty
    with (
        open_warehouse(run.project) as connection,
        pytest.raises(CrimecastError, match="joint model needs articles"),
    ):
        read_topic_inputs(connection, run.project.config, Topics(models="joint"))


def test_a_bad_choice_is_refused_by_its_option():
    with pytest.raises(CrimecastError, match=r"--models cannot be lda.*'two-step'"):
        with_choices(Topics(), models=["joint", "lda"])
