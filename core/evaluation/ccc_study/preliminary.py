"""Section III: how counts differ with time, distance, season and type. Nothing here forecasts."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from crimecast.arrays import Floats, Ints
from crimecast.evaluation.ccc_study.paired import Claim, Gain, gain, judge
from crimecast.evaluation.measures import average
from crimecast.evaluation.windows import LENGTHS
from crimecast.tensors.panel import Panel

LONGEST_GAP = {"day": 182, "week": 52, "month": 24}
# Set against a gap of 1. For days it is the same step in the week.
DISTANT_GAP = {"day": 92, "week": 13, "month": 13}
DISTANCE_BANDS = 20
_MOST_PAIRS = 5000  # of regions; more are sampled


class Preliminary(NamedTuple):
    tables: dict[str, pd.DataFrame]
    claims: list[Claim]


def explore(panel: Panel) -> Preliminary:
    band_km, by_band = _differences_by_distance(panel)
    gaps = np.arange(1, min(LONGEST_GAP[panel.calendar.period], panel.periods // 2) + 1)
    by_gap = [average(_differences_in_time(panel, gap), axis=0) for gap in gaps.tolist()]
    means = average(panel.counts, axis=1)
    centres, names = panel.regions.centres_km, panel.regions.names
    east, north = np.full((2, len(names)), np.nan) if centres is None else centres.T
    places = {"region": names, "district": panel.regions.districts, "east_km": east}
    tables = {
        "time_gaps": _by_type(panel, {"gap": gaps}, difference=np.array(by_gap)),
        "distances": _by_type(panel, {"distance_km": band_km}, difference=average(by_band, axis=1)),
        "seasons": _seasons(panel),
        "maps": _by_type(panel, places | {"north_km": north}, mean_count=means),
        "cosines": _cosines(panel),
    }
    return Preliminary(tables, list(_claims(panel, by_band)))


def cosines(counts: Floats) -> Floats:
    """Equation 1 for each pair of types, over the regions and periods that have both."""
    cells = counts.reshape(-1, counts.shape[2])
    known, cells = ~np.isnan(cells), np.nan_to_num(cells)
    norms = np.sqrt((cells**2).T @ known)
    products = norms * norms.T
    return cells.T @ cells / np.where(products > 0, products, np.nan)


def _differences_in_time(panel: Panel, gap: int) -> Floats:
    """(period, crime_type), from each period back to an earlier one."""
    differences = average(abs(panel.counts[:, gap:] - panel.counts[:, :-gap]), axis=0)
    return np.pad(differences, ((min(gap, panel.periods), 0), (0, 0)), constant_values=np.nan)


def _differences_by_distance(panel: Panel) -> tuple[Floats, Floats]:
    """Bands of about as many pairs each: their mean distance, and (band, period, crime_type)."""
    centres = panel.regions.centres_km
    if centres is None or len(centres) < 2:
        return np.empty(0), np.empty((0, *panel.counts.shape[1:]))
    first, second = _pairs(len(centres))
    distances = np.linalg.norm(centres[first] - centres[second], axis=1).round(6)
    edges = np.quantile(distances, np.arange(1, DISTANCE_BANDS) / DISTANCE_BANDS)
    band = np.searchsorted(edges, distances)
    members = [band == each for each in np.unique(band)]
    differences = (abs(panel.counts[first[each]] - panel.counts[second[each]]) for each in members)
    return (
        np.array([distances[each].mean() for each in members]),
        np.array([average(each, axis=0) for each in differences]),
    )


def _pairs(regions: int) -> Ints:
    if regions * (regions - 1) // 2 <= _MOST_PAIRS:
        return np.array(np.triu_indices(regions, 1))
    drawn = np.random.default_rng(0).integers(regions, size=(2, _MOST_PAIRS))
    return drawn[:, drawn[0] != drawn[1]]


def _daily_totals(panel: Panel) -> Floats:
    """(period, crime_type). A period that lacks some regions is scaled up by their usual share."""
    usual = np.nan_to_num(average(panel.counts, axis=1))
    present = (usual[:, None] * ~np.isnan(panel.counts)).sum(axis=0)
    periods = np.arange(panel.periods)
    days = (panel.dates(periods + 1) - panel.dates(periods)).astype(float)[:, None]
    totals = np.nansum(panel.counts, axis=0) * usual.sum(axis=0)
    return totals / np.where(present > 0, present, np.nan) / days


def _seasons(panel: Panel) -> pd.DataFrame:
    """Days are numbered as in a year without 29 February, so that holidays line up."""
    dates = pd.DatetimeIndex(panel.dates())
    day = dates.day_of_year - (dates.is_leap_year & (dates.day_of_year > 59))
    if panel.calendar.period == "week":
        day = (day - 1) // 7 * 7 + 1
    means = pd.DataFrame(_daily_totals(panel)).groupby(day.to_numpy()).mean()
    return _by_type(panel, {"day_of_year": means.index}, crimes_per_day=means.to_numpy())


def _cosines(panel: Panel) -> pd.DataFrame:
    """The correlation is the same cosine once each series' own mean is taken away."""
    departures = panel.counts - average(panel.counts, axis=1)[:, None]
    matrices = {"cosine": cosines(panel.counts), "correlation": cosines(departures)}
    return _by_type(panel, {"other_type": panel.crime_types}, **matrices)


