"""Turn a topic fit's arrays into the rows of the warehouse's topic tables."""

from dataclasses import asdict
from datetime import datetime

import numpy as np
import pandas as pd

from crimecast.arrays import Floats, Ints, Mask
from crimecast.evaluation.honesty import Honesty
from crimecast.models import topics
from crimecast.tensors.corpus import Corpus
from crimecast.tensors.topic_counts import AreaCounts
from crimecast.tensors.topic_inputs import TopicInputs

_WORDS_KEPT = 30
_WORDS_IN_LABEL = 4
_HEADLINES_KEPT = 5


def topic_ids(
    fit: topics.TopicFit, inputs: TopicInputs, earlier: pd.DataFrame, next_id: int
) -> Ints:
    """The id of the earlier topic with like words (without text, like areas), else a new one."""
    if inputs.corpus is None:
        profiles = fit.region_weights / fit.region_weights.sum(axis=1, keepdims=True)
        items = inputs.crimes.areas
    else:
        profiles, items = fit.topic_words, inputs.corpus.vocabulary
    matches = np.full(len(profiles), -1)
    if len(earlier):
        matches = topics.match_topics(profiles, items, earlier.to_numpy(), list(earlier.columns))
    ids = next_id + np.cumsum(matches < 0) - 1
    ids[matches >= 0] = earlier.index.to_numpy()[matches[matches >= 0]]
    return ids


def fit_tables(
    fit: topics.TopicFit,
    inputs: TopicInputs,
    ids: Ints,
    honesty: Honesty | None,
    *,
    first_new_id: int,
    fitted_at: datetime,
    is_quick: bool,
) -> dict[str, pd.DataFrame]:
    """Each table by name, without its run_id."""
    crimes, corpus = inputs.crimes, inputs.corpus
    vocabulary = corpus.vocabulary if corpus else ()
    lifts = _lifts(fit)
    summary = {
        "fitted_at": fitted_at,
        "model": fit.settings.model,
        "topics": len(ids),
        "crime_type": inputs.crime_type,
        "period": crimes.calendar.period,
        "first_date": crimes.start,
        "last_date": crimes.last_date,
        "articles": len(corpus) if corpus else 0,
        "vocabulary_size": len(vocabulary),
        "tokens": corpus.tokens if corpus else 0,
        "common_word_share": fit.route_shares[2] if corpus else None,
        "chains": fit.settings.chains,
        "iterations": fit.iterations,
        "converged": fit.converged,
        "status": fit.status,
        "is_quick": is_quick,
    }
    axes = {
        "week_start": crimes.calendar.week_start,
        "vocabulary": list(vocabulary),
        "areas": list(crimes.areas),
    }
    tables = {
        "topic_fits": pd.DataFrame([summary]),
        "topic_axes": pd.DataFrame([axes]),
        "topic_areas": pd.DataFrame(crimes.area_of_region.items(), columns=["region", "area"]),
        "topics": pd.DataFrame(
            {
                "topic_id": ids,
                "label": _labels(_relevance(fit, corpus), vocabulary)
                if corpus
                else _labels(lifts, crimes.areas),
                "is_new": ids >= first_new_id,
                "crime_share": fit.crime_shares,
                "word_share": fit.word_shares if corpus else np.nan,
                "smoothness": fit.smoothness,
                "chain_agreement": fit.agreement,
            }
        ),
        "topic_timelines": long_table(
            {"date": crimes.dates(), "topic_id": ids},
            share=fit.timelines,
            low=fit.timeline_low,
            high=fit.timeline_high,
        ),
        "topic_area_weights": long_table(
            {"topic_id": ids, "area": crimes.areas}, weight=fit.region_weights, lift=lifts
        ),
        "topic_expected_counts": _expected_counts(fit, crimes),
    }
    if corpus:
        tables["topic_words"] = _words(fit, ids, corpus)
        tables["topic_headlines"] = _headlines(fit, ids, corpus)
    if honesty:
        tables["topic_honesty"] = pd.DataFrame([asdict(honesty)])
    return tables


def long_table(axes: dict[str, object], **values: Floats | Ints | Mask) -> pd.DataFrame:
    """One row per cell of arrays that share those axes."""
    index = pd.MultiIndex.from_product(list(axes.values()), names=list(axes))
    return pd.DataFrame(
        {name: array.ravel() for name, array in values.items()}, index
    ).reset_index()


def _lifts(fit: topics.TopicFit) -> Floats:
    usual = fit.expected_counts.sum(axis=0) / fit.expected_counts.sum()
    return fit.region_weights / fit.region_weights.sum(axis=1, keepdims=True) / usual


def _relevance(fit: topics.TopicFit, corpus: Corpus) -> Floats:
    """(topic, word). By probability alone, a source's stock phrases would head every topic."""
    return fit.topic_words / np.sqrt(corpus.word_counts.sum(axis=0))


def _largest(weights: Floats, count: int) -> Ints:
    return np.argsort(-weights, axis=1, kind="stable")[:, :count]


def _labels(weights: Floats, names: tuple[str, ...]) -> list[str]:
    return [", ".join(names[index] for index in row) for row in _largest(weights, _WORDS_IN_LABEL)]


def _expected_counts(fit: topics.TopicFit, crimes: AreaCounts) -> pd.DataFrame:
    axes: dict[str, object] = {"date": crimes.dates(), "area": crimes.areas}
    table = long_table(axes, observed=crimes.counts, expected=fit.expected_counts)
    return table.astype({"observed": "Int64"})


def _words(fit: topics.TopicFit, ids: Ints, corpus: Corpus) -> pd.DataFrame:
    probabilities = np.vstack([fit.topic_words, fit.common_words])
    top = _largest(np.vstack([_relevance(fit, corpus), fit.common_words]), _WORDS_KEPT)
    return long_table(
        {"topic_id": pd.array([*ids, None], "Int64"), "rank": range(1, top.shape[1] + 1)},
        word=np.array(corpus.vocabulary, dtype=object)[top],
        probability=np.take_along_axis(probabilities, top, axis=1),
    )


def _headlines(fit: topics.TopicFit, ids: Ints, corpus: Corpus) -> pd.DataFrame:
    articles = pd.DataFrame(
        {"published_on": corpus.days, "title": corpus.titles, "url": corpus.urls}
    )
    frames = []
    for topic_id, rows in zip(ids, fit.example_articles(4 * _HEADLINES_KEPT), strict=True):
        examples = articles.iloc[rows]
        is_fresh = examples["title"].isna() | ~examples["title"].duplicated()
        examples = examples[is_fresh].head(_HEADLINES_KEPT)
        frames.append(examples.assign(topic_id=topic_id, rank=range(1, len(examples) + 1)))
    return pd.concat(frames, ignore_index=True)
