"""Pool chains into one result, matching their topics first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from crimecast.arrays import Floats, Ints
from crimecast.errors import CrimecastError
from crimecast.models.topics.chain import Chain
from crimecast.models.topics.data import Corpus, TopicData
from crimecast.models.topics.diagnostics import convergence
from crimecast.models.topics.draws import Record
from crimecast.models.topics.matching import SAME_TOPIC, cosines, pair_up
from crimecast.models.topics.result import ChainEnd, TopicFit

MAIN_TOPICS = 3


@dataclass(frozen=True)
class _Alignment:
    """Each chain's counterpart of each topic of the reference chain."""

    reference: int
    partners: Ints  # (chain, topic)
    likeness: Floats  # (chain, topic)

    def pool(self, by_chain: Sequence[Any]) -> Floats:
        """Stack arrays whose last axis is the topic, in the reference's order.

        Where a chain did not find a topic, the reference stands in for it: an average of unlike
        topics would describe neither.
        """
        matched = zip(by_chain, self.partners, self.likeness >= SAME_TOPIC, strict=True)
        reference = by_chain[self.reference]
        return np.array(
            [np.where(same, own[..., order], reference) for own, order, same in matched]
        )

    def agreement(self) -> Floats:
        others = np.delete(self.likeness, self.reference, axis=0)
        return others.mean(axis=0) if len(others) else np.full(others.shape[1], np.nan)


def combine(data: TopicData, chains: Sequence[Chain]) -> TopicFit:
    chains = sorted(chains, key=lambda chain: chain.index)
    _check_alike(data, chains)
    settings, records = chains[0].settings, [chain.record for chain in chains]
    share_draws = [softmax(record.log_activity.stacked(), axis=2) for record in records]
    weights = [np.mean(record.weights.kept, axis=0, dtype=float) for record in records]
    alignment = _align(records, share_draws, weights)

    crime = alignment.pool([record.crime_total for record in records]).mean(axis=0)
    order = np.argsort(-crime, kind="stable")
    pooled_shares = np.concatenate(alignment.pool(share_draws))[..., order]
    timelines = _normalised(pooled_shares.mean(axis=0, dtype=float))
    low, high = np.quantile(pooled_shares, [0.025, 0.975], axis=0)
    smoothness = np.concatenate(alignment.pool([record.smoothness.stacked() for record in records]))
    roughest, middling, smoothest = np.quantile(smoothness[:, order], [0.025, 0.5, 0.975], axis=0)
    counted = np.flatnonzero(data.observed.any(axis=1))
    last_counted = int(counted[-1]) if len(counted) else -1
    return TopicFit(
        settings=settings,
        iterations=chains[0].sweeps,
        convergence=convergence(chains),
        expected_counts=np.mean([r.expected_total / r.expected_counts.offered for r in records], 0),
        expected_draws=np.array([draw for r in records for draw in r.expected_counts.kept]),
        timelines=timelines,
        timeline_low=np.minimum(low, timelines),
        timeline_high=np.maximum(high, timelines),
        crime_shares=_normalised(crime[order]),
        region_weights=alignment.pool([table.T for table in weights]).mean(axis=0).T[order],
        smoothness=middling,
        smoothness_low=roughest,
        smoothness_high=smoothest,
        agreement=alignment.agreement()[order],
        last_counted_period=last_counted,
        chain_ends=tuple(_chain_end(record, last_counted) for record in records),
        **_text_fields(data, records, alignment, order),
    )


def _check_alike(data: TopicData, chains: Sequence[Chain]) -> None:
    runs = {(chain.settings, chain.sweeps, chain.fingerprint) for chain in chains}
    if len(runs) != 1 or chains[0].fingerprint != data.fingerprint:
        raise CrimecastError("Combine chains of the same data, settings and number of sweeps.")
    if len({chain.index for chain in chains}) < len(chains):
        raise CrimecastError("Two of these chains have the same index. Give each its own.")
    if chains[0].sweeps <= chains[0].settings.warmup:
        raise CrimecastError(
            f"These chains are still in their {chains[0].settings.warmup} sweeps of warm-up. "
            "Advance them further before combining them."
        )


