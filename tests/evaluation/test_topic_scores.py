import numpy as np
import pytest
from scipy import stats

from benchmarks.topics_data import paper_counts
from crimecast.evaluation import topic_scores as scores
from crimecast.models import topics
from tests.planted_topics import planted_city


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore:For one or more samples")
def test_scores_match_arviz_and_scipy():
    import arviz

    counts = planted_city(0, periods=20, regions=5, articles_per_period=1).counts
    counts[3] = np.nan
    mask = scores.heldout_mask(counts, 0)
    hidden = scores.hide(counts, mask)
    fit = topics.fit(None, None, hidden, topics.Settings(4, 200, chains=1, model="counts-only"))
    score = scores.score_fit(fit, counts, mask)

    log_chances = stats.poisson.logpmf(counts, fit.expected_draws.astype(float))
    training = log_chances[:, ~np.isnan(hidden)]
    referee = arviz.waic(arviz.from_dict(log_likelihood={"y": training[None]}), scale="log")
    assert score.waic == pytest.approx(referee.elpd_waic)
    assert score.waic_unreliable_share == (training.var(axis=0) > 0.4).mean()
    assert score.heldout_loglik == pytest.approx(
        np.log(np.exp(log_chances[:, mask]).mean(0)).mean()
    )
    assert score.mae == pytest.approx(np.abs(fit.expected_counts - counts)[mask].mean())


def test_masks_hide_a_fifth_of_the_observed_cells():
    counts = np.ones((30, 10))
    counts[:10] = np.nan
    masks = [scores.heldout_mask(counts, index) for index in (0, 0, 1)]
    assert masks[0].sum() == 40 and not masks[0][:10].any()
    assert (masks[0] == masks[1]).all() and (masks[0] != masks[2]).any()


@pytest.mark.parametrize("predict", scores.BASELINES.values())
def test_baselines_fill_in_a_product_table(predict):
    truth = np.outer(np.linspace(100, 200, 20), [1, 5, 20, 0])
    hidden = scores.hide(truth, scores.heldout_mask(truth, 0))
    assert predict(hidden) == pytest.approx(truth, rel=0.02, abs=0.5)
    hidden[4] = hidden[:, 1] = np.nan
    assert (predict(hidden) > 0).all()


def test_baselines_reach_their_known_errors_on_the_papers_counts(shared_data):
    counts = paper_counts(shared_data)
    assert counts.sum() == 2_122_679
    masks = [scores.heldout_mask(counts, index) for index in range(5)]
    for name, known in (("month-by-region", 35.2), ("drift", 25.3)):
        predictions = [scores.BASELINES[name](scores.hide(counts, mask)) for mask in masks]
        errors = map(scores.score_prediction, predictions, [counts] * 5, masks)
        assert np.mean([score.mae for score in errors]) == pytest.approx(known, rel=0.03)
