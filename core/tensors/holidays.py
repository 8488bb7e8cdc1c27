"""The city's public holidays."""

from datetime import date
from importlib.resources import files

import holidays

from crimecast.config.schema import Config
from crimecast.errors import CrimecastError


def local_holidays(config: Config, years: range) -> dict[date, str]:
    place = (config.holidays or _country_of(config.timezone)).upper()
    if place == "NONE":
        return {}
    country, _, region = place.partition("-")
    try:
        days = holidays.country_holidays(
            country, subdiv=region or _MOST_POPULOUS.get(country), years=years, language="en_US"
        )
    except NotImplementedError:
        if config.holidays is None:
            return {}
        raise CrimecastError(
            f"No holidays are known for '{config.holidays}'. In crimecast.toml, set `holidays` to "
            'a country code such as "FR", a country and region such as "US-NY", or "none".'
        ) from None
    return dict(sorted(days.items()))


# The United Kingdom's nationwide list leaves out Easter Monday and the summer bank holiday.
_MOST_POPULOUS = {"GB": "ENG"}


def _country_of(timezone: str) -> str:
    table = files("tzdata.zoneinfo").joinpath("zone.tab").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return next((row[0] for row in rows if row[2] == timezone), "none")