def _align(records: list[Record], share_draws: list[Floats], weights: list[Floats]) -> _Alignment:
    """Match on words, or without text on timelines and weights, to the most typical chain."""

    def similarity(one: int, other: int) -> Floats:
        words, other_words = records[one].topic_word_total, records[other].topic_word_total
        if words is not None and other_words is not None:
            return cosines(words[:-1].toarray(), other_words[:-1].toarray())
        timelines = [share_draws[chain].mean(axis=0).T for chain in (one, other)]
        return cosines(*timelines) * cosines(weights[one], weights[other])

    chains, topics = len(records), len(weights[0])
    partners = np.tile(np.arange(topics), (chains, chains, 1))
    likeness = np.ones((chains, chains, topics))
    for one in range(chains):
        for other in range(one):
            table = similarity(one, other)
            partners[one, other], likeness[one, other] = pair_up(table)
            partners[other, one], likeness[other, one] = pair_up(table.T)
    reference = int(likeness.sum(axis=(1, 2)).round(4).argmax())
    return _Alignment(reference, partners[reference], likeness[reference])


def _text_fields(
    data: TopicData, records: list[Record], alignment: _Alignment, order: Ints
) -> dict[str, Any]:
    topics, corpus = len(order), data.corpus
    totals = [record.topic_word_total for record in records if record.topic_word_total is not None]
    if corpus is None or not totals:
        return {
            "topic_words": np.zeros((topics, 0)),
            "common_words": np.zeros(0),
            "route_shares": np.full(3, np.nan),
            "word_shares": np.full(topics, np.nan),
            "article_topics": np.zeros((0, MAIN_TOPICS), int),
            "article_topic_shares": np.zeros((0, MAIN_TOPICS)),
            "article_lengths": np.zeros(0, int),
        }
    snapshots = len(records) * records[0].word_snapshots
    # As _Alignment.pool, but on sparse rows: topics × words is too large to stack for each chain.
    found = alignment.likeness >= SAME_TOPIC
    tokens = (
        sparse.diags_array((~found).sum(axis=0), dtype=float) @ totals[alignment.reference][:-1]
    )
    for total, partners, same in zip(totals, alignment.partners, found, strict=True):
        tokens += sparse.diags_array(same, dtype=float) @ total[partners]
    tokens = tokens[order] / snapshots
    common = np.sum([total[[-1]].toarray()[0] for total in totals], 0, float) / snapshots
    in_topics = sum(total[:-1].sum(dtype=float) for total in totals) / snapshots
    in_common = np.sum(common)
    routes = np.array([in_topics, max(0, corpus.tokens - in_topics - in_common), in_common])
    smoothing = data.priors.word_smoothing
    return {
        "topic_words": _normalised(tokens.toarray() + smoothing),
        "common_words": _normalised(common + smoothing),
        "route_shares": _normalised(routes),
        "word_shares": _normalised(tokens.sum(axis=1) + 1e-12),
        **_article_fields(corpus, records[alignment.reference], order),
    }


def _article_fields(corpus: Corpus, record: Record, order: Ints) -> dict[str, Any]:
    assert record.article_label_total is not None
    tally = record.article_label_total[:, order].tocoo()
    by_size = np.lexsort((tally.col, -tally.data, tally.row))
    articles = tally.row[by_size]
    ranks = np.arange(len(articles)) - np.searchsorted(articles, articles)
    is_main = ranks < MAIN_TOPICS
    places = corpus.article_rows[articles[is_main]], ranks[is_main]

    lengths = np.zeros(corpus.rows_given, int)
    lengths[corpus.article_rows] = np.diff(corpus.article_tokens)
    main_topics = np.full((corpus.rows_given, MAIN_TOPICS), -1)
    main_topics[places] = tally.col[by_size[is_main]]
    shares = np.zeros(main_topics.shape)
    shares[places] = tally.data[by_size[is_main]] / (record.word_snapshots * lengths[places[0]])
    return {
        "article_topics": main_topics,
        "article_topic_shares": shares,
        "article_lengths": lengths,
    }


def _chain_end(record: Record, last_counted: int) -> ChainEnd:
    # Two-step keeps timelines in one step and weights in the other, so their numbers can differ.
    draws = min(len(record.log_activity.kept), len(record.weights.kept))
    total = record.topic_word_total
    return ChainEnd(
        topic_word_tokens=None if total is None else total / record.word_snapshots,
        log_activity=np.array([draw[last_counted] for draw in record.log_activity.kept[-draws:]]),
        smoothness=record.smoothness.stacked()[-draws:],
        weights=record.weights.stacked()[-draws:],
    )


def _normalised(table: Floats) -> Floats:
    return table / table.sum(axis=-1, keepdims=True)
