"""The ablation switches, and the time scales that go with each length of period."""

from dataclasses import dataclass

from crimecast.periods import Period


@dataclass(frozen=True)
class Settings:
    """There is nothing to tune. Each switch removes one kind of sharing, to measure its worth."""

    cross_type: bool = True  # other crime types predict this one
    temporal: bool = True  # recent periods count for more than old ones
    spatial: bool = True  # neighbouring regions predict this one
    shared: bool = True  # each type's weights deviate from weights common to all types


@dataclass(frozen=True)
class TimeScales:
    """All in periods."""

    window: int  # how much history a fit reads
    refit_every: int
    knot_every: int  # how often the city's level may turn while its calendar is fitted
    jump_after: int  # this many outliers in a row are a new level, not a storm or an outage
    long_run_half_life: float
    recent_half_lives: tuple[float, ...]
    swing_half_lives: tuple[float, ...]  # of the city's departures from its level
    anchors: tuple[int, ...]  # the horizons with weights of their own; others are interpolated


TIME_SCALES: dict[Period, TimeScales] = {
    "day": TimeScales(1461, 28, 28, 5, 365, (2, 10, 50), (1.5, 6, 24), (1, 3, 7, 14, 28, 92)),
    "week": TimeScales(313, 4, 4, 3, 52, (1, 4, 14), (1, 3, 10), (1, 2, 4, 13, 26, 52)),
    "month": TimeScales(120, 1, 1, 2, 16, (0.5, 2, 6), (1, 3, 9), (1, 2, 3, 6, 12)),
}
