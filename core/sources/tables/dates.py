"""Read a column of dates, with the order of day and month decided from all of its values."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from crimecast.errors import CrimecastError
from crimecast.sources.tables.date_spellings import Clock, readings, split_time

# Texts that are spelt alike, each with the date that it is in each order.
Family = dict[str, dict[str, date]]

_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_SHORTEST_RUN = 5


@dataclass(frozen=True)
class ParsedDates:
    days: dict[str, date]  # a text that is no date is absent
    notes: tuple[str, ...]


def parse_dates(
    texts: Iterable[str],
    *,
    label: str,
    order: str | None = None,
    timezone: str = "UTC",
    in_utc: bool = False,
    order_nearby: Callable[[], str | None] = lambda: None,
) -> ParsedDates:
    """The local day of each text. `label` says where they are from, for messages.

    `in_utc` says that times with no zone are in UTC. `order_nearby` gives the order that the
    file's other columns show, and is asked only when these texts leave it open.
    """
    moments = {text: split_time(text) for text in set(texts)}
    families = _families(day for day, _ in moments.values())
    fitting = {name: _fitting_orders(family, label, order) for name, family in families.items()}
    shown = {orders[0] for orders in fitting.values() if len(orders) == 1} & {"dmy", "mdy"}
    written: dict[str, date] = {}
    notes = []
    for name, family in families.items():
        chosen = fitting[name][0]
        if example := _first_disagreement(family, fitting[name]):
            nearby = next(iter(shown)) if len(shown) == 1 else order_nearby()
            chosen = _settle(name, family, fitting[name], nearby, f"'{example}' in {label}")
            notes.append(
                f"Dates such as '{example}' were read {_ORDER_NAMES[chosen]}. "
                "Set `date_order` if that is wrong."
            )
        days = {text: dates[chosen] for text, dates in family.items() if chosen in dates}
        if name != "short month" or _are_months(days.values()):
            written |= days
    clocks = {
        text: clock._replace(offset=clock.offset or 0)
        for text, (day, clock) in moments.items()
        if clock and day in written and (in_utc or clock.offset is not None)
    }
    days = {text: written[day] for text, (day, _) in moments.items() if day in written}
    notes += _to_local_days(days, clocks, timezone)
    return ParsedDates(days, tuple(notes))


def is_date(text: str) -> bool:
    """Whether this is a date in some order."""
    return bool(readings(split_time(text)[0])[1])


def order_shown_by(columns: Iterable[Sequence[str | None]]) -> str | None:
    """The order of day and month, if these columns hold dates that fit only one."""
    texts = {text for column in columns for text in column if text}
    numeric = (
        found[0] for text in texts if (found := re.match(r"\d\d?[./-]\d\d?[./-]\d{4}", text))
    )
    shown = {next(iter(dates)) for text in numeric if len(dates := readings(text)[1]) == 1}
    return shown.pop() if len(shown) == 1 else None


def _families(texts: Iterable[str]) -> dict[str, Family]:
    families: dict[str, Family] = defaultdict(dict)
    for text in sorted(set(texts)):
        name, dates = readings(text)
        if dates:
            families[name][text] = dates
    return families


def _fitting_orders(family: Family, label: str, wanted: str | None) -> list[str]:
    """The orders that read the most texts, the likeliest first."""
    read: dict[str, list[date]] = defaultdict(list)
    for dates in family.values():
        for order, day in dates.items():
            read[order].append(day)
    most = max(map(len, read.values()))
    best = [order for order, days in read.items() if len(days) == most]
    # Nobody means 45292 or 202401 as a day with a two-digit year.
    if special := [order for order in best if order not in _ORDER_NAMES]:
        return special[:1]
    if wanted in read and (wanted in best or "ymd" not in best):
        _refuse_against(family, wanted, label, f'`date_order = "{wanted}"`')
        return [wanted]
    if "ymd" in best and len(best) > 1:
        # Taking days for years scatters the dates over decades.
        spans = {order: max(read[order]) - min(read[order]) for order in best}
        others = [order for order in best if order != "ymd"]
        is_tightest = 2 * spans["ymd"] < min(spans[order] for order in others)
        best = ["ymd"] if is_tightest else others
    if len(best) == 1:
        _refuse_against(family, best[0], label, f"the others, which are {_ORDER_NAMES[best[0]]}")
    elif len(family) > most:
        _refuse_against(family, best[0], label, "the others")
    return best


def _refuse_against(family: Family, order: str, label: str, authority: str) -> None:
    """A date in the opposite order casts doubt on every date that fits both."""
    opposite = {"dmy": "mdy", "mdy": "dmy"}.get(order)
    against = [text for text, dates in family.items() if order not in dates and opposite in dates]
    if len(against) > 0.01 * len(family):
        raise CrimecastError(
            f"'{against[0]}' in {label} has its day and month in the opposite order to "
            f"{authority}. Write every date in one order, best of all as YYYY-MM-DD."
        )


def _first_disagreement(family: Family, orders: list[str]) -> str | None:
    for text, dates in family.items():
        if len({dates.get(order) for order in orders}) > 1:
            return text
    return None


def _settle(name: str, family: Family, orders: list[str], nearby: str | None, what: str) -> str:
    if nearby in orders:
        return nearby
    unbroken = [
        order
        for order in orders
        if _is_unbroken({dates[order] for dates in family.values() if order in dates})
    ]
    if len(unbroken) == 1:
        return unbroken[0]
    if name == "." and "dmy" in orders:  # no country writes the month first with dots
        return "dmy"
    raise CrimecastError(
        f"{what} is ambiguous: it could have the day or the month first, and no other date "
        'settles it. Set `date_order = "dmy"` or "mdy" beside its path in crimecast.toml, '
        "or give `init` --date-order."
    )


def _is_unbroken(days: set[date]) -> bool:
    """Whether these are successive days, weeks or months. A few months may be missing."""
    steps = [(later - earlier).days for earlier, later in pairwise(sorted(days))]
    are_months = {day.day for day in days} == {1} and sum(step > 31 for step in steps) < len(
        days
    ) / 5
    return len(days) >= _SHORTEST_RUN and (set(steps) in ({1}, {7}) or are_months)


def _are_months(days: Iterable[date]) -> bool:
    """Jan-24 is a month only among other months: beside Jan-23 and Jan-25 alone, it is a day."""
    months = {12 * day.year + day.month for day in days}
    return 2 * len(months) > max(months) - min(months)


def _to_local_days(days: dict[str, date], clocks: dict[str, Clock], timezone: str) -> list[str]:
    """Move times that carry a zone to the city's day, and say what was done."""
    if not any(clock.minutes for clock in clocks.values()):
        return []  # midnight throughout is how systems write a plain date
    if timezone == "UTC":
        if any(clock.offset for clock in clocks.values()):
            return ["Times carry a zone and `timezone` is not set, so each keeps its written day."]
        return ["Times are in UTC and so are the days. Set `timezone` to count the city's days."]
    zone = ZoneInfo(timezone)
    for text, clock in clocks.items():
        if 1 < days[text].year < 9999:
            after_midnight = timedelta(minutes=clock.minutes - (clock.offset or 0))
            moment = datetime.combine(days[text], time(), UTC) + after_midnight
            days[text] = moment.astimezone(zone).date()
    return [f"Times that carry a zone were converted to {timezone}."]
