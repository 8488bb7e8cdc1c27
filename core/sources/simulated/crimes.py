"""Simulated incidents: hot spots, the calendar, the weather, shared shocks and news themes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimecast.arrays import Floats, Ints
from crimecast.periods import Dates
from crimecast.sources.simulated.news import THEMES
from crimecast.sources.simulated.plan import CitySize, drift


@dataclass(frozen=True)
class CrimeType:
    share: float
    weekend: float  # the log of its lift on Fridays and Saturdays
    warmth: float  # the log of its lift for ten degrees


CRIME_TYPES = {
    "Assault": CrimeType(0.34, weekend=0.3, warmth=0.1),
    "Burglary": CrimeType(0.27, weekend=-0.15, warmth=-0.03),
    "Robbery": CrimeType(0.16, weekend=0.12, warmth=0.05),
    "Vehicle theft": CrimeType(0.23, weekend=0.05, warmth=0.02),
}
SURGE_TYPE, SURGE_DAYS = "Robbery", 7
_SURGE_SHARE = 0.035  # of the city's daily crime, all in one spot
_THEME_SHARE = 0.3  # of each type, on average
_BACKGROUND_SHARE = 0.3
_KM2_PER_HOT_SPOT = 12


@dataclass(frozen=True)
class Spots:
    """Round patches that each produce one type of crime."""

    centres_km: Floats  # (spot, 2)
    spreads_km: Floats  # (spot,)
    rates: Floats  # (day, spot), as shares of the type's usual daily count


def simulate_weather(random: np.random.Generator, days: Dates) -> pd.DataFrame:
    day_of_year = (days - days.astype("datetime64[Y]")).astype(int)
    warmth, wetness = drift(random, len(days), 2, memory_days=4).T
    temperature = 11 - 12 * np.cos(2 * np.pi * (day_of_year - 15) / 365.25) + 4 * warmth
    rain = 9 * np.maximum(wetness - 0.5, 0)
    return pd.DataFrame(
        {"date": days.astype(str), "temperature_c": temperature.round(1), "rain_mm": rain.round(1)}
    )


def simulate_crimes(
    random: np.random.Generator,
    weather: pd.DataFrame,
    theme_shares: Floats,
    surge_km: Floats,
    size: CitySize,
) -> pd.DataFrame:
    """One row per incident, in order of day: day (an index), crime_type, east_km, north_km."""
    hot_spots = max(3, round(size.side_km**2 / _KM2_PER_HOT_SPOT))
    centres = size.side_km * random.beta(2, 2, (hot_spots, 2))
    local_shocks = 0.2 * drift(random, size.days, hot_spots, memory_days=60)
    city_shock = 0.06 * drift(random, size.days, 1, memory_days=5)[:, 0]
    is_weekend = pd.to_datetime(weather["date"]).dt.day_of_week.isin([4, 5]).to_numpy()
    tens_of_degrees = (weather["temperature_c"].to_numpy() - 11) / 10
    shared = city_shock - 0.012 * weather["rain_mm"].to_numpy()
    driven_by = {theme.crime_type: index for index, theme in enumerate(THEMES.values())}

    incidents = []
    for name, kind in CRIME_TYPES.items():
        lift = np.exp(shared + kind.weekend * (is_weekend - 2 / 7) + kind.warmth * tens_of_degrees)
        usual = size.incidents_per_day * kind.share * lift
        for spots in (
            _background(size),
            _hot_spots(random, centres, local_shocks),
            _theme_spots(random, theme_shares[:, driven_by[name]], size),
        ):
            incidents.append(_draw(random, spots, usual, size).assign(crime_type=name))
    last_days = np.arange(size.days)[:, None] >= size.days - SURGE_DAYS
    surge = Spots(surge_km[None], np.array([0.15]), _SURGE_SHARE * last_days)
    everyday = np.full(size.days, size.incidents_per_day)
    incidents.append(_draw(random, surge, everyday, size).assign(crime_type=SURGE_TYPE))
    return pd.concat(incidents).sort_values("day", kind="stable", ignore_index=True)


def _background(size: CitySize) -> Spots:
    middle = np.full((1, 2), size.side_km / 2)
    return Spots(middle, np.array([size.side_km / 3]), np.full((size.days, 1), _BACKGROUND_SHARE))


def _hot_spots(random: np.random.Generator, centres_km: Floats, shocks: Floats) -> Spots:
    """Every type uses the same spots and their shocks, with weights of its own."""
    weights = random.dirichlet(np.full(len(centres_km), 1.5))
    rates = (1 - _THEME_SHARE - _BACKGROUND_SHARE) * weights * np.exp(shocks)
    return Spots(centres_km, random.uniform(0.3, 0.9, len(centres_km)), rates)


def _theme_spots(random: np.random.Generator, share: Floats, size: CitySize) -> Spots:
    """Two patches of the city where crime is in proportion to a theme's share of the news."""
    rates = np.outer(share * len(THEMES) * _THEME_SHARE, [0.65, 0.35])
    centres = size.side_km * random.uniform(0.1, 0.9, (2, 2))
    return Spots(centres, np.full(2, size.side_km / 12), rates)


def _draw(random: np.random.Generator, spots: Spots, usual: Floats, size: CitySize) -> pd.DataFrame:
    counts: Ints = random.poisson(spots.rates * usual[:, None])
    day, spot = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), counts.shape[1])
    scatter = random.standard_normal((len(spot), 2)) * spots.spreads_km[spot, None]
    # Points that land outside are mirrored back in.
    folded = (spots.centres_km[spot] + scatter) % (2 * size.side_km)
    east, north = (size.side_km - np.abs(folded - size.side_km)).T
    return pd.DataFrame({"day": day, "east_km": east, "north_km": north})
