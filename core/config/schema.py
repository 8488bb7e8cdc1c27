"""The whole of crimecast.toml, typed."""

from datetime import date, datetime
from difflib import get_close_matches
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BeforeValidator, Field, field_validator

from crimecast.config.connectors import Connector
from crimecast.config.features import FeatureSource
from crimecast.config.files import CrimeFile
from crimecast.config.forecasts import CccGrid, Forecasts
from crimecast.config.operations import Compute, Notify, Retention, Schedules
from crimecast.config.places import Crime, Regions
from crimecast.config.report import Report
from crimecast.config.section import AnyCase, Section
from crimecast.config.texts import TextSource, Topics
from crimecast.periods import Calendar, Period, Weekday


def _with_kind(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    return table | {"kind": str(table.get("kind", "file")).strip().lower()}


_BY_KIND = Field(discriminator="kind")
_FILE_BY_DEFAULT = BeforeValidator(_with_kind)


class Config(Section):
    name: str = ""
    """The city's name, for titles."""
    timezone: str = "UTC"
    """The city's time zone. Times that carry a zone are converted to it."""
    holidays: str | None = None
    """A country, or a country and region, such as "US-NY"; "none" for no holidays.
    Left out: the time zone's country."""
    period: Annotated[Period, AnyCase] | None = None
    """Left out: the finest that the dates support."""
    week_start: Annotated[Weekday, AnyCase] = "monday"
    simulated: bool = False
    """Marks every output as simulated."""

    regions: Regions = Regions()
    crime: Crime = Crime()
    sources: tuple[Annotated[CrimeFile | Connector, _BY_KIND, _FILE_BY_DEFAULT], ...] = ()
    features: tuple[Annotated[FeatureSource, _BY_KIND, _FILE_BY_DEFAULT], ...] = ()
    texts: tuple[Annotated[TextSource, _BY_KIND, _FILE_BY_DEFAULT], ...] = ()
    forecast: Forecasts = Forecasts()
    ccc: CccGrid = CccGrid()
    topics: Topics = Topics()
    report: Report = Report()
    schedules: Schedules = Schedules()
    notify: Notify = Notify()
    compute: Compute = Compute()
    retention: Retention = Retention()

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        try:
            ZoneInfo(zone)
        except (KeyError, ValueError, OSError):
            close = get_close_matches(zone.title(), available_timezones(), n=1, cutoff=0.3)
            fix = f"Did you mean '{close[0]}'?" if close else "Use a name such as 'Europe/Paris'."
            raise ValueError(f"unknown time zone '{zone}'. {fix}") from None
        return zone

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.timezone)).date()

    def calendar(self, period: Period) -> Calendar:
        return Calendar(period, self.week_start)
