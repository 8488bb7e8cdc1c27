"""Whether each topic's top words really occur together."""

import numpy as np
from scipy import sparse

from crimecast.models.topics import TopicFit

TOP_WORDS = 10


def coherence(fit: TopicFit, word_counts: sparse.csr_array) -> float:
    """Normalised pointwise mutual information of pairs of top words, over the articles.

    It runs from −1, for words that never meet, to 1. Topics are weighted by their share of the
    words, so that empty ones do not count.
    """
    top = fit.top_words(TOP_WORDS)
    first, second = np.triu_indices(top.shape[1], 1)
    if not len(first):
        return np.nan
    present = (word_counts > 0).tocsc().astype(float)
    by_topic = []
    for words in top:
        columns = present[:, words]
        # One more article, with no words, keeps every chance under 1.
        chances = (columns.T @ columns).toarray() / (present.shape[0] + 1)
        together, alone = chances[first, second], chances.diagonal()
        with np.errstate(divide="ignore", invalid="ignore"):
            information = np.log(alone[first] * alone[second]) / np.log(together) - 1
        by_topic.append(np.where(together > 0, information, -1).mean())
    return float(fit.word_shares @ by_topic)
