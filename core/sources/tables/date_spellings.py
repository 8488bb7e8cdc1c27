"""Take apart the text of one date, leaving open what only its whole column can settle."""

import calendar
import re
from datetime import date, timedelta
from typing import NamedTuple

from crimecast.sources.tables.cells import words

_MONTH_NAMES = (
    "january janvier januar enero janeiro gennaio januari",
    "february fevrier februar febrero fevereiro febbraio februari",
    "march mars marz marzo marco maart mrz mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juin juni junio junho giugno",
    "july juillet juli julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october octobre oktober octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december decembre dezember diciembre dezembro dicembre",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, start=1)
    for name in names.split()
    for length in (3, 4, 5, len(name))
    if name[:length] != "jui"
}
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_FILLER = {day[:length] for day in _WEEKDAYS for length in (3, 4, 5, 9)}
_FILLER |= {"t", "st", "nd", "rd", "th", "of", "at", "de", "m", "x", "am", "pm"}
_ZONE_HOURS = {
    "z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "est": -5, "edt": -4, "cst": -6,
    "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "aest": 10, "aedt": 11,
}  # fmt: skip
_TIME = re.compile(
    r"(?:^|(?<=[\st,_])|(?<=\d{4}:))(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d(?:[.,]\d+)?)?"
    r"\s*(?:(?P<half>[ap])\.?m\b\.?)?"
    rf"\s*(?:(?P<zone>{'|'.join(_ZONE_HOURS)})\b)?"
    r"\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?\b)?(?:\s*(?:\[.*\]|\(.*\)|utc))?",
    re.ASCII,
)
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_EXCEL_SERIALS = range(20_000, 73_000)  # 1954 to 2099
_UNIX_SECONDS = range(300_000_000, 4_000_000_000)  # 1979 to 2096


class Clock(NamedTuple):
    minutes: int  # after midnight
    offset: int | None  # minutes ahead of UTC, when the text gives a zone


def split_time(text: str) -> tuple[str, Clock | None]:
    """The text of the day, and the time of day if there is one."""
    text = text.lower().strip("'\"= ")
    if text.isascii() and text.isdigit() and len(text) in (9, 10, 12, 13):
        seconds = int(text[:-3] if len(text) > 10 else text)
        if seconds in _UNIX_SECONDS and not re.fullmatch(r"20[0-4]\d[01]\d[0-3]\d[0-2]\d+", text):
            days, rest = divmod(seconds, 86_400)
            return str(date(1970, 1, 1) + timedelta(days)), Clock(rest // 60, 0)
    found = _TIME.search(text) if ":" in text else None
    if not found:
        return text, None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "p")
    offset = 60 * _ZONE_HOURS[found["zone"]] if found["zone"] else None
    if found["sign"]:
        size = 60 * int(found["hours"]) + int(found["minutes"] or 0)
        offset = size if found["sign"] == "+" else -size
    day = f"{text[: found.start()]} {text[found.end() :]}".strip()
    return day, Clock(60 * hour + int(found["minute"]), offset)


def readings(text: str) -> tuple[str, dict[str, date]]:
    """A day's family of spellings, and the date that it is in each order that gives one."""
    if len(text) > 60:
        return "", {}
    # 202407, given a number's format by a spreadsheet.
    if grouped := re.fullmatch(r"(199|20\d)[,.\s](\d[01]\d)|([12])[.,](\d{5})e\+0?5", text):
        text = "".join(filter(None, grouped.groups()))
    if serial := re.fullmatch(r"([0-9]{5})[.,][0-9]+", text):
        text = serial[1]
    text = re.sub(r"(?<=^\d{6})\.0+$|(?<=^\d{7})\.0+$|(?<=^\d{8})\.0+$", "", text)
    # A time without a colon: 2024-01-31 2330, 31.01.2024 23.30, 1/31/24 9 pm or 20240131T233000.
    text = (
        re.sub(r"(?<=\d)[ t]\d\d?([.h]?\d\d){0,2}( ?[ap]m)?$", "", text) if _has_day(text) else text
    )
    tokens = [token for token in words(text) if token not in _FILLER]
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    names = [token for token in tokens if token not in numbers]
    if names in (["w"], ["week"], ["wk"]) and sorted(map(len, numbers)) in ([1, 4], [2, 4]):
        week, year = sorted(numbers, key=len)
        return "week", _valid(any=_iso_week(int(year), int(week)))
    if len(names) == 1 and names[0] in MONTHS:
        return _with_month_name(MONTHS[names[0]], numbers, leads=tokens[0] == names[0])
    if names:
        return "", {}
    match numbers:
        case [digits]:
            return "digits", _run_together(digits)
        case [year, month] | [month, year] if len(year) == 4 and len(month) <= 2:
            return "month", _valid(any=_date(year, month, "1"))
        case [year, month, day] if len(year) == 4:
            return "iso", _valid(any=_date(year, month, day))
        case [first, second, third]:
            return next((mark for mark in "./-" if mark in text), " "), _valid(
                mdy=_date(third, first, second),
                dmy=_date(third, second, first),
                ymd=_date(first, second, third),
            )
    return "", {}


def _has_day(text: str) -> bool:
    return bool(re.match(r"(\d+[./-]\d+[./-]\d+|\d{8})[ t]", text))


def _with_month_name(month: int, numbers: list[str], leads: bool) -> tuple[str, dict[str, date]]:
    match numbers:
        case [year]:
            return "month" if len(year) == 4 else "short month", _valid(any=_date(year, month, "1"))
        case [year, day] | [day, year] if len(year) == 4:
            return "named", _valid(any=_date(year, month, day))
        case [day, year]:
            year_first = None if leads else _date(day, month, year)
            return "short named", _valid(dmy=_date(year, month, day), ymd=year_first) | _valid(
                mdy=_date(year, month, day)
            )
    return "", {}


def _run_together(digits: str) -> dict[str, date]:
    if len(digits) in (10, 12, 14):
        digits = digits[:8]
    if len(digits) in (7, 8):
        full = digits.zfill(8)
        return _valid(
            ymd=_date(full[:4], full[4:6], full[6:]) if full[:2] in ("19", "20") else None,
            mdy=_date(full[4:], full[:2], full[2:4]) if full[4:6] in ("19", "20") else None,
            dmy=_date(full[4:], full[2:4], full[:2]) if full[4:6] in ("19", "20") else None,
        )
    if len(digits) not in (5, 6):
        return {}
    full = digits.zfill(6)
    return _valid(
        serial=_EXCEL_DAY_ZERO + timedelta(int(full)) if int(full) in _EXCEL_SERIALS else None,
        month=_date(full[:4], full[4:], "1") if "1950" < full[:4] < "2100" else None,
        ymd=_date(full[:2], full[2:4], full[4:]),
        mdy=_date(full[4:], full[:2], full[2:4]),
        dmy=_date(full[4:], full[2:4], full[:2]),
    )


def _date(year: str, month: str | int, day: str) -> date | None:
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    number = century + int(year)
    if number and 1 <= int(month) <= 12 and 1 <= int(day) <= _days_in(number, int(month)):
        return date(number, int(month), int(day))
    return None


def _days_in(year: int, month: int) -> int:
    return calendar.monthrange(year, month)[1]


def _iso_week(year: int, week: int) -> date | None:
    try:
        return date.fromisocalendar(year, week, 1)
    except ValueError:
        return None


def _valid(**dates: date | None) -> dict[str, date]:
    return {order: day for order, day in dates.items() if day}


def is_month(text: str) -> bool:
    """Whether this names a month and no day in it."""
    family, dates = readings(text.lower())
    return family.endswith("month") or "month" in dates
