"""What a topic fit returns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import pdtr

from crimecast.arrays import Floats, Ints, ReadOnlyArrays
from crimecast.models.topics.diagnostics import RHAT_LIMIT, Convergence
from crimecast.models.topics.settings import Settings


@dataclass(frozen=True)
class ChainEnd(ReadOnlyArrays):
    """Enough of one chain to carry it past the last counted period. Topics are in its own order."""

    topic_word_tokens: sparse.csr_array | None  # (K + 1, word) mean counts; the last row is common
    log_activity: Floats  # (draw, topic) in the last counted period
    smoothness: Floats  # (draw, topic)
    weights: Floats  # (draw, topic, region)


@dataclass(frozen=True)
class TopicFit(ReadOnlyArrays):
    """Topics are in order of their share of the crime, largest first."""

    settings: Settings
    iterations: int  # sweeps that each chain ran, warm-up included
    convergence: Convergence
    expected_counts: Floats  # (period, region)
    expected_draws: Floats  # (draw, period, region)
    topic_words: Floats  # (topic, word); no columns for counts-only
    common_words: Floats  # (word,)
    route_shares: Floats  # (3,) of all tokens: topics, articles' own words, common words
    timelines: Floats  # (period, topic) each topic's share of the period
    timeline_low: Floats  # with timeline_high, a 95% interval
    timeline_high: Floats
    crime_shares: Floats  # (topic,)
    word_shares: Floats  # (topic,) of the tokens that took the topic route
    region_weights: Floats  # (topic, region) ω
    smoothness: Floats  # (topic,) the median of τ
    smoothness_low: Floats  # with smoothness_high, a 95% interval
    smoothness_high: Floats
    agreement: Floats  # (topic,) mean similarity to its match in other chains; NaN with one chain
    article_topics: Ints  # (article, 3) main topics, −1 where there are fewer
    article_topic_shares: Floats  # (article, 3) their shares of the article's words
    article_lengths: Ints  # (article,)
    last_counted_period: int  # −1 if no count was observed
    chain_ends: tuple[ChainEnd, ...]

    @property
    def converged(self) -> bool:
        return self.convergence.converged

    @property
    def status(self) -> str:
        """One sentence on why sampling stopped and whether to trust it."""
        figures = self.convergence
        detail = (
            f"R-hat {figures.rhat:.3f} for expected counts, where under {RHAT_LIMIT} is wanted, "
            f"and {figures.rhat_loglik:.3f} for the log likelihood"
            if np.isfinite(figures.rhat)
            else "too few draws to measure R-hat"
        )
        if self.converged:
            return f"Converged after {self.iterations:,} iterations ({detail})."
        if self.settings.iterations is None:
            return (
                f"Reached the cap of {self.iterations:,} iterations without converging ({detail})."
            )
        return f"Ran the {self.iterations:,} iterations asked for without converging ({detail})."

    def top_words(self, number: int = 10) -> Ints:
        """(topic, number) columns of the word counts, likeliest first."""
        return np.array([np.argsort(-row, kind="stable")[:number] for row in self.topic_words])

    def example_articles(self, number: int = 3) -> list[Ints]:
        """For each topic, the rows of the articles most about it."""
        # Ten more words in the denominator keep very short articles from winning by luck.
        lengths = self.article_lengths[:, None]
        strength = self.article_topic_shares * lengths / (lengths + 10)
        examples: list[Ints] = []
        for topic in range(len(self.crime_shares)):
            rows, ranks = np.nonzero(self.article_topics == topic)
            examples.append(rows[np.argsort(-strength[rows, ranks], kind="stable")[:number]])
        return examples

    def count_quantiles(self, levels: Sequence[float]) -> Ints:
        """(level, period, region) quantiles of a new count in each cell."""
        return poisson_mixture_quantiles(self.expected_draws, levels)


def poisson_mixture_quantiles(mean_draws: Floats, levels: Sequence[float]) -> Ints:
    """Quantiles of a Poisson count whose mean is one of the draws, by bisection."""
    means = mean_draws[:: max(1, len(mean_draws) // 100)].astype(float)
    largest, smallest = means.max(axis=0), means.min(axis=0)
    quantiles = []
    for level in levels:
        low = (smallest - 6 * np.sqrt(smallest)).clip(0).astype(int)
        high = (largest + 6 * np.sqrt(largest) + 10).astype(int)
        while (low < high).any():
            middle = (low + high) // 2
            is_enough = pdtr(middle, means).mean(axis=0) >= level
            low, high = np.where(is_enough, low, middle + 1), np.where(is_enough, middle, high)
        quantiles.append(high)
    return np.array(quantiles)
