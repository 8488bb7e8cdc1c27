import pandas as pd
import pytest

from crimecast.errors import CrimecastError
from crimecast.flows.study_topics import study_topics
from crimecast.sources.simulated.city import write_city
from crimecast.sources.simulated.plan import CitySize
from crimecast.tasks import topic_chains

SIZE = CitySize(side_km=4, districts=3, days=84, incidents_per_day=10, articles_per_day=1)


@pytest.fixture(autouse=True)
def sweeps_in_this_thread(monkeypatch):
    """Prefect's tasks cost more than fits this small, and test_topics.py runs them for real."""
    monkeypatch.setattr(topic_chains, "fan_out", lambda _, __, jobs: [job.work() for job in jobs])


def table(run, name):
    return pd.read_csv(run.folder / f"{name}.csv")


def test_every_model_is_scored_on_the_same_cells(tmp_path, prefect_server):
    write_city(tmp_path, size=SIZE)
    run = study_topics(str(tmp_path), quick=True, topics=[2, 3], masks=2, iterations=24)
    heldout = table(run, "heldout").fillna({"topics": 0})
    cells = heldout.groupby(["model", "topics"])[["mask", "date", "region"]].agg(tuple)
    assert len(cells) == 7
    assert len(cells.drop_duplicates()) == 1

    gains = table(run, "model_gains").set_index(["against", "measure"])
    at_size = heldout[heldout["topics"].isin([0, gains["topics"].iloc[0]])]
    errors = (at_size["observed"] - at_size["mean"]).abs().groupby(at_size["model"]).mean()
    for rival in errors.index.drop("joint"):
        assert gains.loc[(rival, "mae"), "gain"] == pytest.approx(errors[rival] - errors["joint"])
    assert gains.loc[("joint without routes", "coherence"), "gain"] != 0

    assert table(run, "three_regions")["region"].nunique() == 3
    assert table(run, "topics").eval("smoothness_low <= smoothness <= smoothness_high").all()
    page = (run.folder / "study.html").read_text(encoding="utf-8")
    assert "same 2 masks, with one chain of 24 sweeps" in page
    assert "simulated" in page


def test_without_text_the_study_says_what_it_cannot_test(tmp_path, prefect_server):
    write_city(tmp_path, size=SIZE)
    (tmp_path / "crimecast.toml").write_text('[[sources]]\npath = "incidents.csv"\n')
    run = study_topics(str(tmp_path), topics=[2], masks=1, iterations=24)
    assert any("has no text" in note for note in run.notes)
    assert set(table(run, "topic_scores")["model"]) == {"counts-only", "month-by-region", "drift"}
    verdicts = table(run, "claims").set_index("claim")["verdict"]
    assert verdicts["joint predicts better than two-step"] == "cannot be tested"
    with pytest.raises(CrimecastError, match="--masks must be 1 or more"):
        study_topics(str(tmp_path), masks=0)
