from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from crimecast.errors import CrimecastError
from crimecast.evaluation import rolling
from crimecast.flows.backtest import backtest
from crimecast.flows.study import study
from crimecast.models.catalogue import PAPER_BASELINES
from crimecast.models.paper_baselines import neural
from tests.flows.test_leakage import made_by_origin, twin_projects
from tests.projects import incidents, make_project, read

pytestmark = pytest.mark.usefixtures("prefect_server")

ONE_PROCESS = "\n[compute]\nworkers = 1"  # each further one would compile the networks again


def test_no_baseline_knows_anything_after_its_origin(tmp_path, monkeypatch):
    monkeypatch.setattr(neural, "CANDIDATES", (neural.Settings(steps=25),))
    runs = []
    for project in twin_projects(tmp_path, "busiest = 5" + ONE_PROCESS):
        settings = Path(project) / "crimecast.toml"  # the networks read only the weather group
        settings.write_text(settings.read_text().replace('"table"', '"table"\ngroup = "weather"'))
        days = date(2024, 3, 21), date(2024, 3, 26)
        runs.append(backtest(project, *days, horizons=[2], models=list(PAPER_BASELINES)))
    real, altered = map(made_by_origin, runs)
    assert set(real["model"]) >= set(PAPER_BASELINES)
    pd.testing.assert_frame_equal(real, altered, check_exact=True)
    real, altered = (read(each, "forecasts").groupby("model")["mean"].sum() for each in runs)
    assert (real != altered).all()


def test_a_quick_study_without_the_neural_extra_and_its_rerun(tmp_path, monkeypatch):
    monkeypatch.setattr(neural, "find_spec", lambda name: None)
    settings = "[regions]\nbusiest = 4\n[forecast]\nscored_horizons = [1]"
    project = make_project(tmp_path, incidents(days=150), settings + ONE_PROCESS)
    options = {"first_day": date(2024, 5, 9), "every": 2}
    run = study(project, "ccc", quick=True, **options)

    scores = read(run, "scores").set_index("model")
    assert set(scores.index) >= {"ccc", "ccc-count", "arima", "var", "stmtl", "tcp", "year-mean"}
    assert set(scores["periods"]) == {11}
    assert scores.loc["ccc-count", "gain"] > 0  # the town's weekends are busier
    assert any("rnn is left out" in note and "`neural`" in note for note in run.notes)
    assert any("one in every 2" in note for note in run.notes)
    ablations = read(run, "ablations")
    assert len(ablations) == 3 * 4
    assert set(ablations.query("model == 'ccc-count'")["full_rmse"]) == {
        scores["rmse"]["ccc-count"]
    }
    for _, sweep in read(run, "sensitivity").groupby("parameter"):
        assert sweep["rmse"].nunique() == 3
        assert sweep.loc[sweep["validation_rmse"].idxmin(), "selected"]
    claims = read(run, "claims").set_index("claim")["verdict"]
    assert claims["DeepST and ST-ResNet beat ARIMA, VAR and RNN"] == "cannot be tested"
    assert "Sensitivity to γ" in (run.folder / "study.html").read_text(encoding="utf-8")

    monkeypatch.setattr(rolling, "model", lambda name, real=rolling.model: no_fits(real(name)))
    rerun = study(project, "ccc", quick=True, **options)
    pd.testing.assert_frame_equal(read(rerun, "claims"), read(run, "claims"))


def no_fits(model):
    return type(model)(None, months_per_task=model.months_per_task)


def test_a_step_of_zero_is_refused(tmp_path):
    with pytest.raises(CrimecastError, match="--every takes a number of periods from 1"):
        study(str(tmp_path), "ccc", every=0)
