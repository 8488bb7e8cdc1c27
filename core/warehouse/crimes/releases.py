"""Tell a later release of a table, with a few labels renamed or dropped, from another table."""

import numpy as np

from crimecast.arrays import Ints
from crimecast.warehouse.crimes.finding import Finding, listing
from crimecast.warehouse.crimes.labels import NO_AREA
from crimecast.warehouse.crimes.plan import Contest, Plan
from crimecast.warehouse.crimes.rows import Rows
from crimecast.warehouse.crimes.schemes import rewordings

_LABELS_KEPT = 2 / 3
_SLIGHT_SHARE = 0.02  # of the crimes: too few to tell whether they were dropped or moved
_REVISION = 0.25  # how far a figure may move between releases


def is_later_release(plan: Plan, rows: Rows, winning: Ints, losing: Ints, unmatched: Ints) -> bool:
    """Whether the winner also replaces the loser's `unmatched` rows, whose labels it lacks."""
    if not len(unmatched):
        return False
    is_new = np.zeros(len(winning), dtype=bool)
    for labels, names in (
        (rows.crime_type, plan.labels.types),
        (rows.area, [*plan.labels.areas, ""]),
    ):
        old, now = ({names[at] for at in np.unique(labels[each])} for each in (losing, winning))
        reworded = rewordings(sorted(old - now), sorted(now - old)) if old & now else []
        if len(old & now) + len(reworded) < _LABELS_KEPT * len(old):
            return False
        is_new |= ~np.isin(labels[winning], labels[losing])
    earlier, later = rows.count[losing].sum(), rows.count[winning].sum()
    gone, new = rows.count[unmatched].sum(), rows.count[winning[is_new]].sum()
    if gone <= _SLIGHT_SHARE * earlier:
        return True
    are_merged = abs(later - earlier) <= _REVISION * gone
    revised = gone * (later - new) / max(earlier - gone, 1)
    return bool(are_merged or abs(new - revised) <= _REVISION * revised)


def withdrawal(plan: Plan, contest: Contest) -> Finding:
    kept, held = plan.holdings[contest.winner], plan.holdings[contest.loser]
    gone = sorted(
        names[at]
        for column, names in (("type", plan.labels.types), ("place", plan.labels.areas))
        for at in set(held[column]) - set(kept[column]) - {NO_AREA}
    )
    winner, loser = plan.sources[contest.winner].name, plan.sources[contest.loser].name
    message = (
        f"{winner} is taken as another release of {loser}, so it also replaces what it no longer "
        f"lists: {listing(gone)}. To join a renamed type's history, use `mapping` in [crime]."
    )
    return Finding("overlap", loser, message, {"labels": gone}, contest.start)
