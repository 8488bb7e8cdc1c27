"""Days, weeks and months, each dated by its first day in the city's local time."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, cast, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

Period = Literal["day", "week", "month"]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
Dates = NDArray[np.datetime64]

_FIRST_MONDAY = 4  # days after 1970-01-01


@dataclass(frozen=True)
class Calendar:
    """Numbers periods consecutively, so that date arithmetic is integer arithmetic."""

    period: Period = "day"
    week_start: Weekday = "monday"

    @property
    def periods_per_year(self) -> int:
        """A year in whole periods; 364 days, so that weekdays line up."""
        return {"day": 364, "week": 52, "month": 12}[self.period]

    @property
    def days_per_period(self) -> float:
        return {"day": 1.0, "week": 7.0, "month": 365.25 / 12}[self.period]

    def number(self, days: ArrayLike | date) -> NDArray[np.int64]:
        """The number of the period that holds each day."""
        dates = np.asarray(days, dtype="datetime64[D]")
        if self.period == "month":
            return dates.astype("datetime64[M]").astype(np.int64)
        if self.period == "week":
            return (dates.astype(np.int64) - self._week_offset) // 7
        return dates.astype(np.int64)

    def first_day(self, numbers: ArrayLike) -> Dates:
        """The first day of each numbered period."""
        whole = np.asarray(numbers, dtype=np.int64)
        if self.period == "month":
            return whole.astype("datetime64[M]").astype("datetime64[D]")
        if self.period == "week":
            whole = np.asarray(whole * 7 + self._week_offset)
        return whole.astype("datetime64[D]")

    def shift(self, day: date, periods: int = 0) -> date:
        """The first day of the period that lies `periods` after the one holding `day`."""
        return cast(date, self.first_day(self.number(day) + periods).item())

    def between(self, start: date, end: date) -> Dates:
        """The first days of the periods that hold any day of `[start, end)`."""
        last = self.number(np.datetime64(end, "D") - np.timedelta64(1, "D"))
        return self.first_day(np.arange(int(self.number(start)), int(last) + 1))

    @property
    def _week_offset(self) -> int:
        return _FIRST_MONDAY + get_args(Weekday).index(self.week_start)
