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


@dataclass(frozen=True)
class Trial:
    """One model, at one number of topics, with one mask or none."""

    settings: topics.Settings
    word_counts: sparse.csr_array | None
    article_periods: Ints | None
    counts: Floats  # all of them, the hidden ones too
    mask: int | None = None  # from 1

    @property
    def name(self) -> str:
        mask = f" mask {self.mask}" if self.mask else ""
        return f"{self.settings.model} K={self.settings.topics}{mask}"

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
    heldout_means: Floats  # in the order of `np.nonzero(trial.hidden)`
    convergence: dict[str, Any] | None = None  # None for a simple predictor


@dataclass(frozen=True)
class Comparison:
    scores: pd.DataFrame  # topic_scores.csv
    heldout: pd.DataFrame  # heldout.csv
    convergence: pd.DataFrame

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


def masked_trials(inputs: TopicInputs, settings: Topics) -> list[Trial]:
    masks = range(1, (settings.masks or 0) + 1)
    choices = product(settings.models, settings.topics, masks)
    return [make_trial(inputs, settings, *choice) for choice in choices]


def convergence_row(trial: Trial, fit: topics.TopicFit) -> dict[str, Any]:
    return {
        "model": trial.settings.model,
        "topics": trial.settings.topics,
        "mask": trial.mask,
        "iterations": fit.iterations,
        "converged": fit.converged,
        "rhat": fit.convergence.rhat,
        "ess": fit.convergence.ess,
    }


def score_trial(trial: Trial, fit: topics.TopicFit) -> Outcome:
    hidden = trial.hidden
    score = score_fit(fit, trial.counts, hidden)
    return Outcome(score, fit.expected_counts[hidden], convergence_row(trial, fit))


def compare(trials: Sequence[Trial], outcomes: Sequence[Outcome], crimes: AreaCounts) -> Comparison:
    """The models beside the simple predictors, on the same masks."""
    entries: list[tuple[str, int | None, Trial, Outcome]] = [
        (trial.settings.model, trial.settings.topics, trial, outcome)
        for trial, outcome in zip(trials, outcomes, strict=True)
    ]
    one_for_each_mask = {trial.mask: trial for trial in trials}.values()
    for (name, predict), trial in product(BASELINES.items(), one_for_each_mask):
        mean, hidden = predict(trial.training_counts), trial.hidden
        outcome = Outcome(score_prediction(mean, trial.counts, hidden), mean[hidden])
        entries.append((name, None, trial, outcome))

    scores, heldout = [], []
    for model, size, trial, outcome in entries:
        key = {"model": model, "topics": size, "mask": trial.mask}
        measures = ("heldout_loglik", "waic", "mae", "waic_unreliable_share")
        scores.append(key | {name: getattr(outcome.score, name) for name in measures})
        period, area = np.nonzero(trial.hidden)
        cells = {
            "date": crimes.dates()[period],
            "region": np.array(crimes.areas, dtype=object)[area],
            "observed": trial.counts[period, area].astype(np.int64),
            "mean": outcome.heldout_means,
        }
        heldout.append(pd.DataFrame(key | cells).astype({"topics": "Int64"}))
    return Comparison(
        scores=pd.DataFrame(scores).astype({"topics": "Int64"}),
        heldout=pd.concat(heldout, ignore_index=True),
        convergence=pd.DataFrame([outcome.convergence for outcome in outcomes]),
    )
