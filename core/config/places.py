"""Settings for what is counted and where."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from crimecast.config.section import AnyCase, Labels, Section


class Regions(Section):
    kind: Annotated[Literal["grid", "polygons", "names"], AnyCase] | None = None
    """Left out: polygons when `file` is set, else a grid given coordinates, else names."""
    grid_km: float = Field(2.0, gt=0)
    """The side of a grid cell."""
    busiest: PositiveInt | None = None
    """Forecast only this many regions, those with the most crime in the training data."""
    file: str | None = None
    """GeoJSON polygons: the regions, or with `kind = "grid"` landmarks drawn over it."""
    name_property: str | None = None
    """The property of each polygon that names it."""


class Crime(Section):
    types: Labels = ()
    """Count only these types. Left out: all of them."""
    mapping: dict[str, str] = {}
    """Merges labels: each label in the data, and the type that it counts as."""
    police_discovered: Labels | None = None
    """Types that record where officers went. Left out: recognised from their names."""
    police_discovered_as_predictors: bool = False
    """Lets those types predict other types. The report says so."""
