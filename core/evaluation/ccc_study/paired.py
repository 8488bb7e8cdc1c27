"""Paired differences with their intervals, and the verdict that they give on a claim."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crimecast.arrays import Floats, ReadOnlyArrays
from crimecast.evaluation.measures import average, deviances, gain_interval, series_rmse

HOLDS, FAILS, UNTESTED = "holds", "does not hold", "cannot be tested"
FEWEST_PERIODS = 12  # with fewer, a bootstrap interval is far too narrow
_ROUNDING = 1e-5  # a smaller gain is a solver's tolerance, however steady


@dataclass(frozen=True)
class Losses(ReadOnlyArrays):
    """Each is (period,), and its mean is the score."""

    rmse: Floats
    mae: Floats
    deviance: Floats

    def scores(self) -> dict[str, float]:
        means = {name: float(values.mean()) for name, values in vars(self).items()}
        return means | {"periods": len(self.rmse)}


class Gain(NamedTuple):
    """The share by which one loss is lower than another, and its 95% interval."""

    gain: float = np.nan
    low: float = np.nan
    high: float = np.nan


class Claim(NamedTuple):
    experiment: str
    claim: str
    horizon: int | None
    verdict: str
    reason: str  # how the comparisons that the claim implies came out
    weakest: str  # of those comparisons; the gain is this one's
    gain: float
    low: float
    high: float


def losses(observed: Floats, mean: Floats) -> Losses:
    """Equation 27 is no sum over periods, so each gets its first-order share (the delta method)."""
    periods, errors = len(observed), observed - mean
    each_series = series_rmse(observed, mean)
    counted = np.count_nonzero(~np.isnan(errors), axis=0).clip(1)
    surprise = np.nan_to_num(errors**2 - each_series**2) * periods / counted
    rmse = average(each_series + surprise / (2 * each_series.clip(1e-12)), axis=(1, 2))
    cells = max(int(np.count_nonzero(~np.isnan(errors))), 1) / periods
    mae, deviance = (
        np.nansum(each, axis=(1, 2)) / cells for each in (abs(errors), deviances(observed, mean))
    )
    return Losses(rmse, mae, deviance)


def gain(ours: Floats, theirs: Floats, block: int) -> Gain:
    """Periods that either side lacks are left out."""
    both = ~np.isnan(ours + theirs)
    ours, theirs = ours[both], theirs[both]
    if not theirs.sum() > 0:
        return Gain()
    share = float(1 - ours.sum() / theirs.sum())
    if len(ours) < FEWEST_PERIODS:
        return Gain(share)
    return Gain(share, *gain_interval(ours, theirs, block))


def judge(experiment: str, claim: str, horizon: int | None, gains: Mapping[str, Gain]) -> Claim:
    """A claim holds when every comparison that it implies is a gain beyond chance."""
    measured = {name: each for name, each in gains.items() if not np.isnan(each.low)}
    if not measured:
        weakest, its_gain = next(iter(gains.items()), ("", Gain()))
        reason = "nothing to compare" if np.isnan(its_gain.gain) else "too few periods"
        return Claim(experiment, claim, horizon, UNTESTED, reason, weakest, *its_gain)
    reverse = [name for name, each in measured.items() if each.high < -_ROUNDING]
    weakest = min(reverse or measured, key=lambda name: measured[name].low)
    held = sum(each.low > _ROUNDING for each in measured.values())
    tally = {
        "beyond chance": held,
        "within chance": len(measured) - held - len(reverse),
        "reversed": len(reverse),
        "not measured": len(gains) - len(measured),
    }
    reason = ", ".join(f"{count} {outcome}" for outcome, count in tally.items() if count)
    verdict = FAILS if held < len(measured) else UNTESTED if held < len(gains) else HOLDS
    return Claim(experiment, claim, horizon, verdict, reason, weakest, *measured[weakest])
