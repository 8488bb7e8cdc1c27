"""The study's tables. Each becomes a CSV file of its name, and the page is drawn from them."""

from datetime import datetime

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from crimecast.evaluation import topic_study
from crimecast.evaluation.honesty import Honesty
from crimecast.evaluation.measures import average
from crimecast.evaluation.topic_scores import heldout_mask
from crimecast.evaluation.topic_trials import Comparison
from crimecast.models.topics import TopicFit
from crimecast.report.topic_tables import fit_tables, long_table
from crimecast.tensors.topic_counts import AreaCounts
from crimecast.tensors.topic_inputs import TopicInputs

Tables = dict[str, pd.DataFrame]

TOPICS_SHOWN = 12
MAIN_SHARE = 0.8
_FROM_THE_FIT = ("topics", "topic_timelines", "topic_words", "topic_headlines", "topic_honesty")


def study_tables(
    inputs: TopicInputs,
    comparison: Comparison,
    fit: TopicFit,
    honesty: Honesty | None,
    fitted_at: datetime,
) -> Tables:
    """`fit` is of all the counts, at the chosen number of topics."""
    model, size, scores = fit.settings.model, fit.settings.topics, comparison.scores
    ids = np.arange(1, size + 1)
    described = fit_tables(
        fit, inputs, ids, honesty, first_new_id=1, fitted_at=fitted_at, is_quick=False
    )
    tables = {name: described[name] for name in _FROM_THE_FIT if name in described}
    return tables | {
        "topics": _with_smoothness(tables["topics"].drop(columns="is_new"), fit),
        "topic_scores": scores,
        "heldout": comparison.heldout,
        "topic_convergence": comparison.convergence,
        "mean_scores": topic_study.mean_scores(scores),
        "size_gains": topic_study.size_gains(scores, model),
        "model_gains": topic_study.model_gains(scores, model, size),
        "three_regions": _three_regions(comparison, inputs.crimes, fit),
        "region_ranks": _region_ranks(fit, inputs.crimes),
    }


def _with_smoothness(topics: pd.DataFrame, fit: TopicFit) -> pd.DataFrame:
    """Spare topics are smooth for want of data, so only the main ones are compared.

    Those are the largest that hold `MAIN_SHARE` of the words, or with no text of the crime.
    """
    shares = topics["word_share"].fillna(topics["crime_share"]).sort_values(ascending=False)
    is_main = (shares.cumsum() - shares < MAIN_SHARE).sort_index().to_numpy()
    typical = np.median(fit.smoothness[is_main])
    kinds = {
        "minor": ~is_main,
        "burstier": fit.smoothness_high < typical,
        "smoother": fit.smoothness_low > typical,
    }
    return topics.assign(
        smoothness_low=fit.smoothness_low,
        smoothness_high=fit.smoothness_high,
        dynamics=np.select(list(kinds.values()), list(kinds), "typical"),
    )


def _three_regions(comparison: Comparison, crimes: AreaCounts, fit: TopicFit) -> pd.DataFrame:
    """Each model on the first mask, in the busiest, the middle and the quietest region."""
    levels = pd.Series(average(crimes.counts, axis=0)).dropna()
    by_level = levels.sort_values(ascending=False, kind="stable").index
    chosen = by_level[[0, len(by_level) // 2, -1]].unique().to_numpy()
    hidden = heldout_mask(crimes.counts, 0, fit.settings.seed)
    frames = [
        long_table(
            {"date": crimes.dates(), "region": [crimes.areas[area] for area in chosen]},
            observed=crimes.counts[:, chosen],
            mean=expected[:, chosen],
            held_out=hidden[:, chosen],
        ).assign(model=model)
        for (model, size, mask), expected in comparison.expected_counts.items()
        if mask == 1 and size == fit.settings.topics
    ]
    return pd.concat(frames, ignore_index=True).astype({"observed": "Int64"})


def _region_ranks(fit: TopicFit, crimes: AreaCounts) -> pd.DataFrame:
    """Rank 1 is the highest. A mean over all topics needs no matching of them between chains.

    Totals are ranked by their mean over the periods counted, so that a gap does not lower one.
    """
    counted = np.flatnonzero(np.isfinite(crimes.counts).any(axis=0))
    counts = crimes.counts[:, counted]
    draws = np.concatenate([end.weights.mean(axis=1, dtype=float) for end in fit.chain_ends])
    draws = draws[:, counted]
    rank_low, rank_high = np.quantile(
        rankdata(-draws, "min", axis=1), [0.025, 0.975], axis=0, method="nearest"
    )
    weight = draws.mean(axis=0)
    leading_weight = fit.region_weights[:TOPICS_SHOWN, counted].mean(axis=0)
    ranks = {
        "region": [crimes.areas[area] for area in counted],
        "weight": weight,
        "weight_rank": rankdata(-weight, "ordinal"),
        "rank_low": rank_low,
        "rank_high": rank_high,
        "leading_topics_weight": leading_weight,
        "leading_topics_rank": rankdata(-leading_weight, "ordinal"),
        "total": np.nansum(counts, axis=0).astype(np.int64),
        "total_rank": rankdata(-average(counts, axis=0), "ordinal"),
    }
    return pd.DataFrame(ranks).sort_values("weight_rank", ignore_index=True)
