"""Articles as a sparse matrix of word counts, and the filters that a model sees them through."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from crimecast.arrays import Ints, Mask
from crimecast.config.texts import Topics
from crimecast.periods import Dates
from crimecast.sources.database import Connection
from crimecast.sources.tokens import stop_words
from crimecast.sql import query


@dataclass(frozen=True)
class Corpus:
    word_counts: sparse.csr_array  # (article, word)
    vocabulary: tuple[str, ...]
    days: Dates  # (article,) oldest first
    titles: NDArray[np.object_]  # None where there is none, as in `urls`
    urls: NDArray[np.object_]

    def __len__(self) -> int:
        return len(self.days)

    @property
    def tokens(self) -> int:
        return int(self.word_counts.sum())

    def between(self, start: date, end: date) -> "Corpus":
        return self._only((self.days >= np.datetime64(start)) & (self.days < np.datetime64(end)))

    def without_rare_words(self, min_articles: int) -> "Corpus":
        """Rarity is judged on these articles alone, so narrow the dates first."""
        found_in = np.bincount(self.word_counts.indices, minlength=len(self.vocabulary))
        kept = np.flatnonzero(found_in >= min_articles)
        return self.in_vocabulary([self.vocabulary[index] for index in kept])

    def in_vocabulary(self, vocabulary: Sequence[str]) -> "Corpus":
        """With these words as the columns, less any article that has none of them."""
        new_column: Ints = pd.Index(vocabulary, dtype=object).get_indexer(list(self.vocabulary))
        old_column = np.flatnonzero(new_column >= 0)
        selection = sparse.csr_array(
            (np.ones(len(old_column), np.int32), (old_column, new_column[old_column])),
            shape=(len(self.vocabulary), len(vocabulary)),
        )
        word_counts = (self.word_counts @ selection).sorted_indices()
        translated = replace(self, word_counts=word_counts, vocabulary=tuple(vocabulary))
        return translated._only(np.diff(word_counts.indptr) > 0)

    def _only(self, kept: Mask) -> "Corpus":
        details = self.days[kept], self.titles[kept], self.urls[kept]
        return Corpus(self.word_counts[kept], self.vocabulary, *details)


def read_corpus(
    connection: Connection, settings: Topics, start: date = date.min, end: date = date.max
) -> Corpus:
    """The articles of `[start, end)` that are long enough once stop words are left out."""
    chosen = {"start": start, "end": end, "stop_words": stop_words(settings.stop_words)}
    connection.execute(query("texts/choose_corpus"), chosen | {"min_words": settings.min_words})
    articles = connection.execute(query("texts/corpus_articles")).df()
    connection.execute(query("texts/choose_vocabulary"), {"stop_words": chosen["stop_words"]})
    words = connection.execute(query("texts/corpus_words")).fetchall()
    cells = connection.execute(query("texts/corpus_counts")).fetchnumpy()
    word_counts = sparse.csr_array(
        (cells["count"], (cells["article"], cells["word"])), shape=(len(articles), len(words))
    )
    return Corpus(
        word_counts,
        vocabulary=tuple(word for (word,) in words),
        days=articles["published_on"].to_numpy("datetime64[D]"),
        titles=articles["title"].to_numpy(object, na_value=None),
        urls=articles["url"].to_numpy(object, na_value=None),
    )
