"""Read new articles with topics that stay fixed: nowcasts, and topic activity as a feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from crimecast.arrays import Floats, Ints, ReadOnlyArrays, kernel
from crimecast.errors import CrimecastError, ShortHistoryError
from crimecast.models.topics.data import checked_text, offsets, prepare
from crimecast.models.topics.fitting import run_chains
from crimecast.models.topics.result import ChainEnd, TopicFit, poisson_mixture_quantiles
from crimecast.models.topics.settings import Priors, Settings
from crimecast.models.topics.words import draw_exposure

SETTLING_SWEEPS = 10
NOWCAST_DRAWS = 200  # over all chains
SWEEPS_PER_DRAW = 2
ACTIVITY_ITERATIONS = 200
ACTIVITY_SWEEPS = 10
SMALLEST_ACTIVITY = 1e-100


@dataclass(frozen=True)
class Nowcast(ReadOnlyArrays):
    periods: Ints  # (period,) every one after the last that had counts
    articles: Ints  # (period,) how many were read; with none the estimate only carries the past on
    mean: Floats  # (period, region)
    quantiles: Ints  # (level, period, region) of the count


def nowcast(
    fit: TopicFit,
    word_counts: Any,
    article_periods: Any,
    periods: int,
    levels: Sequence[float] = (0.025, 0.1, 0.5, 0.9, 0.975),
    seed: int = 0,
) -> Nowcast:
    """Estimate the periods after the fit's last count, up to `periods` − 1, without refitting.

    The word counts have the fit's columns. Each period uses its own and earlier articles only.
    """
    if not fit.settings.uses_text:
        raise CrimecastError("A counts-only fit cannot read articles. Fit the joint model first.")
    matrix, article_periods = checked_text(word_counts, article_periods, periods)
    if matrix.shape[1] != fit.topic_words.shape[1]:
        raise CrimecastError(
            f"The articles have {matrix.shape[1]:,} word columns and the fit has "
            f"{fit.topic_words.shape[1]:,}. Count their words in the fit's own vocabulary."
        )
    open_periods = np.arange(fit.last_counted_period + 1, periods)
    texts = [matrix[article_periods == period] for period in open_periods]
    random = np.random.default_rng(seed)
    draws = max(1, NOWCAST_DRAWS // len(fit.chain_ends))
    means = np.concatenate(
        [_carry_on(end, texts, fit.settings.extra_routes, draws, random) for end in fit.chain_ends]
    )
    articles = np.array([np.count_nonzero(np.diff(text.indptr)) for text in texts], int)
    quantiles = poisson_mixture_quantiles(means, levels)
    return Nowcast(open_periods, articles, means.mean(axis=0), quantiles)


def topic_activity(
    word_counts: Any,
    article_periods: Any,
    periods: int,
    fitted_before: int,
    topics: int = 10,
    seed: int = 0,
) -> Floats:
    """(period, topic) shares of each period's words, NaN where it has no text.

    The topics and their vocabulary come from periods before `fitted_before`, and no count is used.
    From there on, a period's row depends on no other period's text, so a forecast may use it.
    """
    matrix, article_periods = checked_text(word_counts, article_periods, periods)
    is_earlier = article_periods < fitted_before
    matrix = matrix[:, np.flatnonzero((matrix[is_earlier] > 0).sum(axis=0) >= 2)]
    if matrix.shape[1] == 0:
        raise ShortHistoryError(
            "There is too little text before the forecast origin to learn topics from. "
            "Load earlier articles, or leave out the topic features."
        )
    # The prior on timelines knows nothing here, so all earlier articles share one period.
    settings = Settings(topics, ACTIVITY_ITERATIONS, chains=1, seed=seed)
    data = prepare(matrix[is_earlier], np.zeros(is_earlier.sum()), [[np.nan]], settings)
    record = run_chains(data, settings)[0].record
    assert record.topic_word_total is not None
    word_chances = _word_chances(record.topic_word_total / record.word_snapshots)
    prior = np.exp(record.log_activity.stacked()[:, 0].astype(float)).mean(axis=0)

    activity = np.full((periods, topics), np.nan)
    for period in np.unique(article_periods[np.diff(matrix.indptr) > 0]):
        random = np.random.default_rng([seed, period])
        reader = _Reader(matrix[article_periods == period], word_chances, extra_routes=True)
        tokens = prior.copy()
        for sweep in range(SETTLING_SWEEPS + ACTIVITY_SWEEPS):
            reader.sweep(prior, random)
            if sweep >= SETTLING_SWEEPS:
                tokens += np.bincount(reader.labels, minlength=topics)[:topics]
        activity[period] = tokens / tokens.sum()
    return activity


def _carry_on(
    end: ChainEnd,
    texts: list[sparse.csr_array],
    extra_routes: bool,
    draws: int,
    random: np.random.Generator,
) -> Floats:
    """(draw, period, region) expected counts: stored draws, filtered forward through the text.

    Given the last period and the text's tables and exposure, a period's activity is Gamma.
    """
    assert end.topic_word_tokens is not None
    word_chances = _word_chances(end.topic_word_tokens)
    chosen = np.linspace(0, len(end.weights) - 1, draws).round().astype(int)
    activity = np.exp(end.log_activity[chosen].astype(float)).clip(SMALLEST_ACTIVITY)
    means = np.empty((draws, len(texts), end.weights.shape[2]))
    for period, text in enumerate(texts):
        reader = _Reader(text, word_chances, extra_routes)
        current = activity[0]
        for draw, stored in enumerate(chosen):
            smoothness = end.smoothness[stored].astype(float)
            for _ in range(SWEEPS_PER_DRAW if draw else SETTLING_SWEEPS):
                tables, exposure = reader.sweep(current, random)
                rate = smoothness / activity[draw] + exposure
                current = random.gamma(smoothness + tables, 1 / rate).clip(SMALLEST_ACTIVITY)
            activity[draw] = current
            means[draw, period] = current @ end.weights[stored] / current.sum()
    return means


def _word_chances(topic_word_tokens: sparse.csr_array) -> Floats:
    """(word, K + 1): the last column is the common route."""
    smoothed = topic_word_tokens.T.toarray(order="C") + Priors().word_smoothing
    return (smoothed / smoothed.sum(axis=0, dtype=float)).astype(np.float32)


class _Reader:
    """The labels of one period's tokens, sampled under fixed word distributions."""

    def __init__(self, matrix: sparse.csr_array, word_chances: Floats, extra_routes: bool) -> None:
        self._word_chances, self._extra_routes = word_chances, extra_routes
        self._article_runs = matrix.indptr.astype(np.int64)
        self._run_words, self._run_tokens = matrix.indices.astype(np.int64), offsets(matrix.data)
        self.labels = np.full(self._run_tokens[-1], word_chances.shape[1] + 1)  # none yet

    def sweep(self, activity: Floats, random: np.random.Generator) -> tuple[Floats, float]:
        """Redraw the labels; returns the period's tables and exposure."""
        shape, rate = Priors().route_concentration
        tables, topic_tokens = _read_articles(
            self._article_runs,
            self._run_words,
            self._run_tokens,
            self.labels,
            self._word_chances,
            activity,
            shape / rate,
            Priors().word_smoothing,
            float(self._extra_routes),
            random.random((2, len(self.labels))),
        )
        concentration = np.full(len(topic_tokens), activity.sum())
        return tables, float(draw_exposure(concentration, topic_tokens, random).sum())


