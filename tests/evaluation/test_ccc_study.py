from datetime import date

import numpy as np
import pytest
from scipy.spatial.distance import cosine

from crimecast.errors import CrimecastError
from crimecast.evaluation import measures
from crimecast.evaluation.ccc_study import plan
from crimecast.evaluation.ccc_study.comparison import Comparison
from crimecast.evaluation.ccc_study.paired import FAILS, HOLDS, UNTESTED, Gain, gain, judge, losses
from crimecast.evaluation.ccc_study.preliminary import cosines, explore
from crimecast.evaluation.rolling import Choice, Predictions
from crimecast.periods import Calendar
from crimecast.tensors.panel import Panel, Regions
from crimecast.warehouse.span import Span

LINE = Regions(tuple("abcdefghijkl"), np.column_stack([np.arange(12.0), np.zeros(12)]))


def city(rate, regions=LINE):
    counts = np.random.default_rng(0).poisson(rate, (12, 730, 2)).astype(float)
    return Panel(Calendar(), date(2021, 1, 1), regions, ("robbery", "theft"), counts)


def verdicts(claims):
    return {(each.claim, each.horizon): each.verdict for each in claims}


def test_period_losses_add_up_to_the_scores_despite_gaps():
    random = np.random.default_rng(0)
    observed, mean = random.poisson(2, (40, 6, 2)).astype(float), random.uniform(1, 3, (40, 6, 2))
    observed[:15, 0] = observed[:, 1, 0] = np.nan
    scores = losses(observed, mean).scores()
    assert scores["rmse"] == pytest.approx(measures.rmse(observed, mean))
    assert scores["mae"] == pytest.approx(np.nanmean(abs(observed - mean)))


def test_the_interval_matches_resampling_equation_27_itself():
    random = np.random.default_rng(0)
    rate = random.gamma(2, 1, (1, 30, 2)) * random.gamma(20, 0.05, (150, 1, 1))
    observed, flat = random.poisson(rate).astype(float), rate.mean(axis=0) + 0 * rate
    ours = gain(losses(observed, rate).rmse, losses(observed, flat).rmse, block=1)
    resampled = [
        1 - measures.rmse(observed[at], rate[at]) / measures.rmse(observed[at], flat[at])
        for at in random.integers(150, size=(1000, 150))
    ]
    assert [ours.low, ours.high] == pytest.approx(np.quantile(resampled, [0.025, 0.975]), abs=0.003)


CLEAR, UNCLEAR, REVERSED = Gain(0.1, 0.05, 0.2), Gain(0.1, -0.3, 0.2), Gain(-0.1, -0.2, -0.05)


@pytest.mark.parametrize(
    ("gains", "verdict", "weakest"),
    [
        ([CLEAR, CLEAR], HOLDS, 0),
        ([CLEAR, UNCLEAR], FAILS, 1),
        ([UNCLEAR, REVERSED], FAILS, 1),
        ([Gain(1e-8, 1e-9, 1e-7)], FAILS, 0),
        ([CLEAR, Gain()], UNTESTED, 0),
        ([Gain(0.5)], UNTESTED, 0),
    ],
)
def test_a_claim_is_as_good_as_its_weakest_comparison(gains, verdict, weakest):
    claim = judge("comparison", "It is better", 1, dict(enumerate(gains)))
    assert (claim.verdict, claim.weakest) == (verdict, weakest)


def test_the_comparison_finds_a_planted_order():
    panel, targets, random = city(5), np.arange(600, 700), np.random.default_rng(1)

    def made(name, horizon, error):
        mean = 5 + error * random.uniform(-1, 1, (100, 12, 2))
        return Choice(name, (horizon,), None), [Predictions(name, horizon, targets, mean, 0 * mean)]

    errors = {"ccc": (0, 1.5), "tcp": (3, 4), "stmtl": (2, 3)}
    forecasts = [
        made(name, *two) for name in errors for two in zip((1, 7), errors[name], strict=True)
    ]
    found = verdicts(Comparison(panel, forecasts, block=7).claims())
    assert found["CCC beats TCP", 1] == found["CCC beats TCP", 7] == HOLDS
    assert found["TCP beats stMTL", 1] == FAILS
    assert found["CCC beats all seven baselines", 1] == UNTESTED


def test_cosines_match_scipy_on_the_cells_that_both_types_have():
    counts = np.array(city(3).counts)
    counts[:, :50, 0] = np.nan
    expected = 1 - cosine(counts[:, 50:, 0].ravel(), counts[:, 50:, 1].ravel())
    assert cosines(counts) == pytest.approx(np.array([[1, expected], [expected, 1]]))


def test_the_preliminary_study_finds_planted_structure_and_none_in_noise():
    season = 1 - 0.6 * np.cos(2 * np.pi * (np.arange(730) - 75) / 365)
    panel = city(np.linspace(3, 30, 12)[:, None, None] * season[:, None])
    planted = explore(panel)
    assert {each.verdict for each in planted.claims} == {HOLDS}
    assert {each.verdict for each in explore(city(10)).claims} == {FAILS}
    theft = panel.counts[..., 1]
    gaps = planted.tables["time_gaps"].set_index(["crime_type", "gap"])["difference"]
    assert gaps["theft", 5] == pytest.approx(abs(theft[:, 5:] - theft[:, :-5]).mean())
    nearest = planted.tables["distances"].query("crime_type == 'theft'").iloc[0]
    assert nearest["distance_km"] == 1
    assert nearest["difference"] == pytest.approx(abs(np.diff(theft, axis=0)).mean())
    seasons = planted.tables["seasons"].set_index(["crime_type", "day_of_year"])["crimes_per_day"]
    assert seasons["theft", 1] == pytest.approx(theft[:, [0, 365]].sum() / 2)


def test_distance_cannot_be_tested_without_coordinates():
    found = explore(city(10, Regions(LINE.names)))
    assert found.tables["distances"].empty
    assert [each.verdict for each in found.claims if "regions than" in each.claim] == [UNTESTED]


def test_the_default_range_is_the_last_year_and_sweeps_visit_every_weekday():
    last = date(2022, 12, 31)
    span = Span(Calendar(), date(2021, 1, 1), last, last, "grid", 2.0, "")
    assert plan.tested_range(span, None, None, 7, quick=False) == (date(2022, 1, 1), last)
    compared, swept = plan.samples(city(1), (date(2022, 9, 11), last), 1, None, quick=False)
    assert len(compared.targets) == 112
    assert len(set(swept.targets % 7)) == 7
    with pytest.raises(CrimecastError, match="No settled period"):
        plan.tested_range(span, date(2024, 1, 1), None, 7, quick=False)
