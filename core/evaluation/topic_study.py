"""The topic paper's experiments: which fits they need, and how sure each comparison is."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from crimecast.config.texts import Topics
from crimecast.evaluation.topic_scores import BASELINES, HELD_OUT_SHARE
from crimecast.evaluation.topic_trials import WITHOUT_ROUTES, Trial, chosen_trials
from crimecast.tensors.topic_inputs import TopicInputs

# The sign that makes a higher value better.
MEASURES = {"heldout_loglik": 1, "waic": 1, "mae": -1, "coherence": 1}
RIVALS = ("counts-only", "two-step")


def size_trials(inputs: TopicInputs, settings: Topics) -> list[Trial]:
    """The first model at each number of topics. As in the paper, a scored fit has one chain."""
    return chosen_trials(inputs, settings.model_copy(update={"chains": 1}))


def rival_trials(inputs: TopicInputs, settings: Topics, size: int) -> list[Trial]:
    """What `joint` is compared with, at its number of topics. Without text there is nothing."""
    if inputs.corpus is None:
        return []
    at_size = settings.model_copy(update={"topics": (size,)})
    without_routes = [
        replace(trial, settings=replace(trial.settings, extra_routes=False))
        for trial in size_trials(inputs, at_size)
    ]
    return size_trials(inputs, at_size.model_copy(update={"models": RIVALS})) + without_routes


def mask_interval(values: pd.Series) -> tuple[float, float, float]:
    """The mean of one value from each mask, and a 95% interval, which one mask cannot give.

    The masks share their data, so a plain t interval would be too narrow. This is Nadeau and
    Bengio's correction for repeated random hold-outs.
    """
    masks = values.count()
    inflation = 1 / max(masks, 1) + HELD_OUT_SHARE / (1 - HELD_OUT_SHARE)
    margin = stats.t.ppf(0.975, masks - 1) * values.std() * np.sqrt(inflation)
    return values.mean(), values.mean() - margin, values.mean() + margin


def mean_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """One row per model and number of topics, with each measure's spread over the masks."""
    by_fit = scores.groupby(["model", "topics"], dropna=False, sort=False)
    means = by_fit[[*MEASURES, "waic_unreliable_share"]].mean()
    return means.join(by_fit[list(MEASURES)].std().add_suffix("_sd")).reset_index()


def size_gains(scores: pd.DataFrame, model: str) -> pd.DataFrame:
    """How much better the number of topics with the best log likelihood is than each other."""
    own = scores[scores["model"] == model]
    best = own.groupby("topics")["heldout_loglik"].mean().idxmax()
    others = [(model, size) for size in own["topics"].unique() if size != best]
    return _gains(scores, (model, best), others)


def enough_topics(scores: pd.DataFrame, model: str) -> int:
    """The paper's rule: the fewest topics on which no other number clearly improves."""
    gains = size_gains(scores, model)
    is_beaten = (gains["measure"] == "heldout_loglik") & ~(gains["low"] <= 0)
    sizes = scores.loc[scores["model"] == model, "topics"]
    return int(min(set(sizes) - set(gains.loc[is_beaten, "against_topics"])))


def model_gains(scores: pd.DataFrame, model: str, size: int) -> pd.DataFrame:
    """How much better the model is than each rival and each simple predictor."""
    rivals = [(name, size) for name in (*RIVALS, WITHOUT_ROUTES) if name != model]
    return _gains(scores, (model, size), [*rivals, *((name, None) for name in BASELINES)])


def _gains(
    scores: pd.DataFrame, fit: tuple[str, int], others: list[tuple[str, int | None]]
) -> pd.DataFrame:
    """Differences on the same masks, signed so that above zero favours `fit`."""

    def by_mask(model: str, size: int | None) -> pd.DataFrame:
        rows = scores[scores["model"] == model]
        return (rows if size is None else rows[rows["topics"] == size]).set_index("mask")

    rows = []
    for other, (measure, sign) in product(others, MEASURES.items()):
        gains = sign * (by_mask(*fit)[measure] - by_mask(*other)[measure])
        if gains.count():
            rows.append((*fit, *other, measure, *mask_interval(gains)))
    columns = ["model", "topics", "against", "against_topics", "measure", "gain", "low", "high"]
    return pd.DataFrame(rows, columns=columns).astype({"against_topics": "Int64"})