@kernel(error_model="numpy", fastmath={"reassoc", "contract"})
def _read_articles(
    article_runs: Ints,
    run_words: Ints,
    run_tokens: Ints,
    labels: Ints,
    word_chances: Floats,
    activity: Floats,
    concentration: float,
    smoothing: float,
    extra_routes: float,
    uniforms: Floats,
) -> tuple[Floats, Floats]:
    topics = len(activity)
    own, common, unlabelled = topics, topics + 1, topics + 2
    all_smoothing, activity_total = smoothing * len(word_chances), 0.0
    for topic in range(topics):
        activity_total += activity[topic]
    tables, topic_tokens = np.zeros(topics), np.zeros(len(article_runs) - 1)
    in_article = np.zeros(topics + 3)
    for article in range(len(topic_tokens)):
        first_run, end_run = article_runs[article], article_runs[article + 1]
        first_token, end_token = run_tokens[first_run], run_tokens[end_run]
        for token in range(first_token, end_token):
            in_article[labels[token]] += 1
        for run in range(first_run, end_run):
            word, own_repeats = run_words[run], 0
            for token in range(run_tokens[run], run_tokens[run + 1]):
                own_repeats += labels[token] == own
            for token in range(run_tokens[run], run_tokens[run + 1]):
                in_article[labels[token]] -= 1
                own_repeats -= labels[token] == own
                elsewhere = in_article[own] + in_article[common] + in_article[unlabelled]
                in_topics = end_token - first_token - 1 - elsewhere
                # The other routes' masses, on the scale of the topics'.
                scale = extra_routes * (in_topics + activity_total) / (in_topics + concentration)
                own_mass = scale * (in_article[own] + concentration) * (own_repeats + smoothing)
                own_mass /= in_article[own] + all_smoothing
                common_mass = scale * (in_article[common] + concentration) * word_chances[word, -1]
                total = own_mass + common_mass
                for topic in range(topics):
                    total += (in_article[topic] + activity[topic]) * word_chances[word, topic]
                target = uniforms[0, token] * total - own_mass - common_mass
                label = own if target < -common_mass else common
                if target >= 0:
                    for label in range(topics):
                        target -= (in_article[label] + activity[label]) * word_chances[word, label]
                        if target < 0:
                            break
                labels[token] = label
                in_article[label] += 1
                own_repeats += label == own
        for token in range(first_token, end_token):
            label = labels[token]
            in_article[label] -= 1
            if label < topics:
                topic_tokens[article] += 1
                seats = activity[label] + in_article[label]
                tables[label] += uniforms[1, token] * seats < activity[label]
    return tables, topic_tokens
