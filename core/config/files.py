"""Settings for a crime file."""

from typing import Literal

from pydantic import NonNegativeInt

from crimecast.config.section import Section

Role = Literal["date", "type", "lat", "lon", "x", "y", "region", "count", "id"]


class CrimeSource(Section):
    """What files and connectors have in common."""

    provisional_days: NonNegativeInt = 0
    """How many of the latest days are still filling in, and so are kept out of training."""
    priority: int = 0
    """Where sources overlap, a higher priority wins whatever their dates."""


class CrimeFile(CrimeSource):
    kind: Literal["file"] = "file"
    path: str
    """A file, or a folder of them, relative to the project."""
    columns: dict[Role, str] = {}
    """The column for each role. Those left out are recognised from names and values."""
    crs: str | None = None
    """The projection of the x and y columns, such as "EPSG:2263"."""
