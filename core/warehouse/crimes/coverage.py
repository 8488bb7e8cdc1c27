"""The whole periods that the sources cover, for each region and type."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimecast.arrays import Floats, Ints, Mask
from crimecast.warehouse.crimes.days import first_day, period_of, runs, to_dates
from crimecast.warehouse.crimes.plan import Plan

_SURPRISING = 10.0  # expected crimes at which a region or type's absence is no longer chance
_SPANS = 0.8  # the share of the expected regions or types that a source of the same scope holds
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
    patterns = []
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
            expected = _expected(pooled, pooled_days, own.sum(), days[source])
            if _spans(held[source], expected):
                scope[source] |= (pooled > 0) & (expected < _SURPRISING)
                back = _expected(own, days[source], pooled.sum(), pooled_days)
                family = number if _spans(pooled > 0, back) else family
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
            expected = _expected(pooled, days[members].sum(), counts[source].sum(), days[source])
            scope[source] |= ~seen & (pooled > 0) & (expected < _SURPRISING)
    return scope


def _expected(counts: Floats, days: int, other_total: float, other_days: int) -> Floats:
    """What another source of the same scope would hold of each item."""
    return counts * min(other_days / days, other_total / max(counts.sum(), 1))


def _spans(held: Mask, expected: Floats) -> bool:
    """Whether about as many of the items turn up as chance would give."""
    likely = -np.expm1(-expected)
    if likely.sum() == 0:
        return False
    if held[expected > 0].sum() >= _SPANS * likely.sum():
        return True
    # In a small file most items turn up once or not at all, so ask only that none is foreign.
    familiar = held[expected > 0].sum() >= 0.5 * held.sum()
    return bool(familiar and (likely * ~held).sum() <= (likely * (1 - likely)).sum() * 1.25 + 1)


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


def coverage_table(
    plan: Plan, coverage: Coverage, names: list[str], regions: Ints, blanks: list[Ints]
) -> pd.DataFrame:
    """The runs for these regions. `blanks` is the region, type and period of each missing cell."""
    region, crime_type = (
        each.ravel() for each in np.meshgrid(regions, plan.labels.wanted_types, indexing="ij")
    )
    pattern = coverage.pattern_of[coverage.region_class[region], coverage.type_class[crime_type]]
    series = pd.DataFrame({"region": region, "type": crime_type, "pattern": pattern})
    patterns = [runs(flags) for flags in coverage.patterns]
    by_series = pd.Series(blanks[2]).groupby(blanks[:2])
    for (at_region, at_type), periods in by_series:
        row = np.searchsorted(regions, at_region) * len(plan.labels.wanted_types)
        row += np.searchsorted(plan.labels.wanted_types, at_type)
        flags = coverage.patterns[pattern[row]].copy()
        flags[periods.to_numpy() - coverage.first_period] = False
        series.iat[row, 2] = len(patterns)
        patterns.append(runs(flags))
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
