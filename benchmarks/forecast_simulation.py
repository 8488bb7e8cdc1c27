"""A simulated city whose true rates are known, for measuring what real counts cannot show."""

from dataclasses import replace
from datetime import date

import numpy as np

from crimecast.arrays import Floats
from crimecast.periods import Calendar, Period
from crimecast.tensors.panel import Panel, Regions

REGIONS_PER_DISTRICT = 4


def simulated_city(
    regions: int = 24,
    periods: int = 500,
    types: int = 3,
    period: Period = "day",
    rate: float = 1.0,
    shock_sd: float = 0.05,
    seed: int = 0,
) -> tuple[Panel, Floats]:
    """A grid with uneven rates, a season, weekends and a city-wide shock in every period.

    Returns the panel and the true rates behind its counts, which average about `rate`.
    """
    random, calendar = np.random.default_rng(seed), Calendar(period)
    side = int(np.ceil(np.sqrt(regions)))
    centres = np.column_stack(np.divmod(np.arange(regions), side)).astype(float)
    places = Regions(
        names=tuple(f"cell {each}" for each in range(regions)),
        centres_km=centres,
        areas_km2=np.ones(regions),
        districts=tuple(f"district {each // REGIONS_PER_DISTRICT}" for each in range(regions)),
        grid_km=1.0,
    )
    names = tuple(f"simulated type {each}" for each in range(types))
    start = calendar.shift(date(2001, 1, 1))
    days = calendar.first_day(calendar.number(start) + np.arange(periods + 1)).astype(int)
    by_period = np.diff(days) / calendar.days_per_period
    by_period *= np.exp(-0.12 * np.cos(2 * np.pi * days[:-1] / 365.25))
    by_period *= random.lognormal(0, shock_sd, periods)
    if period == "day":
        by_period *= np.where(np.is_busday(days[:-1].astype("datetime64[D]")), 0.95, 1.125)
    terrain = 0.6 * np.sin(centres / 2).sum(axis=1) + random.normal(0, 0.4, regions)
    sizes = np.exp(terrain[:, None] + random.normal(0, 0.3, (regions, types))) / np.arange(
        1, types + 1
    )
    rates = (sizes * rate / sizes.mean())[:, None] * by_period[:, None]
    return Panel(calendar, start, places, names, random.poisson(rates).astype(float)), rates


def redrawn(panel: Panel, rates: Floats, seed: int = 1) -> Panel:
    """The same city with counts from other rates, such as ones with an effect planted in them."""
    return replace(panel, counts=np.random.default_rng(seed).poisson(rates).astype(float))
