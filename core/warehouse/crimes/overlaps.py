"""Where two sources hold the same crimes, keep the winner's. Where they do not, keep both."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from crimecast.arrays import Ints, Mask
from crimecast.warehouse.crimes.days import period_of, period_start, span
from crimecast.warehouse.crimes.fates import Fate
from crimecast.warehouse.crimes.finding import Finding
from crimecast.warehouse.crimes.plan import Contest, Plan
from crimecast.warehouse.crimes.releases import is_later_release, withdrawal
from crimecast.warehouse.crimes.rows import Rows, joint_keys
from crimecast.warehouse.crimes.schemes import rewordings
from crimecast.warehouse.crimes.territory import same_ground, twin_share

_INCOMPLETE = (Fate.BLANK, Fate.BESIDE_BLANK)


def mark_incomplete_totals(rows: Rows) -> None:
    """A category's total is unknown when one of the cells that make it up is blank."""
    if (blank := rows.fate == Fate.BLANK).any():
        cells = joint_keys(rows.source, rows.day, rows.area, rows.crime_type)
        rows.fate[np.isin(cells, cells[blank]) & ~blank] = Fate.BESIDE_BLANK


def settle_overlaps(plan: Plan, rows: Rows, since: int) -> list[Finding]:
    contests = [contest for contest in plan.contests if contest.start >= since]
    if not contests:
        return []
    order = np.lexsort((rows.day, rows.source))
    edges = np.searchsorted(rows.source[order], np.arange(len(plan.sources) + 1))
    days = rows.day[order]
    incomplete = np.isin(rows.fate, _INCOMPLETE)

    def shared_days(source: int, other: int, start: int, stop: int) -> Ints:
        low, high = edges[source] + np.searchsorted(
            days[edges[source] : edges[source + 1]], [start, stop]
        )
        rival, calendar = plan.sources[other], plan.sources[source].calendar
        window = np.arange(start, stop)
        touched = period_start(calendar, window[rival.on(rival.covered, window)])
        return order[low:high][np.isin(days[low:high], touched)]

    findings = []
    for contest in contests:
        losing = shared_days(contest.loser, contest.winner, contest.start, contest.stop)
        if not (rows.fate[losing] != Fate.SUPERSEDED).any():
            continue
        winning = shared_days(contest.winner, contest.loser, contest.start, contest.stop)
        beaten = _beaten(plan, contest, rows, winning, losing)
        if _is_split_day(plan, contest, rows, winning, beaten):
            continue
        withdrawn = np.setdiff1d(losing, beaten) if _are_tables(plan, contest) else losing[:0]
        if outright := is_later_release(plan, rows, winning, losing, withdrawn):
            beaten = losing
        # A source that has only part of a day, or of the other's month, cannot replace it.
        yielded = _part_only(plan, contest, rows, winning, beaten)
        if yielded.any():
            reverse = Contest(contest.loser, contest.winner, contest.start, contest.stop)
            calendar = plan.sources[contest.loser].calendar
            own = winning[
                np.isin(period_start(calendar, rows.day[winning]), rows.day[beaten[yielded]])
            ]
            rows.fate[_beaten(plan, reverse, rows, beaten[yielded], own)] = Fate.SUPERSEDED
            beaten = beaten[~yielded]
        if len(blanks := winning[incomplete[winning]]):
            both = np.concatenate([blanks, beaten])
            cells = joint_keys(rows.day[both], rows.area[both], rows.crime_type[both])
            beaten = beaten[~np.isin(cells[len(blanks) :], cells[: len(blanks)])]
        beaten = beaten[rows.fate[beaten] != Fate.SUPERSEDED]
        rows.fate[beaten] = Fate.SUPERSEDED
        if not len(beaten):
            continue
        findings.append(_finding(plan, contest, len(beaten)))
        if outright:
            rows.withdrawn[np.intersect1d(withdrawn, beaten)] = True
            findings.append(withdrawal(plan, contest))
        else:
            findings += _renamed_types(plan, contest)
    return findings


def _are_tables(plan: Plan, contest: Contest) -> bool:
    return plan.sources[contest.winner].layout == plan.sources[contest.loser].layout == "counts"


def _beaten(plan: Plan, contest: Contest, rows: Rows, winning: Ints, losing: Ints) -> Ints:
    """The loser's rows that are of a type, and on ground, that the winner holds."""
    winner, loser = plan.holdings[contest.winner], plan.holdings[contest.loser]
    winning = winning[np.isin(rows.crime_type[winning], loser["type"])]
    losing = losing[np.isin(rows.crime_type[losing], winner["type"])]
    if not len(losing):
        return losing
    # Files of different offences that a mapping merges hold different crimes, unless their rows
    # are the same ones under new names.
    if set(winner["label"]).isdisjoint(loser["label"]) and twin_share(rows, winning, losing) == 0:
        return losing[:0]
    return losing[same_ground(plan, contest, rows, winning, losing)]


