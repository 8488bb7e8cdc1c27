"""Which topic of one fit is which topic of another."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from crimecast.arrays import Floats, Ints
from crimecast.errors import CrimecastError

SAME_TOPIC = 0.5  # the least similarity at which two topics count as one


def cosines(rows: Floats, other_rows: Floats) -> Floats:
    lengths = np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(other_rows, axis=1))
    return (rows @ other_rows.T / lengths.clip(1e-30)).clip(0, 1)


def pair_up(similarity: Floats) -> tuple[Ints, Floats]:
    """Each row's column in the best one-to-one matching (−1 if none is left), and how alike."""
    # Squaring stops two poor matches from outbidding one good one.
    rows, columns = linear_sum_assignment(similarity**2, maximize=True)
    partners, likeness = np.full(len(similarity), -1), np.zeros(len(similarity))
    partners[rows], likeness[rows] = columns, similarity[rows, columns]
    return partners, likeness


def match_topics(
    topic_words: Floats,
    vocabulary: Sequence[str],
    earlier_topic_words: Floats,
    earlier_vocabulary: Sequence[str],
) -> Ints:
    """For each topic, its row in an earlier fit, or −1 if it is new. Words match by spelling."""
    topic_words, earlier_topic_words = np.asarray(topic_words), np.asarray(earlier_topic_words)
    for table, words in ((topic_words, vocabulary), (earlier_topic_words, earlier_vocabulary)):
        if table.ndim != 2 or table.shape[1] != len(words):
            raise CrimecastError(
                f"Topics of shape {table.shape} do not fit a vocabulary of {len(words):,} words. "
                "Give the vocabulary that they were fitted with."
            )
    _, here, there = np.intersect1d(
        np.asarray(vocabulary, object), np.asarray(earlier_vocabulary, object), return_indices=True
    )
    # Lengths are over whole vocabularies: a topic made of new words must not match on its scraps.
    lengths = np.outer(
        np.linalg.norm(topic_words, axis=1), np.linalg.norm(earlier_topic_words, axis=1)
    )
    similarity = topic_words[:, here] @ earlier_topic_words[:, there].T / lengths.clip(1e-30)
    partners, likeness = pair_up(similarity)
    return np.where(likeness >= SAME_TOPIC, partners, -1)
