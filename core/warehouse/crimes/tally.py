"""Apply every rule to the rows from one day on, and count those that remain."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from itertools import product

import numpy as np
import pandas as pd

from crimecast.arrays import Ints, Mask
from crimecast.sources.database import Connection
from crimecast.sql import query
from crimecast.warehouse.crimes.coverage import (
    Coverage,
    coverage_table,
    find_coverage,
    shared_periods,
)
from crimecast.warehouse.crimes.days import (
    MONTHS,
    first_day,
    period_of,
    period_start,
    to_date,
    to_dates,
)
from crimecast.warehouse.crimes.fates import OUTCOMES, Fate
from crimecast.warehouse.crimes.finding import Finding
from crimecast.warehouse.crimes.limits import check_size
from crimecast.warehouse.crimes.outages import Outage, find_outages
from crimecast.warehouse.crimes.overlaps import (
    drop_repeated_ids,
    mark_incomplete_totals,
    settle_overlaps,
)
from crimecast.warehouse.crimes.pile_ups import FINE_GRID_KM, find_pile_ups, on_pile_ups
from crimecast.warehouse.crimes.placer import UNLOCATED
from crimecast.warehouse.crimes.plan import Plan
from crimecast.warehouse.crimes.rows import Rows, joint_keys, read_rows, sum_by


@dataclass(frozen=True)
class Tally:
    # Rows for the tables of these names, from the first day tallied.
    counts: pd.DataFrame
    area_counts: pd.DataFrame
    row_fates: pd.DataFrame
    region_months: pd.DataFrame
    pile_ups: pd.DataFrame
    blank_cells: pd.DataFrame
    overlaps: list[Finding]
    # These span the whole history.
    all_region_months: pd.DataFrame
    all_pile_ups: pd.DataFrame
    coverage: pd.DataFrame
    outages: list[Outage]
    verdicts: list[tuple]  # a day, then what was decided about it with the help of later rows


def tally(connection: Connection, plan: Plan, since: int) -> Tally:
    """`since` begins a quarter, and what the warehouse holds before it must still be true."""
    first = to_date(since)
    known = connection.execute(query("crimes/pile_ups_before"), {"since": first}).df()
    before = {"month": first.replace(day=1)}
    earlier = connection.execute(query("crimes/region_months_before"), before).df()
    rows = read_rows(connection, plan, since)
    overlaps = _choose_rows(plan, rows, since)
    region, names, pile_ups = _place(plan, rows, known, earlier["region"].unique().tolist())
    periods = period_of(plan.calendar, np.arange(plan.start, plan.stop)).astype(np.int32)
    types = len(plan.labels.wanted_types)
    check_size(len(names) - 1, int(np.ptp(periods)) + 1, types, plan.config.regions.busiest)
    period_starts, offset = first_day(plan.calendar, periods), rows.day - plan.start
    period, month = periods[offset], period_of(MONTHS, period_starts).astype(np.int32)[offset]

    months = _region_months(plan, rows, region, names, period, month)
    history = _joined(earlier, months)
    coverage, outages = _coverage(plan, history, names), list(find_outages(history))
    silent = _drop_outages(plan, rows, outages, names, region, period)
    blanks = _drop_part_periods(rows, coverage, region, period)
    if rows.withdrawn.any():
        blanks = pd.concat([blanks, _withdrawn_cells(rows, region, period)], ignore_index=True)
    if (rows.fate == Fate.PART_PERIOD).any():
        months = _region_months(plan, rows, region, names, period, month)
        history = _joined(earlier, months)
    wanted = pd.Index(names).get_indexer(history.loc[history["wanted"], "region"].unique())
    missing = pd.concat([silent, blanks, _earlier_blanks(connection, plan, first, names)])
    counted = (rows.fate == Fate.COUNTED) & (rows.count > 0)
    at = slice(None) if counted.all() else counted  # a slice copies nothing
    with ThreadPoolExecutor(1) as second_core:
        counts = second_core.submit(_counts, plan, rows, at, period_starts, region, names, "region")
        area_counts = _area_counts(plan, rows, at, region, names)
        row_fates = _row_fates(plan, rows, month)
    return Tally(
        counts=counts.result(),
        area_counts=area_counts,
        row_fates=row_fates,
        region_months=months,
        pile_ups=pile_ups,
        blank_cells=pd.DataFrame(
            {
                "date": to_dates(first_day(plan.calendar, blanks["start"])),
                "region": np.array(names, dtype=object)[blanks["region"]],
                "crime_type": np.array(plan.labels.types, dtype=object)[blanks["type"]],
            }
        ),
        overlaps=overlaps,
        all_region_months=history,
        all_pile_ups=pd.concat([known, pile_ups]),
        coverage=coverage_table(plan, coverage, names, np.sort(wanted), missing),
        outages=outages,
        verdicts=[
            *shared_periods(plan, coverage, history, names),
            *(
                (int(period_start(plan.calendar, each.start)), each.source, sorted(each.regions))
                for each in outages
            ),
        ],
    )


def _joined(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([earlier, later], ignore_index=True) if len(earlier) else later


def _choose_rows(plan: Plan, rows: Rows, since: int) -> list[Finding]:
    mark_incomplete_totals(rows)
    overlaps = settle_overlaps(plan, rows, since)
    if plan.timeline.loads["has_ids"].any():
        drop_repeated_ids(plan, rows)
    if len(plan.labels.wanted_types) < len(plan.labels.types):
        by_type = plan.labels.type_fates[rows.crime_type]
        left_out = (by_type != Fate.COUNTED) & ~np.isin(
            rows.fate, [Fate.SUPERSEDED, Fate.REPEATED_ID]
        )
        rows.fate[left_out] = by_type[left_out]
    return overlaps


def _place(
    plan: Plan, rows: Rows, known_pile_ups: pd.DataFrame, earlier_regions: list[str]
) -> tuple[Ints, list[str], pd.DataFrame]:
    """Each row's position in a list of regions that begins with UNLOCATED, and new pile-ups."""
    placer = plan.placer
    by_point: Ints = np.zeros(len(rows.day), dtype=np.int32)
    names = [UNLOCATED]
    if plan.by_points.any():
        by_point, names = placer.code_points(rows.lat, rows.lon)
    on_map = np.flatnonzero((by_point > 0) & (rows.fate == Fate.COUNTED))
    pile_ups = find_pile_ups(rows, on_map, plan.calendar, known_pile_ups)
    if placer.kind == "grid" and placer.grid_km < FINE_GRID_KM:
        by_point[on_pile_ups(rows, pd.concat([known_pile_ups, pile_ups]))] = 0
    for position, source in enumerate(plan.sources):
        if (source.mapped != source.covered).any():
            by_point[(rows.source == position) & ~source.on(source.mapped, rows.day)] = 0
    area_regions = [] if plan.by_points.all() else placer.place_names(plan.labels.areas).tolist()
    codes, distinct = pd.factorize(np.array([*names, *area_regions, *earlier_regions], object))
    region = codes.astype(np.int32)[by_point]
    if area_regions:
        named = ~plan.by_points[rows.source]
        by_area = np.append(codes[len(names) : len(names) + len(area_regions)], 0)
        region[named] = by_area[rows.area[named]]
    return region, distinct.tolist(), pile_ups


