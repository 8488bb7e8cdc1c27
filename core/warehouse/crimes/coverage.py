"""The whole periods that the sources cover, for each region and type."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimecast.arrays import Floats, Ints, Mask
from crimecast.warehouse.crimes.days import (
    MONTHS,
    first_day,
    period_of,
    period_start,
    runs,
    to_dates,
)
from crimecast.warehouse.crimes.plan import Plan

_SURPRISING = 10.0  # expected crimes at which a region or type's absence is no longer chance
_MONTH_SLACK_DAYS = 7


@dataclass(frozen=True)
class Coverage:
    """Regions, and types, that the same sources cover form one class."""

    first_period: int
    region_class: Ints  # (region,)
    type_class: Ints  # (type,)
    pattern_of: Ints  # (region class, type class)
    patterns: Mask  # (pattern, period)

    def holds(self, regions: Ints, types: Ints, periods: Ints) -> Mask:
        pattern = self.pattern_of[self.region_class[regions], self.type_class[types]]
        return self.patterns[pattern, periods - self.first_period]


def find_coverage(plan: Plan, region_counts: Floats, regions_held: Mask) -> Coverage:
    """Both arrays are (source, region), and region 0 is `unlocated`."""
    type_counts = np.zeros((len(plan.sources), len(plan.labels.types)))
    types_held = np.zeros(type_counts.shape, dtype=bool)
    held = plan.labels.held
    np.add.at(type_counts, (held["position"], held["type"]), held["count"])
    types_held[held["position"], held["type"]] = True
    days = np.array([max(source.covered.sum(), 1) for source in plan.sources])
    places = _in_scope(region_counts[:, 1:], regions_held[:, 1:], days)
    # Every source covers `unlocated`, which alone needs no coordinates; the extra row marks that.
    scopes = np.vstack(
        [np.column_stack([np.ones(len(days), bool), places]), np.arange(places.shape[1] + 1) > 0]
    )
    region_classes, region_class = np.unique(scopes.T, axis=0, return_inverse=True)
    type_scopes = _in_scope(type_counts, types_held, days)
    type_classes, type_class = np.unique(type_scopes.T, axis=0, return_inverse=True)
    first, last = period_of(plan.calendar, [plan.start, plan.stop - 1])
    edges = first_day(plan.calendar, np.arange(first, last + 2))
    numbers: dict[bytes, int] = {}
    patterns: list[Mask] = []
    pattern_of = np.zeros((len(region_classes), len(type_classes)), dtype=np.int32)
    for pair in np.ndindex(pattern_of.shape):
        sources = region_classes[pair[0]] & np.append(type_classes[pair[1]], True)
        if sources.tobytes() not in numbers:
            numbers[sources.tobytes()] = len(patterns)
            patterns.append(_whole_periods(plan, np.flatnonzero(sources[:-1]), sources[-1], edges))
        pattern_of[pair] = numbers[sources.tobytes()]
    return Coverage(int(first), region_class, type_class, pattern_of, np.array(patterns))


def _in_scope(counts: Floats, held: Mask, days: Ints) -> Mask:
    """(source, item): the regions or types that each source would show, had they any crime.

    One month's file lacks quiet cells and rare types by chance, and those are zeros. Sources of
    the same scope form a family, and each covers what the family holds, unless its absence is
    too surprising to be chance.
    """
    scope = held.copy()
    families: list[list[int]] = []
    totals: list[Floats] = []
    for source, own in enumerate(counts):
        family = None
        for number, members in enumerate(families):
            pooled, pooled_days = totals[number], days[members].sum()
            size = _relative_size(own, days[source], pooled, pooled_days)
            if _spans(own, pooled, size):
                scope[source] |= (pooled > 0) & (size * pooled < _SURPRISING)
                if _spans(pooled, own, _relative_size(pooled, pooled_days, own, days[source])):
                    family = number
        if family is None:
            families.append([source])
            totals.append(own.copy())
        else:
            families[family].append(source)
            totals[family] += own
    for members, pooled in zip(families, totals, strict=True):
        seen = np.zeros(len(pooled), dtype=bool)
        for source in members:
            seen |= held[source]
            size = _relative_size(counts[source], days[source], pooled, days[members].sum())
            scope[source] |= ~seen & (pooled > 0) & (size * pooled < _SURPRISING)
    return scope


def _relative_size(own: Floats, own_days: int, other: Floats, other_days: int) -> float:
    """The crimes that a source would hold of the other's items, for each that the other holds."""
    return min(own_days / other_days, own.sum() / max(other.sum(), 1))


