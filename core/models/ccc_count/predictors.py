"""What the counts up to an origin say about each series: its long-run share, and recent shifts."""

from dataclasses import dataclass

import numpy as np

from crimecast.arrays import Floats, Ints
from crimecast.models.ccc_count.history import History, decayed_sums
from crimecast.models.ccc_count.pools import NEIGHBOURS, OTHER_TYPES, OWN, Pools

LONG_RUN = "long-run rate"
NO_DECAY = 1e12
BREAK_SDS = 4.0
USUAL_BREAK_WEIGHT = 1.0
PADDING = {OWN: 10.0, OTHER_TYPES: 10.0, NEIGHBOURS: 3.0}  # in crimes
USUAL_WEIGHT = 0.05
REPEAT_PADDING = 1.0


@dataclass(frozen=True)
class Sums:
    """Each is (half-life, crime_type, region, origin). The first half-life is the long run."""

    counts: Floats
    exposure: Floats  # the city's crimes of that type, while the series was observed

    def at(self, slot: int) -> "Sums":
        return Sums(self.counts[..., slot : slot + 1], self.exposure[..., slot : slot + 1])


@dataclass(frozen=True)
class Predictors:
    design: Floats  # (crime_type, column, region, origin)
    groups: list[str]  # what explanations call each column
    usual_weights: Floats  # (column,) the centre of their prior
    breaks: Floats  # (crime_type, region, origin): the log size of any shift too large for noise


def sums_at(history: History, counts: Floats, exposure: Floats, origins: Ints) -> Sums:
    scales = history.scales
    half_lives = (scales.long_run_half_life, *scales.recent_half_lives)
    if not history.settings.temporal:
        half_lives = (NO_DECAY,)
    return Sums(*(decayed_sums(each, half_lives, origins) for each in (counts, exposure)))


def predictors(sums: Sums, share: Floats, strength: float, pools: Pools) -> Predictors:
    """Log ratios of recent counts to what the long-run `share` expected, for every pool."""
    columns = [
        (LONG_RUN, 0.0, np.ones_like(share)),
        (LONG_RUN, 0.0, strength / (strength + sums.counts[0])),
    ]
    expected = share * sums.exposure
    for scale, (counts, mean) in enumerate(zip(sums.counts, expected, strict=True)):
        pooled = zip(pools.groups, pools.of(counts), pools.of(mean), strict=True)
        for group, in_pool, expected_in_pool in pooled:
            columns.append(
                (
                    group,
                    USUAL_WEIGHT * (scale > 0),
                    _log_ratio(in_pool, expected_in_pool, PADDING[group]),
                )
            )
        if scale:
            # One crime makes another likelier nearby, however low the rate.
            columns.append((OWN, USUAL_WEIGHT / 2, _log_ratio(counts, mean, REPEAT_PADDING)))
    breaks = np.zeros_like(share)
    if len(expected) > 1:
        breaks, certainty = _break(sums.counts[-2:], expected[-2:])
        # The ratios would tell the same news again.
        for _, _, ratios in columns[2:]:
            ratios *= 1 - certainty
        columns.append((OWN, USUAL_BREAK_WEIGHT, breaks))
    groups, usual_weights, values = zip(*columns, strict=True)
    return Predictors(np.stack(values, axis=1), list(groups), np.array(usual_weights), breaks)


def _log_ratio(counts: Floats, expected: Floats, padding: float) -> Floats:
    """Padding both sides damps the ratios that rest on few crimes."""
    return np.log((counts + padding) / (expected + padding))


def _break(counts: Floats, expected: Floats) -> tuple[Floats, Floats]:
    """The log ratio beyond what noise or drift could explain, and how sure that is, from 0 to 1.

    A venue may have opened, or closed.
    """
    root = np.sqrt(expected + 0.5)
    allowed = BREAK_SDS * np.sqrt(0.125 + 0.001 * expected)
    seen = np.sqrt(counts + 0.5)
    beyond = np.clip(np.abs(seen - root) / allowed - 1, 0, 1)
    faster, slower = 2 * beyond * np.log(seen / root)
    return np.where(np.abs(faster) > np.abs(slower), faster, slower), beyond.max(axis=0)
