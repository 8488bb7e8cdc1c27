"""Count again from the first day on which the counts could differ from those stored."""

import hashlib
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from crimecast.sources.database import Connection
from crimecast.sql import query
from crimecast.warehouse.crimes.days import BEGINNING, quarter_start, to_date
from crimecast.warehouse.crimes.fates import Fate
from crimecast.warehouse.crimes.plan import Plan
from crimecast.warehouse.crimes.tally import Tally, tally

RULES = version("crimecast")  # a new release may count the same loads differently

Facts = set[tuple[str, int]]  # signatures, each with the first day that it bears on
_VERDICT = "verdict "  # marks a fact that is known only once the rows are counted


def signature(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return digest.hexdigest()[:24]


def _inputs(plan: Plan) -> Facts:
    placer, labels = plan.placer, plan.labels
    crime = plan.config.crime.model_dump(include={"types", "mapping", "keep_non_crime"})
    shapes = [(name, shape.wkb) for name, shape in placer.shapes.items()]
    inputs = {
        (signature(RULES, plan.calendar, placer.scheme, placer.discs, shapes, crime), BEGINNING)
    }
    for column, names in (("type", labels.types), ("place", labels.areas)):
        first = labels.held.groupby(column)["first_day"].min()
        inputs |= {(signature(column, names[at]), day) for at, day in first.items() if at >= 0}
    for contest in plan.contests:
        pair = (contest.winner, contest.loser)
        holdings = [np.unique(plan.holdings[each]["label_id"]) for each in pair]
        names = [plan.sources[each].name for each in pair]
        inputs.add(
            (signature(names, contest.stop, plan.evidence(contest), *holdings), contest.start)
        )
    days = plan.timeline.days
    live = days[days["fate"] == Fate.COUNTED]
    versions = live[["load_id", "day"]].to_numpy(np.int64)
    quarters = quarter_start(plan.calendar, live["day"])
    for (_, quarter), at in live.groupby(["position", quarters]).indices.items():
        inputs.add((signature(versions[at]), int(quarter)))
    for position, source in enumerate(plan.sources):
        style = (source.name, plan.by_points[position], plan.names_areas[position])
        quarters = quarter_start(plan.calendar, source.start + np.arange(len(source.covered)))
        for quarter, at in pd.Series(quarters).groupby(quarters).indices.items():
            flags = (source.covered[at], source.mapped[at])
            inputs.add((signature(style, source.start + at[0], *flags), int(quarter)))
    return inputs


def recount(connection: Connection, plan: Plan) -> tuple[int, Tally, Facts]:
    """The first day that could differ, the tally from then on, and what that rests on."""
    stored = set(connection.execute(query("crimes/inputs")).fetchall())
    stored_verdicts = {fact for fact in stored if fact[0].startswith(_VERDICT)}
    inputs = _inputs(plan)
    changed = min((day for _, day in (stored - stored_verdicts) ^ inputs), default=plan.stop)
    while True:
        since = _safe_start(connection, plan, changed)
        result = tally(connection, plan, since)
        verdicts = {(_VERDICT + signature(*parts), day) for day, *parts in result.verdicts}
        changed = min((day for _, day in stored_verdicts ^ verdicts), default=since)
        if changed >= since:
            return since, result, inputs | verdicts


def _safe_start(connection: Connection, plan: Plan, since: int) -> int:
    while since > plan.start:
        earlier = int(quarter_start(plan.calendar, since))
        # An overlap is judged whole, and so are the rows that share an id.
        spans = map(plan.evidence, plan.contests)
        earlier = min([earlier, *(start for start, stop in spans if stop > earlier)])
        if plan.timeline.loads["has_ids"].any():
            window = {"since": to_date(earlier), "start": to_date(plan.start)}
            [(shared,)] = connection.execute(query("crimes/earliest_shared_id"), window).fetchall()
            earlier = earlier if shared is None else min(earlier, shared)
        if earlier == since:
            return since
        since = earlier
    return BEGINNING
