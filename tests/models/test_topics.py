"""Fitting, as callers meet it."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from crimecast.errors import CrimecastError, ShortHistoryError
from crimecast.models import topics
from crimecast.models.topics import data as limits
from crimecast.models.topics.result import poisson_mixture_quantiles
from tests.planted_topics import hide_months, interpolate, planted_city, recovery

CITY = planted_city(1, periods=48, topics=4, articles_per_period=40, article_length=40)
TOWN = planted_city(2, periods=12, regions=3, topics=2, words=40, articles_per_period=4)


def fit_town(settings, **options):
    return topics.fit(TOWN.word_counts, TOWN.article_periods, TOWN.counts, settings, **options)


def assert_same(one, other):
    for name in ("expected_counts", "expected_draws", "topic_words", "timelines", "smoothness"):
        assert np.array_equal(getattr(one, name), getattr(other, name)), name
    assert one.iterations == other.iterations


@pytest.fixture(scope="module")
def late_counts():
    return np.vstack(
        [hide_months(CITY.counts[:42])[0], CITY.counts[42:45], np.full((3, 12), np.nan)]
    )


@pytest.fixture(scope="module")
def city_fit(late_counts):
    """Fitted before the last three periods had any news, to articles in no order."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(CITY.article_periods < 45))
    settings = topics.Settings(4, iterations=300, chains=2)
    return topics.fit(
        CITY.word_counts[rows], CITY.article_periods[rows], late_counts, settings
    ), rows


def test_recovers_planted_topics_timelines_and_common_words(city_fit):
    fit, _ = city_fit
    partners, cosines = recovery(CITY, fit.topic_words)
    assert cosines.min() > 0.95
    assert fit.agreement.min() > 0.95
    assert np.corrcoef(fit.common_words, CITY.common_words)[0, 1] > 0.95
    assert np.abs(fit.timelines[:45, partners] - CITY.timelines[:45]).mean() < 0.03
    assert ((fit.timeline_low <= fit.timelines) & (fit.timelines <= fit.timeline_high)).all()
    assert (np.diff(fit.crime_shares) <= 0).all()
    for shares in (fit.crime_shares, fit.word_shares, fit.route_shares, fit.topic_words.T):
        assert shares.sum(axis=0) == pytest.approx(1)


def test_text_recovers_hidden_months(city_fit, late_counts):
    hidden = np.flatnonzero(hide_months(CITY.counts[:42])[1])
    # Against the true rates: in a city this small, Poisson noise is most of any error in counts.
    error = np.abs(city_fit[0].expected_counts - CITY.expected_counts)[hidden].mean()
    assert error < 0.6 * np.abs(interpolate(late_counts) - CITY.expected_counts)[hidden].mean()


def test_example_articles_are_the_callers_rows(city_fit):
    fit, rows = city_fit
    for topic, examples in enumerate(fit.example_articles(3)):
        likelihoods = CITY.word_counts[rows[examples]] @ np.log(fit.topic_words.T)
        assert likelihoods.argmax(axis=1).tolist() == [topic] * 3
    assert (fit.top_words(5)[:, 0] == fit.topic_words.argmax(axis=1)).all()


def test_nowcast_reads_new_articles_with_a_stored_fit(city_fit, tmp_path):
    topics.save_fit(city_fit[0], tmp_path / "fit.npz")
    stored = topics.load_fit(tmp_path / "fit.npz")
    assert_same(stored, city_fit[0])
    nowcast = topics.nowcast(stored, CITY.word_counts, CITY.article_periods, 49)
    assert nowcast.periods.tolist() == [45, 46, 47, 48]
    assert nowcast.articles.tolist() == [40, 40, 40, 0]
    truth = CITY.counts[45:]
    without_news = np.abs(stored.expected_counts[45:] - truth).mean()
    assert np.abs(nowcast.mean[:3] - truth).mean() < 0.8 * without_news
    low, high = nowcast.quantiles[[0, -1], :3]
    assert ((low <= truth) & (truth <= high)).mean() > 0.85
    with pytest.raises(CrimecastError, match="vocabulary"):
        topics.nowcast(stored, CITY.word_counts[:, :10], CITY.article_periods, 49)


