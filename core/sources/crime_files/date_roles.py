"""Find where a table keeps its dates: in a column, split over columns, or in its headings."""

import re
from functools import partial

from crimecast.config.files import Role
from crimecast.errors import CrimecastError
from crimecast.sources.crime_files import vocabulary
from crimecast.sources.crime_files.casting import Casting
from crimecast.sources.crime_files.profiles import Profile
from crimecast.sources.tables.cells import name_key
from crimecast.sources.tables.date_spellings import MONTHS
from crimecast.sources.tables.dates import is_date

DATE_PARTS: tuple[Role, ...] = ("year", "month", "day")
_NAMED_WEEK = re.compile(r"w(ee)?k? ?\d\d?", re.IGNORECASE)
_BARE_NUMBER = re.compile(r"[\d\s.,]{1,8}|\d+([.,]\d+)?")


def find_dates(casting: Casting) -> None:
    if not casting.has("date") and _find_dated_headings(casting):
        return
    if not casting.has("date"):
        _find_date_or_parts(casting)
    dated_by = casting["date"] or (casting["year"] and (casting["month"] or casting["week"]))
    if not dated_by:
        raise _no_date(casting)
    if not vocabulary.is_reported(dated_by.name):
        reported = casting.best(
            vocabulary.date_score,
            lambda each: vocabulary.is_reported(each.name) and each.holds_dates,
        )
        casting.take("reported", reported)


def _find_dated_headings(casting: Casting) -> bool:
    months = [each for each in casting.free() if name_key(each.name) in MONTHS]
    if len(months) >= 3 and (year := casting["year"] or _part(casting, "year")):
        casting.take("year", year)
        casting.stack(months, "month")
        return True
    periods = [each for each in casting.free() if is_date(each.name.split(" (again")[0])]
    if dated := next((each for each in periods if each.share(is_date) > 0.95), None):
        raise CrimecastError(
            f"{casting.file_name} has no header: its first row holds the date '{dated.name}'. "
            "Add a first row that names the columns."
        )
    # Beside a column of dates, headings such as 10001 and 20012 are the codes of areas.
    has_date_column = _whole_date(casting) or _part(casting, "month")
    if not periods or (has_date_column and all(len(each.name) < 6 for each in periods)):
        return False
    if has_date_column and len(periods) == 1:
        return False
    if repeated := next((each for each in periods if " (again" in each.name), None):
        raise CrimecastError(
            f"{casting.file_name} has two columns for one date: {repeated.name}. Remove one."
        )
    _note_gaps(casting, periods)
    casting.stack(periods, "date")
    return True


def _note_gaps(casting: Casting, periods: list[Profile]) -> None:
    """A mistyped heading among the dates would lose a period without a word."""
    names = list(casting.profiles)
    between = names[names.index(periods[0].name) : names.index(periods[-1].name)]
    dated = {each.name for each in periods}
    if skipped := [name for name in between if name not in dated and casting.profiles[name].values]:
        casting.layout.notes.append(
            f"These columns are not dates, and were left out: {', '.join(skipped[:12])}."
        )


def _find_date_or_parts(casting: Casting) -> None:
    whole = _whole_date(casting)
    year, month, day = (casting[part] or _part(casting, part) for part in DATE_PARTS)
    if year and month and not casting.has("week"):
        is_finer = whole and day and "month" in vocabulary.terms(whole.name)
        is_truer = whole and day and vocabulary.is_reported(whole.name)
        is_truer = is_truer and "occurred" in vocabulary.terms(month.name)
        if not whole or is_finer or is_truer or casting.has(*DATE_PARTS):
            for part, column in zip(DATE_PARTS, (year, month, day), strict=True):
                casting.take(part, column)
            return
    week = casting["week"] or (None if whole else _part(casting, "week"))
    if year and week:
        casting.take("year", year)
        casting.take("week", week)
        casting.layout.notes.append(f"'{week.name}' was read as ISO weeks, which begin on Monday.")
        return
    casting.take("date", whole)


def _whole_date(casting: Casting) -> Profile | None:
    # Under an unknown name, bare numbers are more likely ids than dates.
    unnamed = [
        each
        for each in casting.free()
        if each.holds_dates
        and not each.share(_BARE_NUMBER.fullmatch)
        and vocabulary.date_score(f"{each.name} date")
        and not vocabulary.is_code(each.name)
    ]
    named = casting.best(vocabulary.date_score, lambda each: each.holds_dates)
    return named or (unnamed[0] if len(unnamed) == 1 else None)


def _part(casting: Casting, part: Role) -> Profile | None:
    def fits(column: Profile) -> bool:
        if part == "month" and column.share(lambda name: name_key(name) in MONTHS) > 0.5:
            return True
        if part == "week" and column.share(_NAMED_WEEK.fullmatch) > 0.5:
            return True
        largest = {"year": 2200, "month": 12, "week": 53, "day": 31}[part]
        if not column.holds_whole_numbers or (column.size or 0) > largest:
            return False
        # A column named Day may hold the day of the week.
        return (
            part != "day"
            or len(column.distinct) != 7
            or column.distinct != set("1234567")
            or (column.cells == sorted(column.cells, key=str))
        )

    return casting.best(partial(vocabulary.date_part_score, part=part), fits)


def _no_date(casting: Casting) -> CrimecastError:
    named = casting.best(vocabulary.date_score, lambda each: "date" in vocabulary.terms(each.name))
    if named:
        found = f"holds '{named.values[0][:40]}'" if named.values else "is empty"
        return casting.missing("date", f"has no dates that can be read: '{named.name}' {found}")
    if any(re.fullmatch(r"(?i)(19|20)\d\d|year", name) for name in casting.profiles):
        return casting.missing(
            "date", "has years but no date column, and needs months, weeks or days"
        )
    if len(casting.profiles) == 1:
        return casting.missing("date", "is not a table, or has no date column")
    return casting.missing("date", "has no date column")
