"""Tell from a file's dates whether they stand for days, weeks or months."""

from datetime import date, timedelta
from itertools import pairwise

from crimecast.errors import CrimecastError
from crimecast.periods import Period

_MOST = 0.98


def find_grain(rows_by_day: dict[date, int], file_name: str, *, are_counts: bool) -> Period:
    total = sum(rows_by_day.values())

    def days_where_most_are(position: dict[date, int]) -> list[date]:
        rows_at: dict[int, int] = {}
        for day, place in position.items():
            rows_at[place] = rows_at.get(place, 0) + rows_by_day[day]
        usual = max(rows_at, key=rows_at.__getitem__)
        alike = sorted(day for day, place in position.items() if place == usual)
        return alike if rows_at[usual] >= _MOST * total else []

    months = days_where_most_are({day: day.day for day in rows_by_day}) or days_where_most_are(
        {day: (day + timedelta(1)).day for day in rows_by_day}
    )
    if len(months) >= (2 if are_counts or (months and months[0].day == 1) else 4):
        steps = [round((later - earlier).days / 30.4) for earlier, later in pairwise(months)]
        if are_counts and len(steps) > 1 and all(step % 3 == 0 for step in steps):
            raise CrimecastError(
                f"The dates in {file_name} are {min(steps)} months apart. "
                "Give counts by day, week or month."
            )
        return "month"
    weeks = days_where_most_are({day: day.weekday() for day in rows_by_day})
    return "week" if len(weeks) >= (2 if are_counts else 5) else "day"