def _region_months(
    plan: Plan, rows: Rows, region: Ints, names: list[str], period: Ints, month: Ints
) -> pd.DataFrame:
    wanted = np.isin(rows.fate, [Fate.COUNTED, Fate.BLANK, Fate.BESIDE_BLANK], kind="table")
    place, places = pd.factorize(
        region.astype(np.int64) * (len(plan.labels.areas) + 1) + rows.area + 1
    )
    (months, sources, at, is_wanted), counts = sum_by(
        [month, rows.source, place, wanted], rows.count
    )
    regions, areas = np.divmod(places[at], len(plan.labels.areas) + 1)
    first = np.full(len(names), period.max(initial=0), dtype=period.dtype)
    np.minimum.at(first, region, np.where(wanted, period, first[0]))
    month_starts = first_day(MONTHS, months)
    return pd.DataFrame(
        {
            "month": to_dates(month_starts),
            "source": pd.Categorical.from_codes(sources, [each.name for each in plan.sources]),
            "region": pd.Categorical.from_codes(regions, names),
            "area": pd.Categorical.from_codes(areas - 1, pd.Index(plan.labels.areas, dtype=str)),
            "first_date": to_dates(
                np.maximum(first_day(plan.calendar, first[regions]), month_starts)
            ),
            "count": counts,
            "wanted": is_wanted.astype(bool),
        }
    )


def _coverage(plan: Plan, months: pd.DataFrame, names: list[str]) -> Coverage:
    totals = months.groupby(["source", "region"], observed=True)["count"].sum().reset_index()
    at = (
        pd.Index([source.name for source in plan.sources]).get_indexer(totals["source"]),
        pd.Index(names).get_indexer(totals["region"]),
    )
    counts = np.zeros((len(plan.sources), len(names)))
    held = np.zeros(counts.shape, dtype=bool)
    counts[at], held[at] = totals["count"], True
    return find_coverage(plan, counts, held)


def _cells(regions: Ints, types: Ints, starts: Ints, stops: Ints) -> pd.DataFrame:
    return pd.DataFrame({"region": regions, "type": types, "start": starts, "stop": stops})


def _drop_outages(
    plan: Plan, rows: Rows, outages: list[Outage], names: list[str], region: Ints, period: Ints
) -> pd.DataFrame:
    """Returns the cells that they leave missing."""
    cells: list[tuple] = []
    for outage in outages:
        regions = pd.Index(names).get_indexer(outage.regions)
        start, stop = period_of(plan.calendar, [outage.start, outage.stop - 1]) + np.arange(2)
        inside = np.isin(region, regions) & (period >= start) & (period < stop)
        rows.fate[inside & (rows.fate == Fate.COUNTED)] = Fate.IN_GAP
        cells += product(regions, plan.labels.wanted_types, [start], [stop])
    return _cells(*np.array(cells, dtype=np.int64).reshape(-1, 4).T)


