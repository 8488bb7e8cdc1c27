"""Check a fit's input and lay it out for the sampler."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from crimecast.arrays import Floats, Ints, Mask
from crimecast.errors import CrimecastError
from crimecast.models.topics.settings import Priors, Settings

MAX_TOKENS = 50_000_000
MAX_WORD_FREQUENCY = 2**22 - 1  # a word's count in a topic is packed into 22 bits
MAX_TOPIC_WORDS = 60_000_000
MAX_TABLE_CELLS = 2_000_000  # periods × regions, periods × topics, and topics × regions


@dataclass(frozen=True)
class Corpus:
    """Articles with words, in period order. A run is one word's tokens in one article."""

    vocabulary_size: int
    rows_given: int
    article_rows: Ints  # (article,) where each stood in the caller's matrix
    article_periods: Ints  # (article,)
    article_runs: Ints  # (article + 1,) first run of each
    article_tokens: Ints  # (article + 1,) first token of each
    run_words: Ints  # (run,)
    run_lengths: Ints  # (run,)
    word_tokens: Ints  # (word + 1,) where each word starts in tokens_by_word
    tokens_by_word: Ints  # (token,)

    @property
    def tokens(self) -> int:
        return int(self.article_tokens[-1])


@dataclass(frozen=True)
class TopicData:
    corpus: Corpus | None
    counts: Floats  # (period, region), zero where not observed
    observed: Mask  # (period, region)
    region_scales: Floats  # (region,) the size of a typical count, which sets the prior on weights
    fingerprint: str  # tells whether a checkpoint was made from this input
    priors: Priors = field(default_factory=Priors)


def prepare(word_counts: Any, article_periods: Any, counts: Any, settings: Settings) -> TopicData:
    """Refuse what cannot be fitted. `counts-only` ignores the text, which may then be None."""
    counts = checked_counts(counts)
    periods, regions = counts.shape
    if max(periods, regions) * settings.topics > MAX_TABLE_CELLS:
        raise CrimecastError(
            f"{settings.topics} topics over {periods:,} periods and {regions:,} regions pass the "
            f"limit of {MAX_TABLE_CELLS:,} values in a table. Use fewer topics or longer periods."
        )
    observed = ~np.isnan(counts)
    filled = np.where(observed, counts, 0.0)
    digest = hashlib.sha256(repr(counts.shape).encode())
    digest.update(np.where(observed, counts, -1.0).tobytes())
    corpus = None
    if settings.uses_text:
        if word_counts is None:
            raise _no_text(settings)
        matrix, article_periods = checked_text(word_counts, article_periods, periods)
        _check_text_size(matrix, settings)
        corpus = build_corpus(matrix, article_periods)
        digest.update(f"{corpus.rows_given} {corpus.vocabulary_size}".encode())
        for part in vars(corpus).values():
            digest.update(np.asarray(part).tobytes())
    # One made-up period at the overall mean keeps empty and unobserved regions positive.
    overall_mean = (filled.sum() + 1) / (observed.sum() + 1)
    region_scales = (filled.sum(axis=0) + overall_mean) / (observed.sum(axis=0) + 1)
    return TopicData(corpus, filled, observed, region_scales, digest.hexdigest())


def checked_counts(counts: Any) -> Floats:
    if np.ndim(counts) != 2 or 0 in np.shape(counts):
        raise CrimecastError(
            f"Give counts as a table of periods by regions, not of shape {np.shape(counts)}."
        )
    if np.size(counts) > MAX_TABLE_CELLS:
        raise CrimecastError(
            f"The counts have {np.size(counts):,} cells and the topic model takes "
            f"{MAX_TABLE_CELLS:,}. Use longer periods or larger regions."
        )
    table: Floats = np.ascontiguousarray(np.ma.filled(np.ma.asarray(counts, dtype=float), np.nan))
    if not _are_whole(table[~np.isnan(table)]):
        raise CrimecastError("Counts must be whole numbers from 0 up, with NaN where missing.")
    return table


def checked_text(
    word_counts: Any, article_periods: Any, periods: int
) -> tuple[sparse.csr_array, Ints]:
    """A canonical copy of the word counts, and each article's period."""
    if np.ndim(word_counts) != 2:
        raise CrimecastError("Give word_counts as a matrix of articles by words.")
    matrix = sparse.csr_array(word_counts, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if not _are_whole(matrix.data):
        raise CrimecastError("word_counts must hold whole numbers from 0 up, not weights.")
    if (tokens := matrix.data.sum(dtype=float)) > MAX_TOKENS:
        raise CrimecastError(
            f"The articles have {tokens:,.0f} words and the topic model takes {MAX_TOKENS:,}. "
            "Use fewer articles."
        )
    article_periods = np.asarray(article_periods)
    if article_periods.shape != (matrix.shape[0],):
        raise CrimecastError(
            f"Give one period for each of the {matrix.shape[0]:,} articles; article_periods has "
            f"shape {article_periods.shape}."
        )
    if not _are_whole(article_periods) or (article_periods >= periods).any():
        raise CrimecastError(
            f"article_periods must be whole numbers from 0 to {periods - 1}, the rows of the "
            "counts. Add rows of NaN for periods that have text but no counts."
        )
    return matrix.astype(np.int64), article_periods.astype(np.int64)


def build_corpus(matrix: sparse.csr_array, article_periods: Ints) -> Corpus:
    rows = np.flatnonzero(np.diff(matrix.indptr))
    rows = rows[np.argsort(article_periods[rows], kind="stable")]
    kept = matrix[rows]
    run_articles = np.repeat(np.arange(len(rows)), np.diff(kept.indptr))
    # With runs of one length side by side, the processor predicts where each one ends.
    order = np.lexsort((kept.indices, kept.data, run_articles))
    run_words = kept.indices[order].astype(np.uint32)
    run_lengths = kept.data[order].astype(np.uint32)
    return Corpus(
        vocabulary_size=matrix.shape[1],
        rows_given=matrix.shape[0],
        article_rows=rows,
        article_periods=article_periods[rows],
        article_runs=kept.indptr.astype(np.int64),
        article_tokens=offsets(kept.sum(axis=1)),
        run_words=run_words,
        run_lengths=run_lengths,
        word_tokens=offsets(kept.sum(axis=0)),
        tokens_by_word=np.repeat(run_words, run_lengths).argsort(kind="stable").astype(np.uint32),
    )


def offsets(sizes: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)


def _check_text_size(matrix: sparse.csr_array, settings: Settings) -> None:
    if matrix.nnz == 0:
        raise _no_text(settings)
    if matrix.shape[1] * settings.topics > MAX_TOPIC_WORDS:
        raise CrimecastError(
            f"{settings.topics} topics of {matrix.shape[1]:,} words pass the limit of "
            f"{MAX_TOPIC_WORDS:,} values. Use fewer topics, or drop the rarest words."
        )
    if matrix.sum(axis=0).max() > MAX_WORD_FREQUENCY:
        raise CrimecastError(
            f"One word occurs more than {MAX_WORD_FREQUENCY:,} times. Make it a stop word."
        )


def _no_text(settings: Settings) -> CrimecastError:
    return CrimecastError(
        f"The {settings.model} model needs articles with words, and there are none. "
        "Add some, or use the counts-only model."
    )


def _are_whole(values: Any) -> bool:
    if values.dtype.kind not in "biuf":
        return False
    return bool((np.isfinite(values) & (values >= 0) & (values == np.trunc(values))).all())
