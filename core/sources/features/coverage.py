"""Decide which days a source of events covers, so that a missing day is never a zero.

Each day is judged against the days just before it, and only a run's first days against those
after. Later data therefore leaves earlier coverage alone.
"""

from collections import deque
from datetime import date, timedelta
from statistics import median

import pandas as pd

from crimecast.sources.features.observations import Window

_DAY = timedelta(days=1)
_REMEMBERED_DAYS = 14
_HOLE_EVENTS = 12  # empty days are missing when this many events were due: 6 in a million by chance
_BUSY_DAY = 30  # with fewer events a day, chance alone makes thin days
_THIN_SHARE = 0.1
_EDGE_SHARE = 0.4  # an export often starts or ends part-way through a day
_NEW_LEVEL_DAYS = 7  # this many thin days in a row are a real fall
_STRAY_EVENTS = 5

Day = tuple[date, float]  # with its number of events


def covered_days(events: pd.Series, vouched: Window | None = None) -> list[Window]:
    """The runs of covered days, given the number of events on each date that has any.

    Empty days at the ends count only inside `vouched`, the window that a service answered for.
    """
    days = [(moment.date(), float(count)) for moment, count in events.sort_index().items()]
    if vouched:
        days = [day for day in days if vouched[0] <= day[0] < vouched[1]]
    runs = [_without_partial_ends(run, bool(vouched)) for run in _unbroken_runs(days)]
    if len(runs) > 1:
        runs = [run for run in runs if sum(count for _, count in run) > _STRAY_EVENTS]
    windows = [(run[0][0], run[-1][0] + _DAY) for run in runs]
    if vouched and windows:
        rate = sum(count for _, count in days) / sum((end - start).days for start, end in windows)
        if (windows[0][0] - vouched[0]).days * rate < _HOLE_EVENTS:
            windows[0] = (vouched[0], windows[0][1])
        if (vouched[1] - windows[-1][1]).days * rate < _HOLE_EVENTS:
            windows[-1] = (windows[-1][0], vouched[1])
    return windows


def _unbroken_runs(days: list[Day]) -> list[list[Day]]:
    runs: list[list[Day]] = []
    counts: deque[float] = deque(maxlen=_REMEMBERED_DAYS)
    steps: deque[int] = deque([7], maxlen=_REMEMBERED_DAYS)  # between days with events
    thin_since = previous = date.min
    for day, count in days:
        usual = median(counts) if counts else 0
        is_thin = usual >= _BUSY_DAY and count < usual * _THIN_SHARE
        if not is_thin or day - previous > _DAY or previous == runs[-1][-1][0]:
            thin_since = day
        previous = day
        if is_thin:
            if (day - thin_since).days < _NEW_LEVEL_DAYS:
                continue
            counts.clear()
        step = (day - runs[-1][-1][0]).days if runs else 0
        rate = usual if usual >= _BUSY_DAY else usual * len(steps) / sum(steps)
        if not runs or (step - 1) * rate >= _HOLE_EVENTS:
            runs.append([])
        else:
            steps.append(step)
        runs[-1].append((day, count))
        counts.append(count)
    return runs


def _without_partial_ends(run: list[Day], vouched: bool) -> list[Day]:
    def is_low(day: Day, neighbours: list[Day], share: float, busy: float) -> bool:
        usual = median(count for _, count in neighbours)
        return usual >= busy and day[1] < usual * share

    week = 7
    thin = [is_low(day, run[at : at + week], _THIN_SHARE, _BUSY_DAY) for at, day in enumerate(run)]
    # Strays just before a busy run were judged only against each other.
    leading = [at for at in range(min(len(run), _REMEMBERED_DAYS)) if thin[at]]
    run = run[leading[-1] + 1 :] if leading else run
    if not vouched and len(run) > 2:
        start = int(is_low(run[0], run[1 : week + 1], _EDGE_SHARE, _BUSY_DAY))
        end = len(run) - is_low(run[-1], run[-week - 1 : -1], _EDGE_SHARE, _BUSY_DAY)
        return run[start:end]
    return run
