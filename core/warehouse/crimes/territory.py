"""Tell two exports of one place from the exports of two neighbours."""

import numpy as np
import shapely

from crimecast.arrays import Floats, Ints, Mask
from crimecast.errors import CrimecastError
from crimecast.warehouse.crimes.labels import NO_AREA
from crimecast.warehouse.crimes.plan import Contest, Plan
from crimecast.warehouse.crimes.rows import Rows, joint_keys

_NEIGHBOURS = 20
_SAMPLE = 2_000
_MARGIN_KM = 0.2


def twin_share(rows: Rows, first: Ints, second: Ints) -> float | None:
    """Of the smaller set's rows, the share with a row of the same day and spot in the other.

    None without coordinates.
    """
    fewer, more = sorted((at[rows.lat[at] != 0] for at in (first, second)), key=len)
    return float(_has_twin(rows, fewer, more).mean()) if len(fewer) else None


def _has_twin(rows: Rows, these: Ints, others: Ints) -> Mask:
    both = np.concatenate([these, others])
    keys = joint_keys(rows.day[both], rows.point_keys(both))
    return np.isin(keys[: len(these)], keys[len(these) :])


def same_ground(plan: Plan, contest: Contest, rows: Rows, winning: Ints, losing: Ints) -> Mask:
    """For each of the loser's rows, whether it lies where the winner also counts."""
    pair = [contest.winner, contest.loser]
    winner, loser = (set(plan.holdings[each]["place"]) - {NO_AREA} for each in pair)
    both_named = plan.names_areas[pair].all()
    if both_named and not winner.isdisjoint(loser):
        return _by_names(plan, contest, rows, winning, losing, winner)
    if all(plan.sources[each].located for each in pair):
        if any(plan.sources[each].is_small for each in pair):
            return _by_outlines(plan, contest, rows, winning, losing)
        return _by_points(plan, rows, winning, losing)
    if both_named:
        _check_levels(plan, contest, rows, winning, losing)
    return np.full(len(losing), not both_named)


def _check_levels(plan: Plan, contest: Contest, rows: Rows, winning: Ints, losing: Ints) -> None:
    """Wards and boroughs share no name, yet they hold the same crimes and must not add up."""
    areas = sorted(len(np.unique(rows.area[at])) for at in (winning, losing))
    types = len(plan.labels.types)
    totals = [np.bincount(rows.crime_type[at], rows.count[at], types) for at in (winning, losing)]
    if areas[1] >= 3 * areas[0] and np.abs(totals[0] - totals[1]).sum() < 0.1 * totals[0].sum():
        raise CrimecastError(
            f"{plan.sources[contest.winner].name} and {plan.sources[contest.loser].name} hold "
            f"nearly the same totals in {areas[0]:,} and {areas[1]:,} differently named areas, so "
            "they seem to be the same crimes at two levels. Keep one level in each project."
        )


def _by_names(
    plan: Plan, contest: Contest, rows: Rows, winning: Ints, losing: Ints, held: set[int]
) -> Mask:
    if plan.sources[contest.winner].layout == "incidents" and _only_spill(plan, contest):
        return np.zeros(len(losing), dtype=bool)
    named = rows.area[losing] != NO_AREA
    return _with_the_majority(np.isin(rows.area[losing], list(held)), named)


def _only_spill(plan: Plan, contest: Contest) -> bool:
    """Whether the areas in common are ones where each force records a few crimes next door."""
    rates = []
    for position in (contest.winner, contest.loser):
        held = plan.holdings[position]
        held = held[held["place"] != NO_AREA]
        counts = np.bincount(held["place"], held["count"], len(plan.labels.areas))
        rates.append(counts / plan.sources[position].covered.sum())
    lesser, greater = np.minimum(*rates), np.maximum(*rates)
    in_common = lesser.sum()
    return bool(
        in_common < 0.15 * min(rate.sum() for rate in rates)
        and in_common < 0.2 * greater[lesser > 0].sum()
    )


