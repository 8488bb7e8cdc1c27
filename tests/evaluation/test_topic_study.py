from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from crimecast.evaluation.topic_coherence import coherence
from crimecast.evaluation.topic_study import enough_topics, mask_interval, model_gains, size_gains
from crimecast.report.topic_study.claims import PAPER_HIGHEST, PAPER_LOWEST, claims

MASK_EFFECTS = np.array([0.0, 3, -2, 5, 1])  # far larger than any gain, so pairing is needed


def scores_of(levels, masks=5):
    """From {(model, topics): held-out log likelihood}."""
    random, frames = np.random.default_rng(0), []
    for (model, size), level in levels.items():
        loglik = (level + MASK_EFFECTS + random.normal(0, 0.01, 5))[:masks]
        figures = {"heldout_loglik": loglik, "waic": loglik, "mae": -loglik, "coherence": np.nan}
        frames.append(
            pd.DataFrame({"model": model, "topics": size, "mask": range(masks)} | figures)
        )
    return pd.concat(frames).astype({"topics": "Int64"})


def verdicts(scores, regions=PAPER_HIGHEST + PAPER_LOWEST, unusual=0):
    size = enough_topics(scores, "joint")
    dynamics = np.where(np.arange(size) < unusual, "burstier", "typical")
    tables = {
        "size_gains": size_gains(scores, "joint"),
        "model_gains": model_gains(scores, "joint", size),
        "topics": pd.DataFrame(
            {"smoothness_low": 4, "smoothness": 5, "smoothness_high": 6, "dynamics": dynamics}
        ),
        "region_ranks": pd.DataFrame({"region": regions}),
    }
    return claims(tables)["verdict"].tolist()


def test_the_interval_is_the_corrected_resampled_t():
    # t(4) is 2.776, the variance is 2.5, and the correction is 1/5 + 20/80.
    margin = 2.776 * np.sqrt(2.5 * 0.45)
    found = mask_interval(pd.Series([1.0, 2, 3, 4, 5]))
    assert found == pytest.approx((3, 3 - margin, 3 + margin), abs=1e-3)


def test_a_lower_error_is_a_gain():
    scores = scores_of({("joint", 10): -5, ("drift", None): -5.5})
    gains = model_gains(scores, "joint", 10).set_index("measure")
    assert 0.45 < gains.loc["mae", "low"] < 0.5 < gains.loc["mae", "high"] < 0.55


def test_results_like_the_papers_bear_out_its_claims():
    sizes = {("joint", 100): -6, ("joint", 300): -5, ("joint", 400): -4.999}
    rivals = {("counts-only", 300): -5, ("two-step", 300): -9, ("joint without routes", 300): -6}
    found = verdicts(scores_of(sizes | rivals), unusual=60)
    assert found[:5] + found[6:7] + found[8:10] == ["holds"] * 8


def test_opposite_results_refute_them():
    sizes = {("joint", 100): -6, ("joint", 300): -6, ("joint", 400): -5}
    rivals = {("counts-only", 400): -4, ("two-step", 400): -5, ("joint without routes", 400): -4}
    scores = scores_of(sizes | rivals | {("drift", None): -4})
    found = verdicts(scores, PAPER_LOWEST + PAPER_HIGHEST, unusual=20)
    assert found[:1] + found[2:5] + found[6:7] + found[8:] == ["does not hold"] * 8


def test_the_fewest_topics_are_kept_when_more_add_nothing():
    scores = scores_of({("joint", 300): -5, ("joint", 100): -5.001})
    assert enough_topics(scores, "joint") == 100
    assert verdicts(scores)[1] == "does not hold"


def test_one_mask_or_another_city_decides_nothing():
    levels = {("joint", 100): -6, ("joint", 300): -6, ("joint", 400): -5, ("two-step", 400): -9}
    found = verdicts(scores_of(levels, masks=1), regions=["North", "South"])
    assert set(found[:6] + found[7:]) == {"cannot be tested"}


@pytest.mark.parametrize(("top", "expected"), [([0, 1], 1), ([0, 2], -1), ([0, 3], 0)])
def test_coherence_of_words_always_never_and_by_chance_together(top, expected):
    articles = np.tile([[2, 1, 0, 1], [1, 3, 0, 0], [0, 0, 1, 1], [0, 0, 1, 0]], (100, 1))
    fit = SimpleNamespace(top_words=lambda _: np.array([top]), word_shares=np.ones(1))
    assert coherence(fit, sparse.csr_array(articles)) == pytest.approx(expected, abs=0.01)
