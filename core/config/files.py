"""Settings for a user's files."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, field_validator

from crimecast.config.section import AnyCase, Section

Role = Literal[
    "date", "type", "lat", "lon", "x", "y", "region", "count", "id",
    "reported", "year", "month", "week", "day", "point", "region_code",
]  # fmt: skip
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]

# In place of a column's name: the file has no column for this role.
NO_COLUMN = "none"

# A path typed on Windows then works everywhere.
_FORWARD_SLASHES = BeforeValidator(
    lambda path: path.replace("\\", "/") if isinstance(path, str) else path
)


class TableFile(Section):
    """How to read a file, for the few that do not show it themselves."""

    date_order: Annotated[DateOrder, AnyCase] | None = None
    """Whether 01/02/2024 is in February ("dmy") or January ("mdy")."""
    decimal: DecimalMark | None = None
    """Whether 1.234 is a little over one (".") or over a thousand (",")."""
    encoding: str | None = None
    """Needed only for text that is not UTF-8, UTF-16 or Western European, such as "cp1250"."""
    sheet: str | None = None
    """Which sheets of a workbook or members of a zip to read, such as "*-street.csv"."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError(f"unknown encoding '{encoding}'. Try one such as 'cp1250'.") from None
        return encoding


class CrimeSource(Section):
    """What files and connectors have in common."""

    provisional_days: NonNegativeInt = 0
    """How many of the latest days are still filling in, and so are kept out of training."""
    priority: int = 0
    """Where sources overlap, a higher priority wins whatever their dates."""


class CrimeFile(CrimeSource, TableFile):
    kind: Literal["file"] = "file"
    path: Annotated[str, _FORWARD_SLASHES]
    """A file, or a folder of them, relative to the project."""
    columns: dict[Annotated[Role, AnyCase], str] = Field(default_factory=dict)
    """The column for each role, or "none". Those left out are recognised from names and values."""
    crs: str | None = None
    """The projection of the x and y columns, such as "EPSG:2263"."""
    headings: Annotated[Literal["types", "regions"], AnyCase] | None = None
    """What the columns are, in a table of counts with dates down the side."""
