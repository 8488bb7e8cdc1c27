"""The periods that the warehouse has counts for."""

from dataclasses import dataclass
from datetime import date, timedelta

from crimecast.errors import CrimecastError
from crimecast.periods import Calendar
from crimecast.sources.database import Connection
from crimecast.sql import query


@dataclass(frozen=True)
class Span:
    calendar: Calendar
    first: date  # each of these three is the first day of a period
    last: date
    last_settled: date  # those after it are provisional
    region_kind: str
    grid_km: float | None
    scheme: str  # changes whenever the periods or regions are defined anew

    def origin(self, as_of: date | None, slot: date | None = None) -> date:
        """The last period that a run may use, as of a date or else on the day of its slot.

        A period is named by its first or last day. Any other day falls inside one that was not
        over, so the one before is taken.
        """
        latest = self.last
        if as_of is not None:
            names_period = as_of == self.calendar.shift(as_of)
            day = as_of if names_period else as_of + timedelta(days=1)
            latest = min(latest, self.calendar.shift(day, 0 if names_period else -1))
        elif slot is not None:
            latest = min(latest, self.calendar.shift(slot, -1))
        return self.calendar.shift(latest, -self.provisional_periods)

    def is_latest(self, origin: date, today: date) -> bool:
        """Whether no later period is both settled and over. A nightly export may hold today."""
        return origin in (self.last_settled, self.origin(None, today))

    @property
    def provisional_periods(self) -> int:
        return int(self.calendar.number(self.last) - self.calendar.number(self.last_settled))


def read_span(connection: Connection) -> Span:
    rows = connection.execute(query("tensors/settings")).fetchall()
    if not rows:
        raise CrimecastError(
            "The sources cover no whole period. Add a crime file with `crimecast run FILE`, or "
            "set a shorter `period` in crimecast.toml."
        )
    [(period, week_start, region_kind, grid_km, regions, provisional_from, start, end)] = rows
    calendar = Calendar(period, week_start)
    last, last_settled = calendar.shift(end, -1), calendar.shift(provisional_from or end, -1)
    scheme = f"{period} {regions}" + (f" from {week_start}" if period == "week" else "")
    return Span(calendar, start, last, min(last, last_settled), region_kind, grid_km, scheme)
