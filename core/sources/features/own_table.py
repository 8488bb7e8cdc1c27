"""A user's own table of features, by period, by region or by both."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from crimecast.config.features import FeatureTable
from crimecast.config.files import NO_COLUMN
from crimecast.errors import CrimecastError
from crimecast.sources.crime_files import vocabulary
from crimecast.sources.crime_files.profiles import Profile
from crimecast.sources.features.context import Context
from crimecast.sources.features.demographics import is_demographic
from crimecast.sources.features.levels import KEYS, levels
from crimecast.sources.features.observations import Grain, Observations, Part
from crimecast.sources.tables import Day, Field, Number, Table, Text
from crimecast.sources.tables.date_spellings import is_month

MAX_FEATURES = 200
_DATES = ("date", "period", "week", "month", "day", "week start", "week ending", "time")
_REGIONS = ("region", "area", "district", "borough", "precinct", "ward", "neighbourhood", "beat")
_PANDAS_PERIODS = {"month": "M", "quarter": "Q", "year": "Y"}


def parts(settings: FeatureTable, context: Context) -> Iterator[Part]:
    return context.file_parts(settings, partial(_read, settings, context))


def _read(settings: FeatureTable, context: Context, path: Path) -> Observations:
    with context.table(path, settings) as (connection, table):
        keys = _keys(table, settings, context.timezone)
        features = _features(table, settings, keys)
        numbers = {f"n{place}": Number(column) for place, column in enumerate(features)}
        kept = [*keys, *numbers]
        loaded = table.load(keys | numbers, then=f"select {', '.join(kept)} from typed")
        rows = connection.table(loaded).df()
    rows_read = len(rows)
    rows = rows.rename(columns={name: place for place, name in enumerate(numbers)})
    if "year" in rows:
        rows["date"] = pd.to_datetime(rows.pop("year").astype("Int64").astype("str"), format="%Y")
    key_names = [key for key in KEYS if key in rows]
    rows = rows.dropna(subset=key_names)
    grain = None
    if "date" in rows:
        grain = settings.period or ("year" if "year" in keys else _grain(rows["date"], table, keys))
        if grain in _PANDAS_PERIODS:
            rows["date"] = rows["date"].dt.to_period(_PANDAS_PERIODS[grain]).dt.start_time
    distinct = rows.drop_duplicates()
    if len(clashes := distinct.loc[distinct.duplicated(key_names), key_names]):
        clash = ", ".join(str(key).removesuffix(" 00:00:00") for key in clashes.iloc[0])
        raise CrimecastError(
            f"{path.name} has different rows for {clash}. Give it one row for each date and "
            'region, or name its columns, as in `columns = { region = "Beat" }`.'
        )
    found = levels(distinct, features, rows_read=rows_read, regional="area" in rows, grain=grain)
    found.rows_repeated = len(rows) - len(distinct)
    found.notes = tuple(table.notes)
    return found


def _keys(table: Table, settings: FeatureTable, timezone: str) -> dict[str, Field]:
    chosen = {
        role: None if name == NO_COLUMN else table.require(name)
        for role, name in settings.columns.items()
    }
    profiles = [Profile(name, cells) for name, cells in table.sample.items()]
    dated = [
        each.name for each in profiles if each.holds_dates and vocabulary.date_score(each.name)
    ]
    day = chosen.get("date", table.find("date") or _preferred(table, dated, _DATES))
    year, month = table.find("year"), table.find("month")
    keys: dict[str, Field] = {}
    if day and day != year:
        keys["date"] = Day(day, timezone)
    elif year and month:
        keys["date"] = Day(tuple(filter(None, (year, month, table.find("day")))), timezone)
    elif year:
        keys["year"] = Number(year, whole=True)
    # Numbers under a heading such as "park area" are a feature; under "precinct" they are names.
    named = [
        each.name for each in profiles if vocabulary.area_score(each.name) and each.holds_labels
    ]
    region = table.find(*_REGIONS) or next(iter(named), None)
    if region := chosen.get("region", region):
        keys["area"] = Text(region)
    if not keys:
        raise CrimecastError(
            f"{table.name} needs a column `date`, a column `region`, or both. Rename its columns, "
            'or name them, as in `columns = { date = "Week", region = "Beat" }`.'
        )
    return keys


def _preferred(table: Table, columns: list[str], names: tuple[str, ...]) -> str | None:
    usual = (column for name in names if (column := table.find(name)) in columns)
    return next(usual, next(iter(columns), None))


def _features(table: Table, settings: FeatureTable, keys: dict[str, Field]) -> list[str]:
    used = {column for key in keys.values() for column in key.columns}
    profiles = (Profile(name, cells) for name, cells in table.sample.items() if name not in used)
    features = [table.require(name) for name in settings.values] or [
        each.name for each in profiles if each.holds_numbers or not each.values
    ]
    if not 0 < len(features) <= MAX_FEATURES:
        raise CrimecastError(
            f"{table.name} has {len(features):,} columns of numbers besides its dates and regions, "
            f"and needs from 1 to {MAX_FEATURES}. List the ones to use in `values`."
        )
    if refused := [name for name in features if is_demographic(name)]:
        raise CrimecastError(
            f"{table.name} describes who lives in a place ({', '.join(refused)}), and crimecast "
            "never predicts from that. Remove those columns, or list the others in `values`."
        )
    unused = [name for name in table.columns if name not in used and name not in features]
    if unused and not settings.values:
        table.notes.append(f"Not numbers, and so left out: {', '.join(unused[:10])}.")
    return list(dict.fromkeys(features))


def _grain(dates: pd.Series, table: Table, keys: dict[str, Field]) -> Grain:
    """The longest period of which every date is the first day, or every date the last."""
    days = pd.DatetimeIndex(dates.unique())
    if len(days) < 2:
        columns = keys["date"].columns
        is_spelt_as_month = any(text and is_month(text) for text in table.sample[columns[0]])
        return "month" if len(columns) == 2 or is_spelt_as_month else "day"
    if days.is_year_start.all() or days.is_year_end.all():
        return "year"
    if days.is_quarter_start.all() or days.is_quarter_end.all():
        return "quarter"
    if days.day.nunique() == 1 or days.is_month_end.all():
        return "month"
    return "week" if days.day_of_week.nunique() == 1 else "day"
