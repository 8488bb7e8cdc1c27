"""Flag the regions with the densest forecast, and score the choice."""

from typing import NamedTuple

import numpy as np

from crimecast.arrays import Floats, Ints, Mask


class HotSpotScores(NamedTuple):
    area_share: float  # of the city that was flagged
    hit_rate: float  # the share of crime that fell in it
    pai: float  # hit rate over area share; 1 is chance
    pei: float  # hits over the most that any choice of that much area could have had


def by_density(counts: Floats, areas: Floats) -> Ints:
    """Order the last axis, densest first. Ties go to the region whose name sorts first."""
    return np.argsort(-counts / areas, axis=-1, kind="stable")


def flag(mean: Floats, areas: Floats, share: float) -> Mask:
    """(..., region): the densest regions that fit in `share` of the area, and at least one."""
    order = by_density(mean, areas)
    fits = np.cumsum(areas[order], axis=-1) <= share * areas.sum() * (1 + 1e-9)
    fits[..., 0] = True
    flagged = np.empty_like(fits)
    np.put_along_axis(flagged, order, fits, axis=-1)
    return flagged


def score(observed: Floats, flagged: Mask, areas: Floats) -> HotSpotScores:
    """Pool the periods of (period, region) arrays. Undefined, so NaN, when no crime occurred.

    The best choice among unequal areas is a knapsack problem. It is bounded here by letting the
    last region be split, which is exact on a grid and otherwise makes PEI* a little low.
    """
    crimes = np.nan_to_num(observed)
    flagged_area = flagged @ areas
    area_share = float(flagged_area.mean() / areas.sum())
    if not crimes.any():
        return HotSpotScores(area_share, np.nan, np.nan, np.nan)
    order = by_density(crimes, areas)
    room = flagged_area[:, None] - (np.cumsum(areas[order], axis=1) - areas[order])
    best = (np.take_along_axis(crimes, order, axis=1) * np.clip(room / areas[order], 0, 1)).sum()
    hits = crimes[flagged].sum()
    hit_rate = float(hits / crimes.sum())
    return HotSpotScores(area_share, hit_rate, hit_rate / area_share, float(hits / best))