def _spans(own: Floats, other: Floats, size: float) -> bool:
    """Whether `own` lacks no more of the other's items than chance explains."""
    pooled = (own + other)[own + other > 0]
    all_other, all_own = (1 / (1 + size)) ** pooled, (size / (1 + size)) ** pooled
    lacked, by_chance = np.sum((other > 0) & (own == 0)), all_other.sum()
    shared = np.sum((other > 0) & (own > 0))
    shared_by_chance = min((1 - all_other - all_own).sum(), np.sum(other > 0) - by_chance)
    allowed = by_chance + 3 * np.sqrt((all_other * (1 - all_other)).sum()) + 0.15 * shared
    return bool(lacked <= allowed and shared > max(shared_by_chance / 2, 0))


def _whole_periods(plan: Plan, positions: Ints, needs_points: bool, edges: Ints) -> Mask:
    covered, reach, slack = np.zeros((3, edges[-1] - edges[0]), dtype=bool)
    for position in positions:
        source = plan.sources[position]
        start, stop = source.start - edges[0], source.stop - edges[0]
        own = source.mapped if needs_points and plan.by_points[position] else source.covered
        covered[start : start + len(own)] |= own
        for flags, days in (
            (reach, source.quiet_days),
            (slack, min(source.quiet_days, _MONTH_SLACK_DAYS)),
        ):
            flags[max(start - days, 0) : start] = flags[stop : stop + days] = True
    # Between two sparse files, a few days with no crime are zeros.
    for start, stop in runs(~covered):
        if start > 0 and stop < len(covered) and reach[start:stop].all():
            covered[start:stop] = True
    if plan.calendar.period == "month":
        covered |= slack
    return np.logical_and.reduceat(covered, edges[:-1] - edges[0])


def shared_periods(
    plan: Plan, coverage: Coverage, region_months: pd.DataFrame, names: list[str]
) -> Iterator[tuple]:
    """Each period that a source has only part of: its first day, and the series that are whole.

    That turns on what the other sources span, which rows of any later date can change.
    """
    edges = [
        source.start + edge
        for source in plan.sources
        for edge in np.ravel([*runs(source.covered), *runs(source.mapped)])
    ]
    starts = period_start(plan.calendar, edges)
    types = plan.labels.wanted_types
    for start in np.unique(starts[starts != edges]).tolist():
        in_month = region_months["month"] == to_dates(period_start(MONTHS, start))
        regions = sorted(set(region_months.loc[in_month, "region"]))
        at = pd.Index(names).get_indexer(regions)[:, None]
        whole = coverage.holds(at, types, period_of(plan.calendar, start))
        if whole.any():
            yield (start,) if whole.all() else (start, regions, plan.labels.types, whole)


def coverage_table(
    plan: Plan, coverage: Coverage, names: list[str], regions: Ints, missing: pd.DataFrame
) -> pd.DataFrame:
    """The runs for these regions, less the periods [start, stop) of each row of `missing`."""
    index = pd.MultiIndex.from_product(
        [regions, plan.labels.wanted_types], names=["region", "type"]
    )
    series = index.to_frame(index=False)
    pattern = coverage.pattern_of[
        coverage.region_class[series["region"]], coverage.type_class[series["type"]]
    ]
    patterns = [runs(flags) for flags in coverage.patterns]
    edges = np.maximum(missing[["start", "stop"]].to_numpy() - coverage.first_period, 0)
    for key, at in missing.groupby(["region", "type"]).indices.items():
        if key in index:
            row = index.get_loc(key)
            flags = coverage.patterns[pattern[row]].copy()
            for start, stop in edges[at]:
                flags[start:stop] = False
            pattern[row] = len(patterns)
            patterns.append(runs(flags))
    series["pattern"] = pattern
    spans = pd.DataFrame(
        [(number, *run) for number, found in enumerate(patterns) for run in found],
        columns=["pattern", "start", "stop"],
        dtype=np.int64,
    )
    table = series.merge(spans)
    start, stop = (
        to_dates(first_day(plan.calendar, table[edge] + coverage.first_period))
        for edge in ("start", "stop")
    )
    return pd.DataFrame(
        {
            "region": pd.Categorical.from_codes(table["region"], names),
            "crime_type": pd.Categorical.from_codes(table["type"], plan.labels.types),
            "start_date": start,
            "end_date": stop,
        }
    )
