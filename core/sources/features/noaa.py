"""NOAA's GHCN-Daily station files: a column for each element, or a row for each."""

from pathlib import Path

import pandas as pd

from crimecast.config.features import Weather
from crimecast.errors import CrimecastError
from crimecast.sources.features.context import Context
from crimecast.sources.features.levels import levels
from crimecast.sources.features.observations import Observations
from crimecast.sources.features.units import to_metric
from crimecast.sources.tables import Day, Number, Table, Text

_TEMPERATURE = {"standard": "°F", "metric": "°C", "tenths": "0.1 °C"}
_RAIN = {"standard": "inch", "metric": "mm", "tenths": "0.1 mm"}
_SNOW = {"standard": "inch", "metric": "mm", "tenths": "mm"}
_WIND = {"standard": "mph", "metric": "m/s", "tenths": "0.1 m/s"}
# Named as Open-Meteo names them.
_ELEMENTS = {
    "TMAX": ("temperature_2m_max", _TEMPERATURE),
    "TMIN": ("temperature_2m_min", _TEMPERATURE),
    "TAVG": ("temperature_2m_mean", _TEMPERATURE),
    "PRCP": ("precipitation_sum", _RAIN),
    "SNOW": ("snowfall_sum", _SNOW),
    "SNWD": ("snow_depth", _SNOW),
    "AWND": ("wind_speed_10m_mean", _WIND),
    "WSF2": ("wind_speed_10m_max", _WIND),
    "WSF5": ("wind_gusts_10m_max", _WIND),
}
_HOTTEST_FAHRENHEIT = 135
_NO_READING = -9999


def read(path: Path, settings: Weather, context: Context) -> Observations:
    with context.table(path, settings) as (connection, table):
        is_long = table.find("element") is not None
        wanted = _long_columns(table) if is_long else _wide_columns(table)
        if not (day := table.find("date")) or not wanted:
            raise CrimecastError(
                f"{path.name} is neither a NOAA station file, with DATE and TMAX, PRCP or ELEMENT, "
                'nor an Open-Meteo reply. Read other weather as `kind = "table"`.'
            )
        station = table.find("station", "id", "station id")
        wanted |= {"date": Day(day)} | ({"area": Text(station)} if station else {})
        rows = connection.table(table.load(wanted)).df()
    rows_read = len(rows)
    rows = rows.dropna(subset="date").assign(area=rows["area"].fillna("") if station else "")
    keys = ["date", "area", "element"] if is_long else ["date", "area"]
    repeated = rows.duplicated(keys, keep="last")
    days = _spread(rows[~repeated]) if is_long else _without_failed_checks(rows[~repeated])
    elements = [element for element in _ELEMENTS if element in days]
    days[elements] = days[elements].mask(days[elements] == _NO_READING)
    units = settings.units or ("tenths" if is_long else _recognise_units(days, path))
    for number, element in enumerate(elements):
        days[number] = to_metric(days[element], _ELEMENTS[element][1][units])
    found = levels(days, [_ELEMENTS[element][0] for element in elements], rows_read=rows_read)
    found.rows_repeated = int(repeated.sum())
    return found


def _wide_columns(table: Table) -> dict[str, Day | Number | Text]:
    columns: dict[str, Day | Number | Text] = {}
    for element in _ELEMENTS:
        if column := table.find(element):
            columns[element] = Number(column)
            if flags := table.find(f"{element} attributes"):
                columns[f"{element}_flags"] = Text(flags)
    return columns


def _long_columns(table: Table) -> dict[str, Day | Number | Text]:
    element, value = table.find("element"), table.find("data value", "value")
    if not (element and value):
        return {}
    failed = table.find("q flag")
    columns: dict[str, Day | Number | Text] = {"element": Text(element), "value": Number(value)}
    return columns | ({"failed": Text(failed)} if failed else {})


def _without_failed_checks(days: pd.DataFrame) -> pd.DataFrame:
    """An element's attributes are its measurement, quality and source flags."""
    for element in _ELEMENTS:
        if (flags := days.get(f"{element}_flags")) is not None:
            days[element] = days[element].mask(flags.astype("str").str.match(r"[^,]*,[^, ]"))
    return days


def _spread(rows: pd.DataFrame) -> pd.DataFrame:
    good = rows["element"].isin(list(_ELEMENTS)) & (rows["value"].fillna(_NO_READING) > _NO_READING)
    rows = rows[good & rows["failed"].isna()] if "failed" in rows else rows[good]
    days = rows.pivot(index=["date", "area"], columns="element", values="value")
    days = days.reindex(columns=list(_ELEMENTS))
    return days.assign(source_rows=days.count(axis=1)).reset_index()


def _recognise_units(days: pd.DataFrame, path: Path) -> str:
    """NOAA writes Fahrenheit and tenths as whole numbers, and inches of rain to two decimals."""

    def values(*elements: str) -> pd.Series:
        return days.reindex(columns=list(elements)).stack().dropna()

    def has_decimals(numbers: pd.Series, beyond: int) -> bool:
        return bool(((numbers - numbers.round(beyond)).abs() > 1e-6).any())

    temperatures = values("TMAX", "TMIN", "TAVG")
    if has_decimals(values("PRCP"), 1) and not has_decimals(temperatures, 0):
        return "standard"
    if has_decimals(temperatures, 0):
        return "standard" if temperatures.max() > 57 else "metric"  # the record, in °C
    if temperatures.abs().max() > _HOTTEST_FAHRENHEIT:
        return "tenths"
    has_other_decimals = has_decimals(values(*_ELEMENTS), 0)
    if len(temperatures) >= 14 and (has_other_decimals or days["date"].nunique() >= 365):
        return "standard"
    raise CrimecastError(
        f"The units of {path.name} are not clear from its values. In its [[features]] entry set "
        '`units` to "standard" (°F and inches), "metric" or "tenths".'
    )