def _by_outlines(plan: Plan, contest: Contest, rows: Rows, winning: Ints, losing: Ints) -> Mask:
    """A few points say little of how two sets mix, so compare the outlines of whole small files."""

    def located(at: Ints) -> tuple[Mask, Floats]:
        usable = plan.placer.is_in_city(rows.lat[at], rows.lon[at])
        return usable, plan.placer.to_km(rows.lat[at[usable]], rows.lon[at[usable]])

    def holds(points: Floats, others: Floats) -> Mask:
        outline = shapely.MultiPoint(points[:: len(points) // _SAMPLE + 1]).convex_hull
        margin = _MARGIN_KM + outline.length / (len(points) + 1)
        return shapely.intersects_xy(outline.buffer(margin), others)

    winners, losers = (
        located(np.flatnonzero(rows.source == each) if plan.sources[each].is_small else shared)[1]
        for each, shared in ((contest.winner, winning), (contest.loser, losing))
    )
    inside = np.zeros(len(losing), dtype=bool)
    if not len(winners) or not len(losers):
        return inside
    if holds(winners, losers).mean() >= 0.6:
        return ~inside
    if holds(losers, winners).mean() < 0.6:
        return _has_twin(rows, losing, winning) & (rows.lat[losing] != 0)
    usable, points = located(losing)
    inside[usable] = holds(winners, points)
    return _with_the_majority(inside, usable)


def _by_points(plan: Plan, rows: Rows, winning: Ints, losing: Ints) -> Mask:
    """On shared ground, about half of the points nearest to any point are the other source's."""
    from scipy.spatial import KDTree

    winning = winning[plan.placer.is_in_city(rows.lat[winning], rows.lon[winning])]
    located = plan.placer.is_in_city(rows.lat[losing], rows.lon[losing])
    placed = losing[located]
    if not len(winning) or not len(placed):
        return np.zeros(len(losing), dtype=bool)
    # A spot counts once for each source, so that a heap of rows cannot crowd out the rest.
    winning_spots, first_winning = np.unique(rows.point_keys(winning), return_index=True)
    spots, first, spot_of = np.unique(
        rows.point_keys(placed), return_index=True, return_inverse=True
    )
    if np.isin(spots, winning_spots).mean() > 0.9:
        return np.ones(len(losing), dtype=bool)
    pooled = np.concatenate([winning[first_winning], placed[first]])
    points = plan.placer.to_km(rows.lat[pooled], rows.lon[pooled])
    split, tree = len(winning_spots), KDTree(points)
    nearest = range(2, 2 + int(np.clip(min(split, len(spots)) // 2, 1, _NEIGHBOURS)))

    def winners_near(some: Floats) -> Floats:
        parts = np.array_split(some, len(some) // 100_000 + 1)
        return np.concatenate(
            [(tree.query(part, nearest)[1] < split).mean(axis=1) for part in parts]
        )

    loser_inside = np.mean(winners_near(points[split :: len(spots) // _SAMPLE + 1]) >= 0.15)
    winner_inside = np.mean(winners_near(points[: split : split // _SAMPLE + 1]) <= 0.85)
    if loser_inside > 0.9:
        return np.ones(len(losing), dtype=bool)
    twins = twin_share(rows, winning, placed) or 0
    if max(loser_inside, winner_inside) < 0.6 and twins < 0.05:
        return np.zeros(len(losing), dtype=bool)
    # Where the winner repeats the loser's rows, one that it lacks is more likely outside it.
    needed = 0.45 if twins > 0.5 else 0.25
    inside = np.zeros(len(losing), dtype=bool)
    inside[located] = (winners_near(points[split:]) >= needed)[spot_of]
    inside[located] |= _has_twin(rows, placed, winning)
    return _with_the_majority(inside, located)


def _with_the_majority(inside: Mask, placed: Mask) -> Mask:
    """Rows with no place go the way of most rows that have one."""
    return np.where(placed, inside, not placed.any() or inside[placed].mean() > 0.5)