def _earlier_blanks(
    connection: Connection, plan: Plan, first: date, names: list[str]
) -> pd.DataFrame:
    blanks = connection.execute(query("crimes/blank_cells_before"), {"since": first}).df()
    periods = period_of(plan.calendar, blanks["day"])
    types = pd.Index(plan.labels.types).get_indexer(blanks["crime_type"])
    return _cells(pd.Index(names).get_indexer(blanks["region"]), types, periods, periods + 1)


def _drop_part_periods(rows: Rows, coverage: Coverage, region: Ints, period: Ints) -> pd.DataFrame:
    """Returns the blank cells that no other source fills."""
    counted = rows.fate == Fate.COUNTED
    partial = np.zeros(len(period), dtype=bool)
    if not coverage.patterns.all():
        partial = ~coverage.holds(region, rows.crime_type, period)
    blank = rows.fate == Fate.BLANK
    if blank.any():
        cells = joint_keys(rows.day, rows.area, rows.crime_type)
        blank &= ~np.isin(cells, cells[counted])
        totals = joint_keys(period, region, rows.crime_type)
        partial |= np.isin(totals, totals[blank])
    rows.fate[counted & partial] = Fate.PART_PERIOD
    return _cells(region[blank], rows.crime_type[blank], period[blank], period[blank] + 1)


def _withdrawn_cells(rows: Rows, region: Ints, period: Ints) -> pd.DataFrame:
    """An area or type that the winning release lacks is missing in the overlap, and not zero."""
    cells = _cells(region, rows.crime_type, period, period + 1)
    releases = joint_keys(rows.source, period)
    beaten = cells[np.isin(releases, releases[rows.withdrawn])]
    kept = cells[rows.fate != Fate.SUPERSEDED]
    grid = beaten.drop(columns="type").drop_duplicates()
    grid = grid.merge(beaten.drop(columns="region").drop_duplicates())
    in_region, of_type = (
        pd.MultiIndex.from_frame(grid[key]).isin(pd.MultiIndex.from_frame(kept[key]))
        for key in (["start", "region"], ["start", "type"])
    )
    return grid[~(in_region & of_type)]


def _counts(
    plan: Plan,
    rows: Rows,
    at: Mask | slice,
    dated: Ints,
    place: Ints,
    names: list[str],
    column: str,
) -> pd.DataFrame:
    """`dated` gives, for each day of the plan, the date under which it is counted."""
    dates = dated.astype(np.int32)[rows.day[at] - plan.start]
    (days, places, types), counts = sum_by([dates, place[at], rows.crime_type[at]], rows.count[at])
    return pd.DataFrame(
        {
            "date": to_dates(days),
            column: pd.Categorical.from_codes(places, names),
            "crime_type": pd.Categorical.from_codes(types, pd.Index(plan.labels.types, dtype=str)),
            "count": counts,
        },
        copy=False,
    )


def _area_counts(
    plan: Plan, rows: Rows, at: Mask | slice, region: Ints, names: list[str]
) -> pd.DataFrame:
    codes, distinct = pd.factorize(np.array([*names, *plan.labels.areas], dtype=object))
    area = region
    if plan.names_areas.any() and plan.placer.kind != "names":
        area = np.append(codes[len(names) :], 0).astype(np.int32)[rows.area]  # NO_AREA is last
        if not plan.names_areas.all():
            area = np.where(plan.names_areas[rows.source], area, region)
    return _counts(
        plan, rows, at, np.arange(plan.start, plan.stop), area, distinct.tolist(), "area"
    )


def _row_fates(plan: Plan, rows: Rows, month: Ints) -> pd.DataFrame:
    (sources, months, fates), totals = sum_by(
        [rows.source, month, rows.fate], np.ones(len(month), np.int8)
    )
    read = pd.DataFrame(
        {"position": sources, "month": to_dates(first_day(MONTHS, months)), "fate": fates}
    ).assign(row_count=totals, drop_reason="")
    days = plan.timeline.days
    unread = days[days["fate"] != Fate.COUNTED].groupby(["position", "fate", "drop_reason"])
    table = pd.concat([read, unread["row_count"].sum().reset_index()])
    outcomes = [
        OUTCOMES.get(fate, ("dropped", reason))
        for fate, reason in zip(table["fate"], table["drop_reason"], strict=True)
    ]
    return pd.DataFrame(outcomes, columns=["outcome", "reason"]).assign(
        source=[plan.sources[position].name for position in table["position"]],
        month=table["month"].to_numpy(),
        row_count=table["row_count"].to_numpy(),
    )
