"""Settings for the sources of features. Given a `path` a source reads files; else its service."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from crimecast.config.connectors import DatasetIds, EnvName, SodaVersion, Start, Url
from crimecast.config.files import Role, TableFile
from crimecast.config.section import AnyCase, Labels

Delay = Annotated[int, Field(ge=0, le=3660)]
Fleet = Literal["yellow", "green", "fhv", "fhvhv"]


class Source(TableFile):
    """What every source of features has."""

    # Changing these alters no stored value, so nothing is read or fetched again.
    NOT_FOR_READING: ClassVar = {"name", "enabled", "group", "delay_days", "start", "key_env"}

    kind: str
    name: str = ""
    """What ingest.csv and messages call it. Left out: its kind, and its path or datasets."""
    enabled: bool = True
    path: str | None = None
    """A file, or a folder of them, relative to the project."""
    group: str
    """The family that explanations name."""
    delay_days: Delay
    """How many days pass between the end of a day and the publication of its data."""
    start: Start | None = None
    """The first day to fetch from a service. Left out: the first day of the crime counts."""

    @field_validator("path")
    @classmethod
    def _portable(cls, path: str | None) -> str | None:
        return path and path.replace("\\", "/")

    @property
    def label(self) -> str:
        return self.name or f"{self.kind} {self.path or self._service}".strip()

    @property
    def family(self) -> str:
        """Sources of one family hold pieces of the same features, such as different years."""
        return self.kind

    @property
    def _service(self) -> str:
        return ""


class Events(Source):
    """A source with a row for each thing that happened."""

    columns: dict[Annotated[Role, AnyCase], str] = Field(default_factory=dict)
    """The column or API field for each role. Those left out are recognised from their names."""
    crs: str | None = None
    """The projection of the x and y columns, such as "EPSG:2263"."""


class PortalEvents(Events):
    """Events in files, or in Socrata datasets."""

    url: Url | None = None
    """The Socrata portal."""
    datasets: DatasetIds = ()
    api: SodaVersion = "2.1"
    key_env: EnvName = "SOCRATA_APP_TOKEN"

    @property
    def _service(self) -> str:
        return " ".join(self.datasets)

    @model_validator(mode="after")
    def _files_or_portal(self) -> Self:
        if bool(self.path) == bool(self.url and self.datasets):
            raise ValueError("give either `path`, or a portal's `url` and its `datasets`")
        return self


class Complaints(PortalEvents):
    kind: Literal["complaints"]
    group: str = "other offences"
    delay_days: Delay = 8


class ServiceRequests(PortalEvents):
    kind: Literal["311"]
    group: str = "311 requests"
    delay_days: Delay = 2


class Stops(Events):
    kind: Literal["stop-and-frisk"]
    enabled: bool = False
    """Stops record where officers went, so they are used only when this is set to true."""
    path: str
    group: str = "stop-and-frisk"
    delay_days: Delay = 455
    """A year's public file appears the next spring. Lower this for a department's own records."""
    crs: str | None = "EPSG:2263"


class CheckIns(Events):
    kind: Literal["check-ins"]
    path: str
    group: str = "mobility"
    delay_days: Delay = 1


class Taxi(Source):
    kind: Literal["taxi"]
    group: str = "mobility"
    delay_days: Delay = 92
    """A month's file appears about two months after the month ends."""
    fleet: Annotated[Fleet, AnyCase] | None = None
    """Left out: yellow for downloads, and recognised from the columns of files."""
    zones: str | None = None
    """The zones' outlines (GeoJSON or a zipped shapefile), or a table of their boroughs."""
    url: Url = "https://d37ci6vzurychx.cloudfront.net"

    @property
    def _service(self) -> str:
        return self.fleet or "yellow"


class Weather(Source):
    kind: Literal["weather"]
    group: str = "weather"
    delay_days: Delay = Field(default_factory=lambda settings: 3 if settings.get("path") else 1)
    """Left out: 1 for Open-Meteo, and 3 for files, as NOAA takes."""
    units: Annotated[Literal["standard", "metric", "tenths"], AnyCase] | None = None
    """Of a NOAA file. Left out: recognised from its values."""
    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    """Left out: the middle of the regions."""
    url: Url = "https://archive-api.open-meteo.com/v1/archive"
    key_env: EnvName = "OPEN_METEO_API_KEY"

    @model_validator(mode="after")
    def _whole_point(self) -> Self:
        if (self.latitude is None) != (self.longitude is None):
            raise ValueError("give both `latitude` and `longitude`, or neither")
        return self


class Places(Source):
    kind: Literal["places"]
    group: str = "points of interest"
    delay_days: Literal[0] = 0
    as_of: date | None = None
    """Take the places that existed on this day, from Overpass or a Foursquare file."""
    url: Url = "https://overpass-api.de/api/interpreter"


class FeatureTable(Source):
    kind: Literal["table", "file"]
    path: str
    group: str = "own data"
    delay_days: Delay = 0
    columns: dict[Literal["date", "region"], str] = Field(default_factory=dict)
    """Those left out are recognised from their names."""
    values: Labels = ()
    """The columns to use. Left out: every other column of numbers."""
    period: Annotated[Literal["day", "week", "month", "quarter", "year"], AnyCase] | None = None
    """What one row's date stands for. Left out: recognised from the dates."""

    @property
    def label(self) -> str:
        return self.name or f"table {self.path}"

    @property
    def family(self) -> str:
        return f"table:{self.label}"


FeatureSource = (
    CheckIns | Complaints | FeatureTable | Places | ServiceRequests | Stops | Taxi | Weather
)


def active_sources(sources: Iterable[FeatureSource]) -> dict[str, FeatureSource]:
    """The sources that are turned on, each under a name of its own."""
    named: dict[str, FeatureSource] = {}
    for source in sources:
        label, number = source.label, 1
        while label in named:
            number += 1
            label = f"{source.label} ({number})"
        named[label] = source
    return {label: source for label, source in named.items() if source.enabled}
