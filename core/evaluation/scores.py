"""Score predictions beside the reference baseline, overall and by type and region."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from crimecast.arrays import Floats, Mask
from crimecast.evaluation import hot_spots
from crimecast.evaluation.distribution import Outcomes, outcomes
from crimecast.evaluation.measures import average, deviances, gain_interval, series_rmse
from crimecast.evaluation.rolling import Predictions
from crimecast.evaluation.windows import LENGTHS
from crimecast.models.catalogue import BASELINES, REFERENCE
from crimecast.tensors.panel import Panel

_PIT_EDGES = np.linspace(0, 1, 11)


class Scores(NamedTuple):
    """Each table starts with `model` and `horizon`. The warehouse's tables describe the rest."""

    overall: pd.DataFrame
    by_type: pd.DataFrame
    by_region: pd.DataFrame
    calibration: pd.DataFrame
    timeline: pd.DataFrame


def score(panel: Panel, predictions: Sequence[Predictions], hot_spot_share: float) -> Scores:
    """Those of one horizon must share their targets, and include the reference baseline's."""
    parts = []
    for each in predictions:
        baselines = [
            other
            for other in predictions
            if other.horizon == each.horizon and other.model in BASELINES
        ]
        [reference] = (other for other in baselines if other.model == REFERENCE)
        parts.append(_Scorer(panel, each, reference, hot_spot_share).tables(baselines))
    return Scores(*(pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True)))


def verdict(overall: pd.DataFrame, model: str) -> str:
    """One plain sentence on how `model` fared against the baselines, at its nearest horizon."""
    ours = overall[overall["model"] == model].sort_values("horizon").iloc[0]
    best = ours["best_baseline"]
    if not ours["lead"] > 0:
        return f"The simple baseline {best} did at least as well as {model}."
    sentence = f"{model} had {ours['lead']:.1%} less error than the best simple baseline, {best}"
    if pd.isna(ours["lead_low"]):
        return f"{sentence}, on too few periods to rule out chance."
    if ours["lead_low"] <= 0:
        return f"{sentence}, which is within chance."
    return f"{sentence}."


class _Scorer:
    def __init__(
        self, panel: Panel, predictions: Predictions, reference: Predictions, hot_spot_share: float
    ) -> None:
        self.panel, self.predictions, self.hot_spot_share = panel, predictions, hot_spot_share
        self.observed = np.where(np.isnan(reference.mean), np.nan, predictions.observed(panel))
        self.mean = np.where(np.isnan(self.observed), np.nan, predictions.mean)
        self.scored = ~np.isnan(self.observed).all(axis=(1, 2))  # by period
        self.deviance = deviances(self.observed, self.mean)
        self.reference_deviance = deviances(self.observed, reference.mean)
        self.outcomes: Outcomes = outcomes(
            self.observed, np.nan_to_num(self.mean), predictions.dispersion
        )
        self.rmse = series_rmse(self.observed, self.mean)[None]
        self.per_cell = {
            "mae": np.abs(self.observed - self.mean),
            "deviance": self.deviance,
            "rps": self.outcomes.rps,
            **{f"coverage_{level}": self.outcomes.coverage(level / 100) for level in (50, 80, 95)},
        }
        areas = panel.regions.areas_km2
        self.areas = np.ones(len(panel.regions.names)) if areas is None else areas

    def tables(self, baselines: Sequence[Predictions]) -> Scores:
        key = {"model": self.predictions.model, "horizon": self.predictions.horizon}
        overall = self._overall() | self._lead(baselines)
        rest = (self._by_type(), self._by_region(), self._calibration(), self._timeline())
        return Scores(*(pd.DataFrame(key | columns) for columns in (overall, *rest)))

    def _overall(self) -> dict[str, Any]:
        dates = self.panel.dates(self.predictions.targets[self.scored])
        low, high = self._gain_interval(self.reference_deviance)
        return (
            self._measures(over=(0, 1, 2))
            | {"skill_low": low, "skill_high": high}
            | self._hot_spots(slice(None))._asdict()
            | {"first_date": dates[:1], "last_date": dates[-1:], "periods": len(dates)}
        )

    def _lead(self, baselines: Sequence[Predictions]) -> dict[str, Any]:
        """The gain over whichever other baseline did best on the cells that this model forecast."""
        losses = {each.model: deviances(self.observed, each.mean) for each in baselines}
        rivals = [name for name in losses if name != self.predictions.model] or list(losses)
        best = min(rivals, key=lambda name: float(average(losses[name])))
        lead = 1 - average(self.deviance) / max(float(average(losses[best])), 1e-12)
        return {
            "best_baseline": best,
            "lead": lead,
            "lead_low": self._gain_interval(losses[best])[0],
        }

    def _gain_interval(self, rival_deviance: Floats) -> tuple[float, float]:
        ours, theirs = (
            np.nansum(each[self.scored], (1, 2)) for each in (self.deviance, rival_deviance)
        )
        return gain_interval(ours, theirs, LENGTHS[self.panel.calendar.period].bootstrap_block)

    def _by_type(self) -> dict[str, Any]:
        types = self.panel.crime_types
        spots = pd.DataFrame(self._hot_spots(slice(each, each + 1)) for each in range(len(types)))
        return {"crime_type": types} | self._measures(over=(0, 1)) | spots.to_dict("list")

    def _by_region(self) -> dict[str, Any]:
        flagged = self._flagged(slice(None))[1].mean(axis=0)
        regions = {"region": self.panel.regions.names}
        return regions | self._measures(over=(0, 2)) | {"hot_spot_rate": flagged}

    def _calibration(self) -> dict[str, Any]:
        shares = [average(self.outcomes.share_between(*ends)) for ends in pairwise(_PIT_EDGES)]
        return {"pit_from": _PIT_EDGES[:-1], "pit_to": _PIT_EDGES[1:], "share": shares}

    def _timeline(self) -> dict[str, Any]:
        target, crime_type = np.nonzero(~np.isnan(self.observed).all(axis=1))
        return {
            "date": self.panel.dates(self.predictions.targets)[target],
            "crime_type": np.array(self.panel.crime_types)[crime_type],
            "observed": np.nansum(self.observed, axis=1)[target, crime_type],
            "expected": np.nansum(self.mean, axis=1)[target, crime_type],
        }

    def _measures(self, over: tuple[int, ...]) -> dict[str, Any]:
        averages = {name: average(values, over) for name, values in self.per_cell.items()}
        reference = average(self.reference_deviance, over)
        return {
            "rmse": average(self.rmse, over),
            **averages,
            "cells": np.count_nonzero(~np.isnan(self.observed), axis=over),
            "observed": np.nansum(self.observed, over),
            "expected": np.nansum(self.mean, over),
            "skill": 1 - averages["deviance"] / np.where(reference > 0, reference, np.nan),
        }

    def _flagged(self, types: slice) -> tuple[Floats, Mask]:
        """The counts and the hot spots of each scored period, for some types together."""
        observed, mean = (
            np.nansum(each[self.scored, :, types], 2) for each in (self.observed, self.mean)
        )
        return observed, hot_spots.flag(mean, self.areas, self.hot_spot_share)

    def _hot_spots(self, types: slice) -> hot_spots.HotSpotScores:
        scores = hot_spots.score(*self._flagged(types), self.areas)
        # Without geometry the share is one of regions, and PAI, a ratio of densities, is unknown.
        return scores._replace(pai=np.nan) if self.panel.regions.areas_km2 is None else scores