def _is_boundary(plan: Plan, contest: Contest) -> bool:
    """Whether one file of incidents ends on the very day on which the other begins."""
    pair = (plan.sources[contest.winner], plan.sources[contest.loser])
    return (
        contest.stop - contest.start == 1
        and pair[0].start != pair[1].start
        and pair[0].stop != pair[1].stop
        and all(each.layout == "incidents" and each.stop - each.start > 1 for each in pair)
    )


def _is_split_day(plan: Plan, contest: Contest, rows: Rows, winning: Ints, losing: Ints) -> bool:
    """Whether two files were cut in the middle of their shared day, so that its parts add up."""
    if not _is_boundary(plan, contest):
        return False
    if (twins := twin_share(rows, winning, losing)) is not None:
        return twins < 0.5
    if plan.sources[contest.winner].is_small:
        return False
    kinds = joint_keys(*(each[np.r_[winning, losing]] for each in (rows.crime_type, rows.area)))
    if sorted(kinds[: len(winning)]) == sorted(kinds[len(winning) :]):
        return False
    return min(len(winning), len(losing)) < 0.75 * plan.sources[contest.winner].rate


def _part_only(plan: Plan, contest: Contest, rows: Rows, winning: Ints, losing: Ints) -> Mask:
    """For each losing row, whether the winner has only part of its period."""
    winner, calendar = plan.sources[contest.winner], plan.sources[contest.loser].calendar
    if _is_boundary(plan, contest) and not winner.is_small:
        return np.full(len(losing), len(winning) < len(losing))
    days = np.arange(contest.start, contest.stop)
    uncovered = period_of(calendar, days[~winner.on(winner.covered, days)])
    return np.isin(period_of(calendar, rows.day[losing]), uncovered)


def _finding(plan: Plan, contest: Contest, superseded: int) -> Finding:
    winner, loser = plan.sources[contest.winner], plan.sources[contest.loser]
    if winner.settings.priority > loser.settings.priority:
        why = "has the higher priority"
    else:
        why = "ends later" if winner.stop > loser.stop else "was added later"
    return Finding(
        "overlap",
        loser.name,
        f"{winner.name} wins over {loser.name} for {span(contest.start, contest.stop)}, because it "
        f"{why}; {superseded:,} rows are superseded. To reverse that, give {loser.name} a higher "
        "`priority`.",
        {"winner": winner.name, "rows": superseded},
        contest.start,
    )


def _renamed_types(plan: Plan, contest: Contest) -> Iterator[Finding]:
    """A type that was renamed between two exports is counted under both names."""
    new, old = (
        {
            plan.labels.types[at]
            for at in set(plan.holdings[each]["type"]) & set(plan.labels.wanted_types)
        }
        for each in (contest.winner, contest.loser)
    )
    winner, loser = plan.sources[contest.winner].name, plan.sources[contest.loser].name
    for before, after in rewordings(sorted(old - new), sorted(new - old)):
        message = (
            f"'{before}' in {loser} and '{after}' in {winner} are both counted where the two "
            "overlap. If they are one offence, merge them with `mapping` in [crime]."
        )
        yield Finding("overlap", loser, message, {"labels": [before, after]}, contest.start)


def drop_repeated_ids(plan: Plan, rows: Rows) -> None:
    """Of the rows that share a declared id, keep the earliest in the strongest, latest load."""
    at = np.flatnonzero((rows.id_hash != 0) & (rows.fate == Fate.COUNTED))
    at = at[pd.Series(rows.id_hash[at]).duplicated(keep=False).to_numpy()]
    strength = (-rows.load[at], -plan.ranks[rows.source[at]], rows.id_hash[at])
    at = at[np.lexsort((rows.lon[at], rows.lat[at], rows.crime_type[at], rows.day[at], *strength))]
    kept, later = at[:-1], at[1:]
    repeats = rows.id_hash[kept] == rows.id_hash[later]
    across = repeats & (rows.source[kept] != rows.source[later])
    alike = (rows.crime_type[kept] == rows.crime_type[later]) & (
        rows.area[kept] == rows.area[later]
    )
    alike &= rows.point_keys(kept) == rows.point_keys(later)
    if across.any() and alike[across].mean() < 0.5:  # each source numbers its own records
        repeats &= ~across
    rows.fate[later[repeats]] = Fate.REPEATED_ID
