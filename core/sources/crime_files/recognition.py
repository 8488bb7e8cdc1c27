"""Work out which column fills each role, from names and values."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from crimecast.config.files import NO_COLUMN, CrimeFile, Role
from crimecast.errors import CrimecastError
from crimecast.sources.crime_files import vocabulary as words
from crimecast.sources.crime_files.layout import Heading, Layout
from crimecast.sources.crime_files.profiles import Profile
from crimecast.sources.tables import Table
from crimecast.sources.tables.dates import is_date

_DATE_PARTS: tuple[Role, ...] = ("year", "month", "day")


def recognise(table: Table, settings: CrimeFile) -> Layout:
    return _Recogniser(table, settings).layout()


class _Recogniser:
    """Hands out a table's columns to roles, the surest roles first."""

    def __init__(self, table: Table, settings: CrimeFile) -> None:
        self._table = table
        self._settings = settings
        self._profiles = {name: Profile(name, cells) for name, cells in table.sample.items()}
        self._layout = Layout()
        self._chosen = self._layout.columns
        for role, name in settings.columns.items():
            if name.lower() != NO_COLUMN:
                self._chosen[role] = table.require(name)

    def layout(self) -> Layout:
        self._find_dates()
        self._find_coordinates()
        self._find_count()
        self._find_type()
        self._find_region()
        self._find_unnamed_counts()
        if self._is_counts:
            self._assign_labels()
        self._check_nothing_is_missed()
        return self._layout

    def _find_dates(self) -> None:
        if self._has("date", "year"):
            self._find_date_parts()
        elif len(periods := self._dated_headings()) > (self._best_date() is not None):
            self._stack(periods, "date")
            return
        else:
            self._find_date_or_parts()
        if not self._has("date") and not {"year", "month"} <= self._chosen.keys():
            raise self._no_date()
        if not words.is_reported(self._chosen.get("date") or self._chosen["month"]):
            reports = (each for each in self._free() if words.is_reported(each.name))
            self._take("reported", _best(reports, words.date_score, lambda each: each.holds_dates))

    def _dated_headings(self) -> list[str]:
        periods = [each for each in self._free() if is_date(each.name.split(" (again")[0])]
        counted = [each.name for each in periods if each.holds_numbers or not each.values]
        counted = [name for name in counted if not self._is_headerless(name)]
        if repeated := next((name for name in counted if " (again" in name), None):
            raise CrimecastError(
                f"{self._table.name} has two columns for one date: {repeated}. Remove one."
            )
        return counted

    def _is_headerless(self, name: str) -> bool:
        return self._profiles[name].share(is_date) > 0.95 and self._profiles[name].filled > 0.5

    def _best_date(self) -> Profile | None:
        named = _best(self._free(), words.date_score, lambda each: each.holds_dates)
        # Under an unknown name, bare numbers are more likely ids than dates.
        unnamed = [
            each
            for each in self._free()
            if each.holds_dates
            and not each.share(re.compile(r"[\d]+([.,]\d+)?").fullmatch)
            and words.date_score(f"{each.name} date")
        ]
        return named or (unnamed[0] if len(unnamed) == 1 else None)

    def _find_date_or_parts(self) -> None:
        whole = self._best_date()
        year = self._date_part("year")
        month = self._date_part("month")
        if year and month:
            score = words.date_part_score(month.name, "month")
            is_finer = whole and "month" in words.terms(whole.name) and self._date_part("day")
            if not whole or is_finer or score > words.date_score(whole.name) + 3:
                self._take("year", year)
                self._find_date_parts()
                return
        if whole and is_date(whole.name):
            raise CrimecastError(
                f"{self._table.name} has no header: its first row holds the date '{whole.name}'. "
                "Add a first row that names the columns."
            )
        self._take("date", whole)

    def _date_part(self, part: Role) -> Profile | None:
        score = partial(words.date_part_score, part=part)
        return _best(
            self._free(),
            score,
            lambda each: each.holds_whole_numbers or (part == "month" and each.holds_labels),
        )

    def _find_date_parts(self) -> None:
        if not self._has("date"):
            for part in _DATE_PARTS:
                self._take(part, self._date_part(part))

    def _find_coordinates(self) -> None:
        if self._has("point"):
            return
        projected = self._axis("x"), self._axis("y")
        if not self._has("x", "y"):
            lat, lon = self._axis("lat"), self._axis("lon")
            for north, east in ((lat, lon), projected[::-1]):
                is_pair = north and east and north.holds_degrees(180) and east.holds_degrees(360)
                if is_pair and (north is lat or self._are_degrees(north, east)):
                    self._take("lat", north)
                    self._take("lon", east)
                    return
            if not all(projected) and lat and lon:
                projected = lon, lat
        if all(projected) and (self._settings.crs or self._has("x", "y")):
            self._take("x", projected[0])
            self._take("y", projected[1])
        elif not self._has("lat", "lon", "x", "y"):
            points = [each for each in self._free() if each.holds_points]
            usable = (each for each in points if self._settings.crs or each.pair_size <= 180)
            self._take("point", next(usable, None))

    def _axis(self, role: Role) -> Profile | None:
        if role in self._settings.columns:
            return self._profiles.get(self._chosen.get(role, ""))
        score = partial(words.axis_score, axis=role)
        return _best(self._free(), score, lambda each: each.holds_numbers or not each.values)

    def _are_degrees(self, *axes: Profile | None) -> bool:
        precise = re.compile(r"-?\d{1,3}[.,]\d{4,}").fullmatch
        return not self._settings.crs and all(each and each.share(precise) > 0.3 for each in axes)

    def _find_count(self) -> None:
        if self._layout.stacked:
            return
        count = _best(self._free(), words.count_score, lambda each: each.holds_whole_numbers)
        # Beside incidents, "Offence" may hold a code and "Value" the worth of what was taken.
        is_sure = count and ("count" in words.terms(count.name) or not self._shows_incidents)
        if count and is_sure and not (words.is_total(count.name) and self._adds_up(count)):
            self._take("count", count)

    def _adds_up(self, total: Profile) -> bool:
        """Whether this is the total of a wide table, rather than the count of a long one."""
        return len([each for each in self._spare_counts() if each is not total]) > 1

    def _find_type(self) -> None:
        named = [each for each in self._free() if words.type_score(each.name) and each.values]
        named = [each for each in named if not each.never_repeats and not each.holds_dates]
        offences = [each for each in self._free() if each.holds_offences]
        offences = [each for each in offences if each in named or not words.is_no_type(each.name)]
        labels = [each for each in named if each.holds_labels]
        codes = [each for each in named if each.holds_numbers and "code" in words.terms(each.name)]
        codes += [each for each in named if each.holds_numbers and self._is_type_heading(each)]
        pool = offences or labels or codes
        if not pool:
            return
        best = max(pool, key=lambda each: words.type_score(each.name) + 6 * each.filled)
        broader = [each for each in pool if each in named and each.filled >= 0.95 * best.filled]
        while wider := next((each for each in broader if best.nests_in(each)), None):
            broader.remove(wider)
            best = wider if wider.share(words.is_offence) >= 0.5 or not offences else best
        self._take("type", best)

    def _is_type_heading(self, column: Profile) -> bool:
        return self._shows_incidents or bool(words.terms(column.name) & {"type", "category"})

    def _find_region(self) -> None:
        areas = [each for each in self._free() if words.area_score(each.name)]
        areas = [each for each in areas if each.filled > 0.1]
        areas = [each for each in areas if each.holds_whole_numbers or not each.holds_numbers]

        def rank(area: Profile) -> tuple[bool, bool, float, float]:
            # A table of counts is by its finest area. Of incidents, names make the best labels.
            detail = len(self._with_codes(area, areas)) if self._is_counts else 0
            is_named = not area.holds_numbers and not words.is_code(area.name)
            score = words.area_score(area.name) + 10 * is_named
            return len(area.distinct) > 1, area.filled > 0.5, detail, score

        self._take("region", max(areas, key=rank, default=None))
        if region := self._profiles.get(self._chosen.get("region", "")):
            self._take("region_code", self._code_of(region, areas))

    def _code_of(self, region: Profile, areas: list[Profile]) -> Profile | None:
        unit = words.area_unit(region.name)
        codes = (
            each
            for each in areas
            if each is not region
            and words.area_unit(each.name) == unit
            and (words.is_code(each.name) or each.holds_numbers)
            and _pairs_up(region, each)
        )
        return None if region.holds_numbers else next(codes, None)

    def _with_codes(self, area: Profile, areas: list[Profile]) -> set[str]:
        return (self._code_of(area, areas) or area).distinct

    def _find_unnamed_counts(self) -> None:
        """Tell counts under other names, or with dates down the side, from incidents."""
        if self._is_counts or "count" in self._settings.columns or self._shows_incidents:
            return
        counts = [each for each in self._spare_counts() if not words.is_total(each.name)]
        if not counts or not (self._settings.headings or self._has_a_row_per_key(counts)):
            return
        if len(counts) == 1 and not self._settings.headings:
            self._take("count", counts[0])
        elif self._has("type") and self._has("region"):
            raise self._ask("count", "could be a table of counts", counts)
        else:
            names = [each.name for each in counts]
            self._stack(names, self._meaning_of(names))

    def _spare_counts(self) -> list[Profile]:
        not_counts = {"code", "year", "month", "day", "week", "hour", "time", "index", "unnamed"}
        return [
            each
            for each in self._free()
            if each.holds_whole_numbers
            and not each.name.startswith("(column")
            and not words.terms(each.name) & not_counts
            and not words.is_personal(each.name)
            and not re.fullmatch(r"(?i)(object|f|row|g)?id|population|quarter", each.name)
            and (each.size or 0) < 1e6
        ]

    def _has_a_row_per_key(self, counts: list[Profile]) -> bool:
        keys = [
            each.cells
            for each in self._profiles.values()
            if each.name in self._chosen.values() or (each.holds_labels and each not in counts)
        ]
        rows = [row for row in zip(*keys, strict=True) if any(row)]
        return len(set(rows)) >= 0.98 * len(rows)

    def _meaning_of(self, headings: list[str]) -> Heading:
        if self._settings.headings:
            return "type" if self._settings.headings == "types" else "region"
        if self._has("type", "region"):
            return "region" if self._has("type") else "type"
        are_offences = sum(map(words.is_offence, headings)) >= 0.3 * len(headings)
        self._layout.notes.append(
            f"The columns were taken to be {'types' if are_offences else 'regions'}. "
            "Set `headings` if that is wrong."
        )
        return "type" if are_offences else "region"

    def _assign_labels(self) -> None:
        """Every label in a table of counts means something, whatever its heading."""
        layout = self._layout
        layout.shape = "wide counts" if layout.stacked else "long counts"
        labels = [each for each in self._free() if each.holds_labels or each.never_repeats]
        labels = [each for each in labels if not each.holds_numbers and not each.holds_dates]
        unknown = [each for each in labels if self._could_be_a_place(each)]
        if len(unknown) == 1 and self._lacks("region") and not self._has("lat", "x", "point"):
            self._take("region", unknown[0])
        taken = self._chosen.values()
        layout.other_labels = tuple(each.name for each in labels if each.name not in taken)
        if self._has("lat", "x", "point") and self._shows_incidents and self._has_times:
            layout.shape = "incidents"

    def _could_be_a_place(self, column: Profile) -> bool:
        return (
            len(column.distinct) > 1
            and not words.type_score(column.name)
            and not words.is_personal(column.name)
            and not words.date_score(column.name)
            and not column.holds_offences
        )

    def _check_nothing_is_missed(self) -> None:
        name, notes = self._table.name, self._layout.notes
        for first, second in (("lat", "lon"), ("lon", "lat"), ("x", "y"), ("y", "x")):
            if first in self._chosen and second not in self._chosen:
                raise self._missing(second, f"has a column for {first} but none for {second}")
        if self._has("x") and not self._settings.crs:
            raise self._needs_crs(self._chosen["x"])
        if not self._has("lat", "x", "point"):
            self._check_no_coordinates()
        if self._lacks("type"):
            labels = [each for each in self._free() if each.holds_labels and len(each.distinct) > 1]
            if doubts := [each for each in labels if not words.is_no_type(each.name)]:
                raise self._ask("type", "has no column that is clearly the crime type", doubts)
            notes.append(f"{name} has no column of crime types, so all its rows are one type.")
        if self._lacks("region") and not self._has("lat", "x", "point"):
            notes.append(f"{name} has no column of places, so it is one region.")

    def _check_no_coordinates(self) -> None:
        if self._settings.columns.keys() & {"lat", "lon", "x", "y", "point"}:
            return
        lat, lon, x, y = (self._axis(role) for role in ("lat", "lon", "x", "y"))
        if bool(lat) != bool(lon) and not (x and y):
            absent = "longitude" if lat else "latitude"
            raise self._missing(absent[:3], f"has half of each point, with no {absent} column")
        east = x if x and y else lon
        east = east or next((each for each in self._free() if each.holds_points), None)
        if east and east.values and not self._has("region"):
            raise self._needs_crs(east.name)
        if east and east.values:
            self._layout.notes.append(
                f"'{east.name}' is not in degrees, so places come from "
                f"'{self._chosen['region']}'. For a grid, give its projection with --crs."
            )
        elif self._lacks("region"):
            precise = [each for each in self._free() if self._are_degrees(each)]
            if len(precise) > 1:
                raise self._ask("lat", "may have coordinates", precise)

    @property
    def _is_counts(self) -> bool:
        return bool(self._layout.stacked) or self._has("count")

    @property
    def _has_times(self) -> bool:
        clock = re.compile(r"(?:^|[ T])(\d\d?:\d\d)")
        return any(
            len({found[1] for value in each.distinct if (found := clock.search(value))}) > 2
            for each in self._profiles.values()
        )

    @property
    def _shows_incidents(self) -> bool:
        return self._has("id", "reported", "lat", "x", "point") or self._has_times

    def _free(self) -> list[Profile]:
        taken = {*self._chosen.values(), *self._layout.stacked}
        return [each for name, each in self._profiles.items() if name not in taken]

    def _has(self, *roles: Role) -> bool:
        return any(role in self._chosen for role in roles)

    def _lacks(self, role: Role) -> bool:
        """Whether nothing fills a role, and the user has not said that nothing does."""
        return role not in (*self._chosen, *self._settings.columns, self._layout.headings)

    def _take(self, role: Role, column: Profile | None) -> None:
        if column and self._lacks(role):
            self._chosen[role] = column.name

    def _stack(self, columns: list[str], headings: Heading) -> None:
        self._layout.stacked, self._layout.headings = tuple(columns), headings

    def _no_date(self) -> CrimecastError:
        named = _best(self._free(), words.date_score, lambda each: "date" in words.terms(each.name))
        if named:
            found = f"holds '{named.values[0][:40]}'" if named.values else "is empty"
            return self._missing("date", f"has no dates that can be read: '{named.name}' {found}")
        if any(re.fullmatch(r"(?i)(19|20)\d\d|year", name) for name in self._profiles):
            return self._missing("date", "has years but no date column, and needs months or days")
        if len(self._profiles) == 1:
            return self._missing("date", "is not a table, or has no date column")
        return self._missing("date", "has no date column")

    def _missing(self, role: str, problem: str) -> CrimecastError:
        columns = ", ".join(name[:30] for name in self._table.columns[:40])
        return CrimecastError(
            f"{self._table.name} {problem}. Its columns are: {columns}. "
            f"Name the right one with `crimecast init --column {role}=NAME`."
        )

    def _ask(self, role: Role, problem: str, candidates: list[Profile]) -> CrimecastError:
        names = ", ".join(f"'{each.name}'" for each in candidates[:8])
        return CrimecastError(
            f"{self._table.name} {problem}: see {names}. Say which with `crimecast init --column "
            f"{role}=NAME`, or give `--column {role}={NO_COLUMN}` if there is no such column."
        )

    def _needs_crs(self, column: str) -> CrimecastError:
        return CrimecastError(
            f"The coordinates in '{column}' of {self._table.name} are not degrees. "
            "Give their projection, such as `--crs EPSG:2263`, or `crs` in crimecast.toml."
        )


def _best(
    columns: Iterable[Profile], score: Callable[[str], float], fits: Callable[[Profile], bool]
) -> Profile | None:
    """The fitting column with the likeliest name. A mostly empty one comes last."""
    fitting = [each for each in columns if score(each.name) > 0 and fits(each)]
    return max(fitting, key=lambda each: (each.filled > 0.5, score(each.name)), default=None)


def _pairs_up(names: Profile, codes: Profile) -> bool:
    """Whether each code has one name, and few names have more than one code."""
    pairs = {pair for pair in zip(names.cells, codes.cells, strict=True) if all(pair)}
    named, coded = ({pair[side] for pair in pairs} for side in (0, 1))
    return bool(pairs) and len(pairs) <= 1.05 * len(coded) and len(coded) <= 1.5 * len(named)
