"""The text half of a chain: its state, and one sweep over it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from crimecast.arrays import Floats, Ints
from crimecast.models.topics import word_kernels
from crimecast.models.topics.data import Corpus, offsets
from crimecast.models.topics.metropolis import scale_move
from crimecast.models.topics.settings import Priors


@dataclass
class Words:
    labels: Ints  # (token,) a topic, or K for the article's own words, or K + 1 for common words
    route_concentration: Floats  # (article,) λ
    label_totals: Floats  # (K + 2,)
    # The labels again, indexed by word; word_kernels describes the layout.
    word_table: Ints  # (word, 4)
    entries: Ints
    slots: Ints  # (token,)

    @property
    def topics(self) -> int:
        return len(self.label_totals) - 2


@dataclass(frozen=True)
class TextEvidence:
    """Given these, the text's likelihood for activity α is α^tables · exp(−exposure · α)."""

    tables: Floats  # (period, topic)
    exposure: Floats  # (period,)

    @classmethod
    def none(cls, periods: int, topics: int) -> "TextEvidence":
        return cls(np.zeros((periods, topics)), np.zeros(periods))


def words_from_labels(corpus: Corpus, labels: Ints, topics: int) -> Words:
    capacities = (np.minimum(np.diff(corpus.word_tokens), topics) + 3) // 4 * 4
    starts = offsets(capacities)
    word_table = np.zeros((corpus.vocabulary_size, 4), np.uint32)
    word_table[:, word_kernels.LIST_START] = starts[:-1]
    words = Words(
        labels=labels.astype(np.uint16),
        route_concentration=np.ones(len(corpus.article_rows)),
        label_totals=np.bincount(labels, minlength=topics + 2).astype(float),
        word_table=word_table,
        entries=np.zeros(starts[-1], np.uint32),
        slots=np.zeros(corpus.tokens, np.uint16),
    )
    reindex(corpus, words)
    return words


def reindex(corpus: Corpus, words: Words) -> None:
    """Tidy the word lists. This changes how fast a sweep runs, not what it samples."""
    word_kernels.index_words(
        words.labels,
        corpus.word_tokens,
        corpus.tokens_by_word,
        words.topics,
        words.word_table,
        words.entries,
        words.slots,
    )


def sweep(
    corpus: Corpus,
    words: Words,
    activity: Floats,
    priors: Priors,
    extra_routes: bool,
    random: np.random.Generator,
) -> tuple[TextEvidence, Floats]:
    """Redraw every label. Returns what they say about activity, and tokens by article and route."""
    periods, topics = activity.shape
    route_tokens = np.empty((len(corpus.article_rows), 3))
    tables = np.zeros((periods, topics + 2))
    word_kernels.sweep_words(
        corpus.article_periods,
        corpus.article_runs,
        corpus.article_tokens,
        corpus.run_words,
        corpus.run_lengths,
        words.labels,
        words.slots,
        words.word_table,
        words.entries,
        words.label_totals,
        activity,
        words.route_concentration,
        priors.word_smoothing,
        float(extra_routes),
        random.integers(2**64, dtype=np.uint64),
        route_tokens,
        tables,
    )
    concentration = activity.sum(axis=1)[corpus.article_periods]
    exposure = draw_exposure(concentration, route_tokens[:, 0], random)
    by_period = np.bincount(corpus.article_periods, exposure, periods).astype(float)
    return TextEvidence(tables[:, :topics].copy(), by_period), route_tokens


def draw_exposure(
    concentration: Floats, topic_tokens: Floats, random: np.random.Generator
) -> Floats:
    """−log Beta(Σα, n) for each article, or 0 with no topic words. In logs, as Σα can be tiny."""
    log_prior_part = (
        np.log(random.standard_gamma(concentration + 1))
        - random.standard_exponential(len(concentration)) / concentration
    )
    with np.errstate(divide="ignore"):
        return np.logaddexp(0, np.log(random.standard_gamma(topic_tokens)) - log_prior_part)


def update_route_concentration(
    words: Words, route_tokens: Floats, priors: Priors, random: np.random.Generator
) -> None:
    shape, rate = priors.route_concentration
    lengths = route_tokens.sum(axis=1)

    def log_density(value: Floats) -> Floats:
        routes = gammaln(route_tokens + value[:, None]).sum(axis=1) - 3 * gammaln(value)
        total = gammaln(3 * value) - gammaln(3 * value + lengths)
        return routes + total + shape * np.log(value) - rate * value

    words.route_concentration = scale_move(words.route_concentration, log_density, 1.2, random)


def tokens_by_topic_and_word(words: Words) -> sparse.csr_array:
    """(K + 1, word): the last row is the common route."""
    vocabulary_size = len(words.word_table)
    places = np.flatnonzero(words.entries >= word_kernels.ONE_TOKEN)
    owners = np.searchsorted(words.word_table[:, word_kernels.LIST_START], places, "right") - 1
    counts, topics = np.divmod(words.entries[places], word_kernels.ONE_TOKEN)
    in_topics = sparse.csr_array((counts, (topics, owners)), (words.topics, vocabulary_size))
    common = sparse.csr_array(words.word_table[None, :, word_kernels.COMMON_COUNT])
    return sparse.vstack([in_topics, common], format="csr", dtype=np.float32)


def tokens_by_article_and_label(corpus: Corpus, words: Words) -> sparse.csr_array:
    tally = sparse.csr_array(
        (
            np.ones(corpus.tokens, np.float32),
            words.labels.astype(int),
            corpus.article_tokens.copy(),
        ),
        (len(corpus.article_rows), words.topics + 2),
    )
    tally.sum_duplicates()
    return tally