def test_topic_activity_follows_the_news_and_ignores_the_future():
    activity = topics.topic_activity(CITY.word_counts, CITY.article_periods, 50, 20, topics=4)
    likeness = np.corrcoef(activity[20:48].T, CITY.timelines[20:].T)[:4, 4:]
    assert likeness.max(axis=0).min() > 0.85
    assert np.isnan(activity[48:]).all()

    rewritten = np.pad(CITY.word_counts.toarray(), [(0, 0), (0, 5)])
    later = CITY.article_periods > 30
    rewritten[later] = np.random.default_rng(0).poisson(0.2, rewritten[later].shape)
    again = topics.topic_activity(rewritten, CITY.article_periods, 50, 20, topics=4)
    assert np.array_equal(again[:31], activity[:31])
    with pytest.raises(ShortHistoryError):
        topics.topic_activity(CITY.word_counts, CITY.article_periods, 50, 0)


def test_two_step_topics_never_see_the_counts():
    settings = topics.Settings(2, iterations=80, chains=1, model="two-step")
    fit = fit_town(settings)
    other = topics.fit(TOWN.word_counts, TOWN.article_periods, TOWN.counts[::-1] * 3, settings)
    assert np.sort(fit.timelines) == pytest.approx(np.sort(other.timelines))
    assert fit.expected_counts == pytest.approx(fit.timelines @ fit.region_weights, rel=0.01)
    assert fit.expected_counts.sum(axis=0) == pytest.approx(TOWN.counts.sum(axis=0), rel=0.05)


def test_extra_routes_can_be_turned_off():
    fit = fit_town(topics.Settings(2, iterations=40, chains=1, extra_routes=False))
    assert fit.route_shares.tolist() == [1, 0, 0]


@pytest.mark.parametrize("model", topics.MODELS)
def test_seed_alone_decides_the_result(model, tmp_path):
    settings = topics.Settings(2, iterations=60, chains=2, model=model)
    data = topics.prepare(TOWN.word_counts, TOWN.article_periods, TOWN.counts, settings)
    chains = []
    for index, rounds in enumerate([(7, 30, 23), (1, 14, 1, 44)]):
        for sweeps in rounds:
            chain = topics.resume_chain(data, settings, index, tmp_path / f"{index}.npz")
            topics.advance(data, chain, 2)  # an attempt that was thrown away
            chain = topics.advance(data, pickle.loads(pickle.dumps(chain)), sweeps)
            topics.save_chain(chain, tmp_path / f"{index}.npz")
        chains.append(chain)
    assert topics.sweeps_wanted(chains) == 0
    unbroken = fit_town(settings)
    assert_same(topics.combine(data, chains[::-1]), unbroken)
    assert not np.allclose(fit_town(replace(settings, seed=1)).timelines, unbroken.timelines)


def test_a_killed_fit_resumes_where_it_stopped(tmp_path):
    settings, reached = topics.Settings(2, iterations=270, chains=1), []

    def die(done, total):
        if done == 260:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit_town(settings, progress=die, checkpoints=tmp_path)
    resumed = fit_town(
        settings, progress=lambda done, _: reached.append(done), checkpoints=tmp_path
    )
    assert reached == list(range(251, 271))
    assert_same(resumed, fit_town(settings))

    path = tmp_path / "chain-0.npz"
    data = topics.prepare(TOWN.word_counts, TOWN.article_periods, TOWN.counts, settings)
    revised = topics.prepare(TOWN.word_counts, TOWN.article_periods, TOWN.counts + 1, settings)
    assert topics.resume_chain(data, settings, 0, path).sweeps == 270
    assert topics.resume_chain(revised, settings, 0, path).sweeps == 0
    assert topics.resume_chain(data, replace(settings, seed=1), 0, path).sweeps == 0
    path.write_bytes(path.read_bytes()[:500])
    assert topics.resume_chain(data, settings, 0, path).sweeps == 0


