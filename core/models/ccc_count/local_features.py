"""The features' effects on regions' shares, kept only where they clearly explain past errors."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from crimecast.arrays import Floats, Ints
from crimecast.models.ccc_count.features import (
    FALSE_ENTRY_RATE,
    MOST_CHOSEN,
    Candidate,
    changes,
    standardise,
    strength,
)
from crimecast.models.ccc_count.history import History, ratio
from crimecast.models.ccc_count.patterns import evidence, shrink
from crimecast.models.ccc_count.pools import Pools
from crimecast.models.ccc_count.weights import fit_weights

FEWEST_ORIGINS = 12


@dataclass(frozen=True)
class Effect:
    candidate: Candidate
    weights: Floats  # (crime_type, region or 1)

    @property
    def variance(self) -> Floats:
        """(crime_type,): how much of the log rate's drift this explains."""
        return (self.weights**2).mean(axis=1)

    def at(self, origin: int) -> Floats:
        return self.weights * self.candidate.values[:, origin]


@dataclass(frozen=True)
class Trial:
    """Past forecasts of the active regions at one horizon, as (crime_type, region, origin)."""

    origins: Ints
    counts: Floats
    mean: Floats
    worth: Floats  # below 1 where counts are overdispersed


def fixed_features(history: History, active: Ints) -> Floats:
    """(feature, region): those that never change. They inform the long-run share's prior."""
    rows = [
        standardise(feature.values[:, 0], feature.values[active, 0])
        for feature in history.features
        if feature.values.shape[1] == 1 and len(feature.values) > 1
    ]
    varied = [row for row in rows if row is not None]
    return np.array(varied, np.float32).reshape(-1, history.counts.shape[1])


class LocalFeatures:
    def __init__(self, history: History, active: Ints, pools: Pools) -> None:
        self.history, self.active, self.pools = history, active, pools
        self.regional, self.city_wide = changes(history, active), changes(history)

    def __bool__(self) -> bool:
        return bool(self.regional or self.city_wide)

    def effects(self, trial: Trial, horizon: int) -> list[Effect]:
        if len(trial.origins) < FEWEST_ORIGINS:
            return []
        apart = -(-horizon // int(trial.origins[1] - trial.origins[0]))
        return self._of_regional(trial, apart) + self._of_city_wide(trial, apart)

    def _of_regional(self, trial: Trial, apart: int) -> list[Effect]:
        """A feature that differs by region has a shared weight, and one for each type."""
        if not self.regional:
            return []
        errors = trial.worth * (trial.counts - trial.mean)
        cells = np.ix_(self.active, trial.origins)
        information = (trial.worth * trial.mean).sum(axis=0)

        def column(candidate: Candidate) -> Floats:
            """What is common to all regions cannot move their shares."""
            values = candidate.values[cells]
            return values - ratio((values * information).sum(axis=0), information.sum(axis=0))

        scores = np.array([np.einsum("knt,nt->kt", errors, column(c)) for c in self.regional])
        scores = np.concatenate([scores, scores.sum(axis=1, keepdims=True)], axis=1)
        strengths = strength(scores, apart, scores[:, :, 0].size).max(axis=1)
        chosen = [self.regional[index] for index in _strongest(strengths)]
        if not chosen:
            return []
        types = len(errors)
        design = np.array([column(candidate).ravel() for candidate in chosen])
        fit = fit_weights(
            np.broadcast_to(design, (types, *design.shape)),
            trial.counts.reshape(types, -1),
            trial.mean.reshape(types, -1),
            trial.worth.reshape(types, -1),
            centre=np.zeros(len(chosen)),
            share=self.history.settings.shared,
        )
        return [Effect(each, fit.by_type[:, [index]]) for index, each in enumerate(chosen)]

    def _of_city_wide(self, trial: Trial, apart: int) -> list[Effect]:
        """A city-wide feature moves shares only if regions respond to it differently."""
        if not self.city_wide:
            return []
        errors, information = trial.worth * (trial.counts - trial.mean), trial.worth * trial.mean
        columns = np.column_stack([each.values[0, trial.origins] for each in self.city_wide])
        threshold = -ndtri(FALSE_ENTRY_RATE / 2 / len(self.city_wide))
        middle = len(columns) // 2
        found: list[Effect] = []
        remaining = np.ones(len(self.city_wide), bool)
        while len(found) < MOST_CHOSEN and middle + apart + 2 < len(columns):
            # A real response is the same in both halves of the history.
            early, late = (
                _standard_scores(errors[..., half], information[..., half], columns[half])
                for half in (slice(middle), slice(middle + apart, None))
            )
            agreement = np.maximum(
                _agreement(early[:-1], late[:-1]), _agreement(early[-1], late[-1])
            )
            best = int((agreement * remaining).argmax())
            if agreement[best] * remaining[best] < threshold:
                break
            remaining[best] = False
            column = columns[:, [best]]
            response = shrink(*evidence(errors, information, column), self.pools, 0.05)
            errors = errors - information * response * (column - column.mean()).T
            weights = np.zeros(self.history.counts.shape[:2])
            weights[:, self.active] = response[:, :, 0]
            found.append(Effect(self.city_wide[best], weights))
        return found


def _strongest(strengths: Floats) -> Ints:
    best = np.argsort(-strengths)[:MOST_CHOSEN]
    return best[strengths[best] > 1]


def _standard_scores(errors: Floats, information: Floats, columns: Floats) -> Floats:
    """(crime_type and then all types, region, column)"""
    scores, amounts = (
        np.concatenate([each, each.sum(axis=0, keepdims=True)])
        for each in evidence(errors, information, columns)
    )
    return scores / np.sqrt(amounts + 10)


def _agreement(early: Floats, late: Floats) -> Floats:
    products = (early * late).reshape(-1, early.shape[-1])
    return ratio(products.sum(axis=0), np.sqrt((products**2).sum(axis=0)))
