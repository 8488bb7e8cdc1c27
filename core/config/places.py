"""Settings for what is counted and where."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field, PositiveInt, field_validator

from crimecast.config.section import AnyCase, Labels, Section

FINEST_GRID_KM = 0.05


class Regions(Section):
    kind: Annotated[Literal["grid", "polygons", "names"], AnyCase] | None = None
    """Left out: polygons when `file` is set, else a grid given coordinates, else names."""
    grid_km: float = 2.0
    """The side of a grid cell."""
    busiest: PositiveInt | None = None
    """Forecast only this many regions, those with the most crime in the training data."""
    file: str | None = None
    """GeoJSON polygons: the regions, or with `kind = "grid"` landmarks drawn over it."""
    name_property: str | None = None
    """The property of each polygon that names it. Left out: recognised."""

    @field_validator("grid_km")
    @classmethod
    def _within_limit(cls, side: float) -> float:
        if side < FINEST_GRID_KM:
            raise ValueError(
                f"a grid of {side:g} km is finer than the limit of {FINEST_GRID_KM:g} km. "
                "Crimes are rarely placed more exactly than a block: try 0.25 or more"
            )
        return side


class Crime(Section):
    types: Labels = ()
    """Count only these types. Left out: all of them."""
    mapping: dict[str, str] = Field(default_factory=dict)
    """Merges labels: each label in the data, and the type that it counts as."""
    keep_non_crime: bool = False
    """Also count records that are not crimes, such as anti-social behaviour."""
    breaks: tuple[date, ...] = ()
    """Days on which recording changed, as with a new records system. Runs across one say so."""
    police_discovered: Labels | None = None
    """Types that record where officers went. Left out: recognised from their names."""
    police_discovered_as_predictors: bool = False
    """Lets those types predict other types. The report says so."""