def test_says_whether_it_converged_or_hit_the_cap():
    settings = topics.Settings(2, chains=2, model="counts-only")
    fit = topics.fit(None, None, TOWN.counts, settings)
    assert fit.converged and fit.iterations < settings.max_iterations
    assert fit.status.startswith("Converged")
    capped = topics.fit(None, None, TOWN.counts, replace(settings, max_iterations=20))
    assert not capped.converged and capped.iterations == 20
    assert "cap of 20" in capped.status


@given(
    seed=st.integers(0, 1000),
    shape=st.tuples(st.integers(1, 5), st.integers(1, 3), st.integers(1, 6)),
    rate=st.sampled_from([0, 0.3, 1e6]),
    model=st.sampled_from(topics.MODELS),
    iterations=st.sampled_from([1, 2, 5, 20]),
)
def test_awkward_input_gives_finite_results(seed, shape, rate, model, iterations):
    """Missing counts, empty articles and periods, unused words, more topics than words."""
    random, (periods, regions, count) = np.random.default_rng(seed), shape
    counts = random.poisson(rate, (periods, regions)).astype(float)
    counts.ravel()[1:][random.random(counts.size - 1) < 0.4] = np.nan
    word_counts = random.poisson(0.3, (5, 4))
    word_counts[2, 1] += 1
    settings = topics.Settings(count, iterations, chains=2, model=model)
    fit = topics.fit(word_counts, random.integers(periods, size=5), counts, settings)
    assert fit.iterations == iterations
    assert np.isfinite(fit.expected_counts).all() and (fit.expected_counts > 0).all()
    assert fit.timelines.sum(axis=1) == pytest.approx(1)
    if model != "counts-only":
        assert (fit.article_topics[word_counts.sum(axis=1) == 0] == -1).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"counts": -TOWN.counts}, "whole numbers from 0"),
        ({"counts": TOWN.counts + 0.5}, "whole numbers from 0"),
        ({"counts": TOWN.counts * np.nan}, "Every count is missing"),
        ({"counts": TOWN.counts[:, 0]}, "periods by regions"),
        ({"counts": np.broadcast_to(0.0, (10**5, 10**5))}, "larger regions"),
        ({"counts": TOWN.counts[:5]}, "rows of NaN"),
        ({"article_periods": TOWN.article_periods[1:]}, "one period for each"),
        ({"word_counts": TOWN.word_counts / 7}, "not weights"),
        ({"word_counts": TOWN.word_counts * 0}, "counts-only"),
        ({"word_counts": None}, "counts-only"),
        ({"word_counts": TOWN.word_counts * limits.MAX_TOKENS}, "fewer articles"),
        ({"word_counts": sparse.eye_array(48, 10**9)}, "rarest words"),
    ],
)
def test_refuses_bad_input_with_the_fix(change, message):
    arguments = {name: getattr(TOWN, name) for name in ("word_counts", "article_periods", "counts")}
    with pytest.raises(CrimecastError, match=message):
        topics.fit(**arguments | change)


@pytest.mark.parametrize(
    "choice", [{"topics": 0}, {"topics": 1001}, {"chains": 1.5}, {"model": "lda"}]
)
def test_refuses_bad_settings(choice):
    with pytest.raises(CrimecastError):
        topics.Settings(**choice)


def test_matches_topics_across_vocabularies():
    earlier = np.array([[0.6, 0.4, 0, 0], [0, 0, 0.7, 0.3]])
    now = np.array([[0.3, 0.6, 0, 0.1], [0, 0, 0.01, 0.99], [0, 0, 0.9, 0.1]])
    old_words, new_words = ["knife", "stab", "fraud", "bank"], ["bank", "fraud", "knife", "drone"]
    assert topics.match_topics(now, new_words, earlier, old_words).tolist() == [1, -1, 0]
    assert topics.match_topics(now, new_words, np.zeros((0, 0)), []).tolist() == [-1, -1, -1]


def test_count_quantiles_match_scipy():
    means, levels = np.array([1e-3, 0.7, 40, 9000]), [0.025, 0.5, 0.975]
    expected = stats.poisson.ppf(np.array(levels)[:, None], means)
    assert (poisson_mixture_quantiles(np.tile(means, (5, 1)), levels) == expected).all()
