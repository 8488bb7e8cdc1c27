"""Tell from a file's dates whether they stand for days, weeks or months."""

from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from itertools import pairwise

from crimecast.errors import CrimecastError
from crimecast.periods import Period

_NEARLY_ALL = 0.98
_DAYS_APART = {"day": range(1, 2), "week": range(7, 8), "month": range(26, 36)}


def find_grain(rows_by_day: dict[date, int], file_name: str, *, are_counts: bool) -> Period:
    starts = _alike(rows_by_day, lambda day: "first" if day.day == 1 else day)
    months = _alike(rows_by_day, lambda day: "last" if (day + timedelta(1)).day == 1 else day.day)
    weeks = _alike(rows_by_day, date.weekday)
    # A few incidents can share a weekday by chance, but a table's dates are all chosen.
    grain: Period = "day"
    if starts >= 2 or months >= (2 if are_counts else 4):
        grain = "month"
    elif weeks >= (2 if are_counts else 5):
        grain = "week"
    steps = sorted((later - earlier).days for earlier, later in pairwise(sorted(rows_by_day)))
    if not are_counts or len(steps) < 2:
        return grain
    shortest, longest = steps[len(steps) // 10], steps[-1 - len(steps) // 10]
    if shortest in _DAYS_APART["month"] and longest in _DAYS_APART["month"]:
        return "month"
    if shortest > _DAYS_APART[grain][-1] and longest - shortest <= shortest / 20:
        raise CrimecastError(
            f"The dates in {file_name} are mostly {shortest} days apart. Give counts by day, by "
            "month, or by weeks that all start on one weekday."
        )
    return grain


def _alike(rows_by_day: dict[date, int], position: Callable[[date], object]) -> int:
    """How many dates share the position that nearly every row has. Zero if there is none."""
    rows_at: Counter[object] = Counter()
    for day, rows in rows_by_day.items():
        rows_at[position(day)] += rows
    [(usual, rows)] = rows_at.most_common(1)
    if rows < _NEARLY_ALL * rows_at.total():
        return 0
    return sum(position(day) == usual for day in rows_by_day)