def _by_type(panel: Panel, keys: dict[str, object], **values: Floats) -> pd.DataFrame:
    """A row for each key and type, from arrays of (key, crime_type)."""
    types = pd.DataFrame({"crime_type": panel.crime_types})
    table = types.merge(pd.DataFrame(keys), how="cross")
    return table.assign(**{name: each.T.ravel() for name, each in values.items()})


def _claims(panel: Panel, by_band: Floats) -> Iterator[Claim]:
    unit = panel.calendar.period
    block, distant = LENGTHS[unit].bootstrap_block, DISTANT_GAP[unit]
    claim = partial(judge, "preliminary", horizon=None)

    def each_type(smaller: Floats, larger: Floats) -> dict[str, Gain]:
        columns = zip(panel.crime_types, smaller.T, larger.T, strict=True)
        return {name: gain(ours, theirs, block) for name, ours, theirs in columns}

    in_time = each_type(*(_differences_in_time(panel, gap) for gap in (1, distant)))
    yield claim(f"Counts differ less 1 {unit} apart than {distant} apart", gains=in_time)
    far = average(by_band[len(by_band) // 2 :], axis=0)
    in_space = each_type(by_band[0], far) if len(by_band) > 1 else {}
    yield claim("Counts differ less between near regions than far ones", gains=in_space)

    totals, half_year = _daily_totals(panel), panel.calendar.periods_per_year // 2
    spring = np.flatnonzero(pd.DatetimeIndex(panel.dates()).month[:-half_year] == 3)
    seasonal = each_type(totals[spring], totals[spring + half_year])
    yield claim("Crime rises from March to September", gains=seasonal)

    shuffled = np.random.default_rng(0).permutation(len(panel.counts))
    for text, moved in (
        ("Types are more alike than with regions shuffled", panel.counts[shuffled]),
        ("Types are more alike than with dates shifted", np.roll(panel.counts, distant - 1, 1)),
    ):
        yield claim(text, gains=_alike(panel, moved, block))


def _alike(panel: Panel, moved: Floats, block: int) -> dict[str, Gain]:
    """On 1 − cosine, which is half the squared distance of two types scaled to length 1."""
    lengths = np.sqrt(average(panel.counts**2, axis=(0, 1)))
    real, moved = (each / np.where(lengths > 0, lengths, np.nan) for each in (panel.counts, moved))
    gains = {}
    for (first, name), (second, other) in combinations(enumerate(panel.crime_types), 2):
        as_is, apart = (
            average((real[..., first] - each[..., second]) ** 2, axis=0) for each in (real, moved)
        )
        gains[f"{name} and {other}"] = gain(as_is, apart, block)
    return gains
