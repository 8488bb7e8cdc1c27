"""The start of warm-up: find the topics before the model proper has to keep them.

Gibbs sampling from random labels often stops with two themes in one topic, or with a theme in the
common route. So a chain starts as plain LDA with spare topics, hands the words that they all share
to the common route, and merges the most alike until K are left. Only the starting point changes.
"""

import numpy as np

from crimecast.arrays import Floats, Ints
from crimecast.models.topics import words as text
from crimecast.models.topics.data import Corpus
from crimecast.models.topics.settings import Priors, Settings

LONGEST = 50
MOST_SPARE_TOPICS = 20
SHARED_QUANTILE = 0.4
SMOOTHING_SHARE = 0.07


def length(settings: Settings) -> int:
    """How many sweeps formation takes: at most half of warm-up."""
    return min(LONGEST, settings.warmup // 2) if settings.uses_text else 0


def starting_activity(topics: int) -> float:
    return min(0.3, 5 / topics)


def start_words(corpus: Corpus, settings: Settings, random: np.random.Generator) -> text.Words:
    spares = min(settings.topics + 2, MOST_SPARE_TOPICS) if length(settings) else 0
    labels = random.integers(settings.topics + spares, size=corpus.tokens)
    return text.words_from_labels(corpus, labels, settings.topics + spares)


def sweep(
    corpus: Corpus, words: text.Words, settings: Settings, done: int, random: np.random.Generator
) -> text.Words:
    """One sweep with flat timelines and, in a small vocabulary, more smoothing to free words."""
    opening = length(settings) * 3 // 5
    extra_routes = settings.extra_routes and done >= opening
    if extra_routes and done == opening:
        words = _extract_common_words(corpus, words, random)
    elif done % 4 == 1:
        text.reindex(corpus, words)
    tokens_in_a_cell = corpus.tokens / (words.topics * corpus.vocabulary_size)
    priors = Priors(min(0.5, max(SMOOTHING_SHARE * tokens_in_a_cell, Priors().word_smoothing)))
    periods = corpus.article_periods[-1] + 1
    activity = np.full((periods, words.topics), starting_activity(words.topics))
    text.sweep(corpus, words, activity, priors, extra_routes, random)
    return _merge_down(corpus, words, settings.topics) if done + 1 == length(settings) else words


def _extract_common_words(
    corpus: Corpus, words: text.Words, random: np.random.Generator
) -> text.Words:
    """Relabel as common the part of each word's use that nearly every topic has."""
    chances = text.tokens_by_topic_and_word(words)[:-1].toarray()
    chances /= chances.sum(axis=1, keepdims=True).clip(1)
    shared = np.quantile(chances, SHARED_QUANTILE, axis=0)
    token_words = np.repeat(corpus.run_words, corpus.run_lengths)
    is_common = (
        random.random(corpus.tokens) * chances[words.labels, token_words] < shared[token_words]
    )
    labels = np.where(is_common, words.topics + 1, words.labels)
    return text.words_from_labels(corpus, labels, words.topics)


def _merge_down(corpus: Corpus, words: text.Words, topics: int) -> text.Words:
    groups = _ward_groups(text.tokens_by_topic_and_word(words)[:-1].toarray(), topics)
    relabelled = np.concatenate([groups, [topics, topics + 1]])
    return text.words_from_labels(corpus, relabelled[words.labels], topics)


def _ward_groups(tokens: Floats, wanted: int) -> Ints:
    """Each row's group, by Ward's method on Hellinger distances with rows weighted by size."""
    sizes = tokens.sum(axis=1, dtype=float) + 1
    roots = np.sqrt(tokens / sizes[:, None].astype(np.float32))
    overlap = (roots @ roots.T).astype(float)
    groups = np.arange(len(tokens))
    for _ in range(len(tokens) - wanted):
        lengths = np.diag(overlap)
        costs = (np.add.outer(lengths, lengths) - 2 * overlap) / np.add.outer(1 / sizes, 1 / sizes)
        is_gone = groups != np.arange(len(groups))
        costs[is_gone] = costs[:, is_gone] = np.inf
        np.fill_diagonal(costs, np.inf)
        kept, merged = np.unravel_index(costs.argmin(), costs.shape)
        share = sizes[merged] / (sizes[kept] + sizes[merged])
        overlap[kept] += share * (overlap[merged] - overlap[kept])
        overlap[:, kept] += share * (overlap[:, merged] - overlap[:, kept])
        sizes[kept] += sizes[merged]
        groups[groups == merged] = kept
    return np.unique(groups, return_inverse=True)[1]
