"""Open-Meteo's archive of past weather, and its saved replies."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from typing import Any

import pandas as pd

from crimecast.config.features import Weather
from crimecast.errors import CrimecastError
from crimecast.sources.features.context import Context
from crimecast.sources.features.levels import levels
from crimecast.sources.features.observations import Observations, Part
from crimecast.sources.features.units import to_metric
from crimecast.sources.http import HttpClient, ServiceError
from crimecast.sources.keys import Key

_RANGED = ("temperature_2m", "apparent_temperature", "dew_point_2m", "relative_humidity_2m")
# Each daily variable, with the hourly one that it summarises and how.
_DAILY = {
    f"{hourly}_{how}": (hourly, how)
    for hourlies, hows in [
        ((*_RANGED, "cloud_cover"), ("max", "min", "mean")),
        (("precipitation", "rain", "snowfall", "et0_fao_evapotranspiration"), ("sum",)),
        (("wind_speed_10m",), ("max", "mean")),
        (("wind_gusts_10m",), ("max",)),
        (("pressure_msl", "surface_pressure", "wet_bulb_temperature_2m"), ("mean",)),
    ]
    for hourly in hourlies
    for how in hows
}
_DAILY["et0_fao_evapotranspiration"] = _DAILY.pop("et0_fao_evapotranspiration_sum")
_DAILY["sunshine_duration"] = ("sunshine_duration", "sum")
# The weather code and the wind's direction are left out: neither is a quantity.
VARIABLES = (*_DAILY, "precipitation_hours", "daylight_duration", "shortwave_radiation_sum")

_EARLIEST = date(1940, 1, 1)
_REVISED_FOR = timedelta(days=7)  # the reanalysis replaces first estimates after five days
_CALLS_PER_SECOND = 1.4  # a month counts as 6.4 calls, and the free limit is 600 a minute
_HOURS_IN_SHORTEST_DAY = 23
_DAY = timedelta(days=1)


def monthly_parts(settings: Weather, context: Context) -> Iterator[Part]:
    key = Key(settings.key_env, parameter="apikey", required=False)
    query = _location(settings, context) | {
        "daily": ",".join(VARIABLES),
        "timezone": context.timezone,
    }
    with HttpClient("Open-Meteo", key, _CALLS_PER_SECOND, throttled_wait_seconds=60) as http:

        def fetch(first: date, last: date) -> Observations:
            days = {"start_date": first.isoformat(), "end_date": last.isoformat()}
            reply = http.json(settings.url, query | days)
            _check(reply, first, last)
            return read_replies([reply], context.timezone)

        for start, end in context.months(settings, _EARLIEST):
            # Today is not over, and the archive refuses days that have not begun in UTC.
            if (last := min(end - _DAY, context.until, date.today() - _DAY)) >= start:
                yield Part(
                    f"{start:%Y-%m}",
                    context.digest(settings),
                    partial(fetch, start, last),
                    (start, end),
                    context.until if context.until < end + _REVISED_FOR else None,
                )


def read_replies(replies: list[dict[str, Any]], timezone: str) -> Observations:
    """Replies for several locations are averaged."""
    tables, rows_read = [], 0
    for number, reply in enumerate(replies):
        block = "daily" if "daily" in reply else "hourly"
        rows = _in_metric_units(reply, block)
        rows_read += len(rows)
        if block == "daily":
            table = rows.assign(source_rows=1).set_axis(_moments(reply, block, timezone).round("D"))
        else:
            table = _summarise_hours(rows.set_axis(_moments(reply, block, timezone)))
        tables.append(table.assign(area=f"location {number + 1}" if len(replies) > 1 else None))
    table = pd.concat(tables).rename_axis("date").reset_index()
    if not (features := [name for name in VARIABLES if name in table]):
        raise CrimecastError(
            "This Open-Meteo reply has none of the variables that crimecast uses, such as "
            "temperature_2m_max or precipitation_sum. Ask Open-Meteo for some."
        )
    numbered = table.rename(columns={name: number for number, name in enumerate(features)})
    return levels(numbered, features, rows_read=rows_read)


def _in_metric_units(reply: dict[str, Any], block: str) -> pd.DataFrame:
    wanted = VARIABLES if block == "daily" else {hourly for hourly, _ in _DAILY.values()}
    units = reply.get(f"{block}_units", {})
    columns = {
        name: pd.Series(values, name=name, dtype=float)
        for name, values in reply[block].items()
        if name in wanted
    }
    if unknown := sorted(columns.keys() - units.keys()):
        raise CrimecastError(
            f"This Open-Meteo reply has no {block}_units for {unknown[0]}. Save the whole reply."
        )
    metric = {name: to_metric(values, units[name]) for name, values in columns.items()}
    return pd.DataFrame(metric, index=range(len(reply[block]["time"])))


def _moments(reply: dict[str, Any], block: str, timezone: str) -> pd.DatetimeIndex:
    """Days as the reply dates them; hours on the city's clock. A reply has one UTC offset."""
    offset = pd.Timedelta(seconds=reply.get("utc_offset_seconds", 0))
    times = reply[block]["time"]
    if reply.get(f"{block}_units", {}).get("time") == "unixtime":
        moments = pd.to_datetime(times, unit="s") + offset
    else:
        moments = pd.to_datetime(times, format="ISO8601")
    if block == "daily" or timezone == "UTC":  # UTC is the default: the city's zone is not known
        return moments
    return (moments - offset).tz_localize("UTC").tz_convert(timezone).tz_localize(None)


def _summarise_hours(hours: pd.DataFrame) -> pd.DataFrame:
    """A day with hours missing is missing."""
    by_day = hours.groupby(hours.index.normalize())
    columns = {
        daily: by_day[hourly].agg(how).where(by_day[hourly].count() >= _HOURS_IN_SHORTEST_DAY)
        for daily, (hourly, how) in _DAILY.items()
        if hourly in hours
    }
    return pd.DataFrame(columns | {"source_rows": by_day.size()})


def _location(settings: Weather, context: Context) -> dict[str, str]:
    if settings.latitude is not None:
        return {"latitude": str(settings.latitude), "longitude": str(settings.longitude)}
    if context.box is None:
        raise CrimecastError(
            "The regions are only names, so the city's position is unknown. Give the weather "
            "source a `latitude` and a `longitude`."
        )
    west, south, east, north = context.box
    return {"latitude": f"{(south + north) / 2:.1f}", "longitude": f"{(west + east) / 2:.1f}"}


def _check(reply: Any, first: date, last: date) -> None:
    daily = reply.get("daily") if isinstance(reply, dict) else None
    if not isinstance(daily, dict):
        raise ServiceError(f"Open-Meteo sent no weather, but {str(reply)[:300]}. Try again later.")
    days = (last - first).days + 1
    if short := [name for name in ("time", *VARIABLES) if len(daily.get(name) or ()) != days]:
        raise ServiceError(
            f"Open-Meteo did not send {short[0]} for every day from {first} to {last}. Try again "
            "later; if it lasts, the service has changed."
        )
