"""Write a simulated city as the files that a user would bring."""

import json
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from crimecast.arrays import Floats
from crimecast.periods import Dates
from crimecast.sources.database import connect
from crimecast.sources.simulated.crimes import SURGE_TYPE, simulate_crimes, simulate_weather
from crimecast.sources.simulated.districts import (
    district_centres,
    district_names,
    district_polygons,
)
from crimecast.sources.simulated.news import THEMES, theme_shares, write_up
from crimecast.sources.simulated.plan import CitySize, to_degrees

NEWS_LEAD_DAYS = 3  # a theme shows in the news a little before it shows in recorded crime
_UNLOCATED_SHARE = 0.005
_DEMO_SIZE = CitySize()


@dataclass(frozen=True)
class PlantedTruth:
    """What a model should find."""

    theme_shares: pd.DataFrame  # of the news: a row for each day, a column for each theme
    surge_type: str  # it surges in the last seven days
    surge_district: str
    surge_lon_lat: tuple[float, float]


def write_city(
    folder: Path,
    seed: int = 0,
    size: CitySize = _DEMO_SIZE,
    *,
    link: bool = True,
    last_day: date = date(2025, 12, 28),
) -> PlantedTruth:
    """Write a whole project. Without `link` the crimes are the same, and the news is unrelated."""
    layout, climate, crime, themes, press = np.random.default_rng(seed).spawn(5)
    news_days = np.datetime64(last_day) + np.arange(1 - size.days, 1 + size.later_news_days)
    days = news_days[: size.days]
    centres = district_centres(layout, size)
    names = district_names(size.districts)
    weather = simulate_weather(climate, days)
    causes = theme_shares(themes, NEWS_LEAD_DAYS + len(news_days))
    in_the_news = causes[NEWS_LEAD_DAYS:] if link else theme_shares(themes, len(news_days))
    crimes = simulate_crimes(crime, weather, causes[: size.days], centres[0], size)

    folder.mkdir(parents=True, exist_ok=True)
    with connect() as connection:  # several times as fast as pandas at writing CSV
        incidents = connection.from_df(_incident_table(crime, crimes, days, centres, names))
        incidents.write_csv(str(folder / "incidents.csv"))
    weather.to_csv(folder / "weather.csv", index=False)
    articles = write_up(press, news_days, in_the_news, names, size)
    articles.to_json(folder / "articles.jsonl", orient="records", lines=True)
    polygons = json.dumps(district_polygons(centres, size))
    (folder / "districts.geojson").write_text(polygons, encoding="utf-8")
    settings = files(__package__).joinpath("crimecast.toml").read_bytes()
    (folder / "crimecast.toml").write_bytes(settings)
    longitude, latitude = to_degrees(centres[0])
    shares = pd.DataFrame(in_the_news, index=news_days, columns=list(THEMES))
    return PlantedTruth(shares, SURGE_TYPE, names[0], (longitude, latitude))


def _incident_table(
    random: np.random.Generator,
    crimes: pd.DataFrame,
    days: Dates,
    centres_km: Floats,
    names: list[str],
) -> pd.DataFrame:
    points = crimes[["east_km", "north_km"]].to_numpy()
    degrees = to_degrees(points).round(5)
    degrees[random.random(len(points)) < _UNLOCATED_SHARE] = np.nan
    return pd.DataFrame(
        {
            "date": pd.Categorical.from_codes(crimes["day"], days.astype(str)),
            "crime_type": crimes["crime_type"].astype("category"),
            "district": pd.Categorical.from_codes(KDTree(centres_km).query(points)[1], names),
            "latitude": degrees[:, 1],
            "longitude": degrees[:, 0],
        }
    )
