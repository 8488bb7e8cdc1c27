"""The size of a simulated city, and the random drift that its parts share."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from crimecast.arrays import Floats

_SOUTH_WEST_CORNER = (-99.6, 41.4)  # longitude and latitude of open prairie
_KM_PER_DEGREE = (83.5, 111.1)


@dataclass(frozen=True)
class CitySize:
    """The defaults are the demo's. Each field scales one thing and leaves the others alone."""

    side_km: float = 15.0  # the city is a square
    districts: int = 9
    days: int = 1092
    incidents_per_day: float = 140.0
    articles_per_day: float = 2.5
    words_per_article: int = 45
    later_news_days: int = 21  # the news runs on past the last crime, as it does in life


def drift(random: np.random.Generator, days: int, series: int, memory_days: float) -> Floats:
    """(day, series) of stationary unit-variance noise that forgets over `memory_days`."""
    kept = np.exp(-1 / memory_days)
    shocks = random.standard_normal((days, series))
    shocks[1:] *= np.sqrt(1 - kept**2)
    return lfilter([1.0], [1.0, -kept], shocks, axis=0)


def to_degrees(points_km: Floats) -> Floats:
    """(point, 2) east and north of the city's corner, as longitude and latitude."""
    return np.asarray(_SOUTH_WEST_CORNER) + points_km / np.asarray(_KM_PER_DEGREE)
