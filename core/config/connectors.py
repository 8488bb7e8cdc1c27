"""Settings for the crime connectors and the Guardian."""

import re
from datetime import date
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from crimecast.config.files import CrimeSource
from crimecast.config.section import AnyCase, Labels, Section


def _web_address(url: str) -> str:
    url = url if "://" in url else f"https://{url}"
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must be a web address, such as https://data.cityofchicago.org")
    if parts.username or parts.query:
        raise ValueError(
            "leave out any password and anything after '?'. Keys go in the environment"
        )
    return url.rstrip("/")


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError(
            "must name an environment variable, in capitals. The key itself goes in that variable"
        )
    return name


def _dataset_ids(ids: tuple[str, ...]) -> tuple[str, ...]:
    if not ids or not all(re.fullmatch(r"[a-zA-Z0-9]{4}-[a-zA-Z0-9]{4}", each) for each in ids):
        raise ValueError("must list Socrata dataset ids, which look like 'ijzp-q8t2'")
    return tuple(dict.fromkeys(each.lower() for each in ids))


Url = Annotated[str, AfterValidator(_web_address)]
EnvName = Annotated[str, AfterValidator(_variable_name)]
DatasetIds = Annotated[Labels, AfterValidator(_dataset_ids)]
SodaVersion = Annotated[Literal["2.1", "3"], BeforeValidator(str)]
EARLIEST_DAY = date(1950, 1, 1)
Start = Annotated[date, Field(ge=EARLIEST_DAY)]


class FeedSettings(CrimeSource):
    """What the crime connectors have in common."""

    name: str = Field(min_length=1)
    """What ingest.csv and messages call this source."""
    url: Url
    start: Start | None = None
    """The first day to fetch. Left out: all that the service holds."""
    end: Annotated[date, Field(lt=date(2200, 1, 1))] | None = None
    """The last day to fetch. A source that has reached it never goes stale."""
    stale_after_days: PositiveInt = 30
    """No forecast is made once the feed's last day is further back than this."""
    look_back_days: NonNegativeInt = 45
    """How many of the feed's last days are fetched again whenever it changes."""

    @model_validator(mode="after")
    def _start_before_end(self) -> Self:
        if self.start and self.end and self.end < self.start:
            raise ValueError("`end` is before `start`")
        return self


class Fields(Section):
    """The only fields that are ever requested."""

    date: str
    type: str | None = None
    region: str | None = None
    lat: str | None = None
    lon: str | None = None
    id: str | None = None
    """Name it only if it is unique: rows that share one are counted once."""
    reported: str | None = None
    """For a feed that is released by the date of the report."""

    @model_validator(mode="after")
    def _both_coordinates(self) -> Self:
        if bool(self.lat) != bool(self.lon):
            raise ValueError("name both lat and lon, or neither")
        return self


class IncidentFeedSettings(FeedSettings):
    columns: Fields
    only: dict[str, Annotated[Labels, Field(min_length=1)]] = Field(default_factory=dict)
    """Fetch only rows in which each of these fields has one of the values given."""
    provisional_days: NonNegativeInt = 7

    @field_validator("only", mode="before")
    @classmethod
    def _one_code_is_a_list(cls, only: object) -> object:
        if not isinstance(only, dict):
            return only
        return {
            field: [codes] if isinstance(codes, int) else codes for field, codes in only.items()
        }


class Socrata(IncidentFeedSettings):
    kind: Literal["socrata"]
    name: str = Field("socrata", min_length=1)
    datasets: DatasetIds
    """Several are joined by date. Where they overlap, the one listed first wins."""
    api: SodaVersion = "2.1"
    token_env: EnvName = "SOCRATA_APP_TOKEN"
    """The environment variable that holds your app token. Only SODA 3 needs one."""


class ArcGis(IncidentFeedSettings):
    kind: Literal["arcgis"]
    name: str = Field("arcgis", min_length=1)
    clock: Annotated[Literal["utc", "local"], AnyCase] | None = None
    """Whether the layer's times are truly UTC, or local times stored as if they were."""
    token_env: EnvName | None = None
    """The environment variable that holds a token, for a private layer."""


class LondonDatastore(FeedSettings):
    kind: Literal["london_datastore"]
    name: str = Field("london-datastore", min_length=1)
    url: Url = "https://data.london.gov.uk"
    dataset: str = Field("exy3m", pattern=r"^[\w-]+$")
    level: Annotated[Literal["borough", "ward", "lsoa"], AnyCase] = "borough"
    provisional_days: NonNegativeInt = 7
    stale_after_days: PositiveInt = 100
    look_back_days: NonNegativeInt = 0


class PoliceUk(FeedSettings):
    kind: Literal["police_uk"]
    name: str = Field("police-uk", min_length=1)
    url: Url = "https://data.police.uk"
    area: tuple[float, float, float, float] | None = None
    """West, south, east and north, in degrees. Left out: the polygons in `regions.file`."""
    force: str | None = None
    """Also count this force's crimes that have no location, such as "metropolitan"."""
    anti_social_behaviour: bool = False
    """Counts anti-social behaviour, which is not crime."""
    provisional_days: NonNegativeInt = 59  # two whole months, and never a third
    stale_after_days: PositiveInt = 120
    look_back_days: NonNegativeInt = 90

    @field_validator("area")
    @classmethod
    def _in_the_uk(cls, box: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if box and not (-11 < box[0] < box[2] < 3 and 49 < box[1] < box[3] < 61):
            raise ValueError("must be [west, south, east, north] in the UK: [-0.2, 51.4, 0, 51.6]")
        return box


Connector = Socrata | ArcGis | LondonDatastore | PoliceUk


class Guardian(Section):
    """Articles from the Guardian, whose terms require its permission for text mining."""

    kind: Literal["guardian"]
    name: str = Field("guardian", min_length=1)
    start: Start
    """The first day to fetch."""
    url: Url = "https://content.guardianapis.com"
    key_env: EnvName = "GUARDIAN_API_KEY"
    """The environment variable that holds your own key."""
    tag: str = "(uk/ukcrime|uk/knifecrime),-tone/comment,-tone/letters"
    """In the Guardian's syntax: a comma is "and", a bar is "or", a minus sign is "not"."""
    section: str = "uk-news|uk|world"
    query: str = "London"
    """Words that articles must match. Bare words are joined by "or"."""
    calls_per_second: float = Field(1, gt=0)
    calls_per_day: PositiveInt = 500
    keep_bodies: bool = False
    """Keeps each article's text after its words are counted."""
