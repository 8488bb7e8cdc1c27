from datetime import date

import numpy as np
import pytest

from crimecast.evaluation.rolling import Predictions
from crimecast.evaluation.scores import score, verdict
from crimecast.periods import Calendar
from crimecast.tensors.panel import Panel, Regions


def scored(days, ours, recent):
    """Counts average 5. The reference baseline says 9, so every other forecast has skill."""
    counts = np.random.default_rng(0).poisson(5.0, (4, days, 2)).astype(float)
    panel = Panel(Calendar(), date(2024, 1, 1), Regions(tuple("abcd")), ("x", "y"), counts)
    flat = np.ones((days, 4, 2))
    means = {"ours": ours, "recent-mean": recent, "year-mean": 9.0}
    made = [
        Predictions(name, 1, np.arange(days), flat * mean, flat * 0) for name, mean in means.items()
    ]
    return score(panel, made, hot_spot_share=0.25)


@pytest.mark.parametrize(
    ("days", "ours", "recent", "ending"),
    [
        (56, 5.0, 7.0, "best simple baseline, recent-mean."),
        (56, 5.0, 5.15, "within chance."),
        (10, 5.0, 7.0, "too few periods to rule out chance."),
        (56, 7.0, 5.0, "recent-mean did at least as well as ours."),
    ],
)
def test_the_verdict_is_against_the_best_baseline(days, ours, recent, ending):
    assert verdict(scored(days, ours, recent).overall, "ours").endswith(ending)


def test_the_breakdowns_agree_with_the_whole():
    scores = scored(56, 5.0, 7.0)
    whole = scores.overall.set_index("model")
    for part in (scores.by_type, scores.by_region):
        means = part.groupby("model")[["rmse", "deviance", "rps"]].mean()
        assert means.to_numpy() == pytest.approx(whole.loc[means.index, means.columns].to_numpy())
    assert scores.calibration.groupby("model")["share"].sum().tolist() == pytest.approx([1] * 3)
