"""Settings for the forecasters."""

from typing import Annotated

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveInt

from crimecast.config.section import Labels, Section

Choices = Annotated[
    tuple[NonNegativeFloat, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, int | float) else value),
]


class Forecasts(Section):
    models: Labels = ("ccc-count", "ccc")
    """The first is published; the others and the simple baselines are shown beside it."""
    horizon: PositiveInt | None = None
    """How many periods ahead to forecast. Left out: 28 days, 13 weeks or 12 months."""
    scored_horizons: tuple[PositiveInt, ...] = ()
    """The horizons of a backtest. Left out: 1 and 7 days, 1 and 4 weeks, or 1 and 3 months."""
    hot_spot_share: float = Field(0.1, gt=0, lt=1)
    """The share of the city's area to flag as hot spots."""
    false_discovery_rate: float = Field(0.05, gt=0, lt=1)
    """The share of alerts that may be false."""


class CccGrid(Section):
    """Values to try for `ccc`. Each combination is one parameter set."""

    cross_type: Choices = ()
    temporal: Choices = ()
    distance_decay: Choices = ()
    spatial: Choices = ()
    ridge: Choices = ()
    window: PositiveInt | None = None
    memory: PositiveInt | None = None
    neighbours: PositiveInt | None = None
    max_iterations: PositiveInt | None = None
    shared: bool = True
