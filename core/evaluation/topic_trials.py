"""The fits that a comparison of topic models needs, and their scores on hidden counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from crimecast.arrays import Floats, Ints, Mask
from crimecast.config.texts import TopicModel, Topics
from crimecast.evaluation.topic_coherence import coherence
from crimecast.evaluation.topic_scores import (
    BASELINES,
    TopicScore,
    heldout_mask,
    hide,
    score_fit,
    score_prediction,
)
from crimecast.models import topics
from crimecast.tensors.topic_counts import AreaCounts
from crimecast.tensors.topic_inputs import TopicInputs

WITHOUT_ROUTES = "joint without routes"
_WHOLE_OR_BLANK = {"topics": "Int64", "mask": "Int64"}


@dataclass(frozen=True)
class Trial:
    """One model, at one number of topics, with one mask or none."""

    settings: topics.Settings
    word_counts: sparse.csr_array | None
    article_periods: Ints | None
    counts: Floats  # all of them, the hidden ones too
    mask: int | None = None  # from 1

    @property
    def model(self) -> str:
        return self.settings.model if self.settings.extra_routes else WITHOUT_ROUTES

    @property
    def name(self) -> str:
        mask = f" mask {self.mask}" if self.mask else ""
        return f"{self.model} K={self.settings.topics}{mask}"

    @property
    def hidden(self) -> Mask:
        if self.mask is None:
            return np.zeros(self.counts.shape, bool)
        return heldout_mask(self.counts, self.mask - 1, self.settings.seed)

    @property
    def training_counts(self) -> Floats:
        return hide(self.counts, self.hidden)


@dataclass(frozen=True)
class Outcome:
    """The little that is kept of a masked fit."""

    score: TopicScore
    expected_counts: Floats  # (period, area)
    coherence: float = np.nan  # of the topics' words, where there are any
    convergence: dict[str, Any] | None = None  # None for a simple predictor


@dataclass(frozen=True)
class Comparison:
    scores: pd.DataFrame  # topic_scores.csv
    heldout: pd.DataFrame  # heldout.csv
    convergence: pd.DataFrame
    expected_counts: dict[tuple[str, int | None, int | None], Floats]  # by model, topics and mask

    def best_topics(self, model: str) -> int:
        """By held-out log likelihood, since WAIC is unreliable for many of these counts."""
        own = self.scores[self.scores["model"] == model]
        return int(own.groupby("topics")["heldout_loglik"].mean().idxmax())


def make_trial(
    inputs: TopicInputs, settings: Topics, model: TopicModel, size: int, mask: int | None = None
) -> Trial:
    sampling = settings.model_dump(include={"iterations", "max_iterations", "chains", "seed"})
    model_settings = topics.Settings(topics=size, model=model, **sampling)
    counts = inputs.crimes.counts
    if inputs.corpus is None or model == "counts-only":
        return Trial(model_settings, None, None, counts, mask)
    return Trial(model_settings, inputs.corpus.word_counts, inputs.article_periods, counts, mask)


def chosen_trials(inputs: TopicInputs, settings: Topics) -> list[Trial]:
    """Each model at each number of topics: on each mask, or with no masks on all the counts."""
    masks: Sequence[int | None] = range(1, settings.masks + 1) if settings.masks else [None]
    choices = product(settings.models, settings.topics, masks)
    return [make_trial(inputs, settings, *choice) for choice in choices]


def convergence_row(trial: Trial, fit: topics.TopicFit) -> dict[str, Any]:
    return {
        "model": trial.model,
        "topics": trial.settings.topics,
        "mask": trial.mask,
        "iterations": fit.iterations,
        "converged": fit.converged,
        "rhat": fit.convergence.rhat,
        "ess": fit.convergence.ess,
    }


def score_trial(trial: Trial, fit: topics.TopicFit) -> Outcome:
    return Outcome(
        score_fit(fit, trial.counts, trial.hidden),
        fit.expected_counts,
        np.nan if trial.word_counts is None else coherence(fit, trial.word_counts),
        convergence_row(trial, fit),
    )


def compare(trials: Sequence[Trial], outcomes: Sequence[Outcome], crimes: AreaCounts) -> Comparison:
    """The models beside the simple predictors, on the same masks."""
    entries: list[tuple[str, int | None, Trial, Outcome]] = [
        (trial.model, trial.settings.topics, trial, outcome)
        for trial, outcome in zip(trials, outcomes, strict=True)
    ]
    one_for_each_mask = {trial.mask: trial for trial in trials if trial.mask}.values()
    for (name, predict), trial in product(BASELINES.items(), one_for_each_mask):
        mean = predict(trial.training_counts)
        outcome = Outcome(score_prediction(mean, trial.counts, trial.hidden), mean)
        entries.append((name, None, trial, outcome))

    scores, heldout, expected_counts = [], [], {}
    for model, size, trial, outcome in entries:
        key = {"model": model, "topics": size, "mask": trial.mask}
        measures = ("heldout_loglik", "waic", "mae", "waic_unreliable_share")
        figures = {name: getattr(outcome.score, name) for name in measures}
        scores.append(key | figures | {"coherence": outcome.coherence})
        period, area = np.nonzero(trial.hidden)
        cells = {
            "date": crimes.dates()[period],
            "region": np.array(crimes.areas, dtype=object)[area],
            "observed": trial.counts[period, area].astype(np.int64),
            "mean": outcome.expected_counts[period, area],
        }
        heldout.append(pd.DataFrame(key | cells).astype(_WHOLE_OR_BLANK))
        expected_counts[model, size, trial.mask] = outcome.expected_counts
    return Comparison(
        scores=pd.DataFrame(scores).astype(_WHOLE_OR_BLANK),
        heldout=pd.concat(heldout, ignore_index=True),
        convergence=convergence_table([outcome.convergence for outcome in outcomes]),
        expected_counts=expected_counts,
    )


def convergence_table(rows: Sequence[dict[str, Any] | None]) -> pd.DataFrame:
    return pd.DataFrame(rows).astype(_WHOLE_OR_BLANK)
