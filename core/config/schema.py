"""The whole of crimecast.toml, typed."""

from datetime import date, datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BeforeValidator, Field, field_validator

from crimecast.config.connectors import Connector
from crimecast.config.features import FeatureSource
from crimecast.config.files import CrimeFile
from crimecast.config.forecasts import CccGrid, Forecasts
from crimecast.config.operations import Compute, Retention
from crimecast.config.places import Crime, Regions
from crimecast.config.section import AnyCase, Section, suggestion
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
    compute: Compute = Compute()
    retention: Retention = Retention()

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        if zone != "UTC" and zone not in (zones := available_timezones()):
            raise ValueError(f"unknown time zone '{zone}'. {suggestion(zone, sorted(zones))[:80]}")
        return zone

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.timezone)).date()

    def calendar(self, period: Period) -> Calendar:
        return Calendar(period, self.week_start)
