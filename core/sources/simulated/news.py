"""Invented articles: bags of words drawn from themes that rise and fall."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.special import softmax

from crimecast.arrays import Floats
from crimecast.periods import Dates
from crimecast.sources.simulated.plan import CitySize, drift


@dataclass(frozen=True)
class Theme:
    words: str  # commonest first
    headlines: tuple[str, ...]
    crime_type: str | None = None  # the type that it drives, in a city with a link


THEMES = {
    "nightlife": Theme(
        "nightclub bars fight alcohol closing bouncers licence drunk crowd brawl taxi venue "
        "midnight revellers curfew dancefloor queue pints festival stewards",
        ("Brawl at closing time in {}", "{} bars face licence review", "Late crowds worry {}"),
        "Assault",
    ),
    "phones": Theme(
        "phone snatched moped commuters handset station mugging riders pavement tracking "
        "resale e-bike helmet grabbed platform earbuds wallet underpass getaway unlocked",
        ("Phones snatched near {} station", "Moped riders target {}", "{} commuters warned"),
        "Robbery",
    ),
    "break-ins": Theme(
        "break-in homes window jewellery locks alarm householders garden shed doorbell "
        "forced ransacked insurance patio neighbours safe ladder keys overnight intruders",
        ("Run of break-ins in {}", "{} homes told to check locks", "Sheds raided across {}"),
        "Burglary",
    ),
    "cars": Theme(
        "cars keyless stolen driveway converter garage relay vans parking plates scrap "
        "motorists steering dealership immobiliser exhaust towed engine parts container",
        ("Keyless cars vanish in {}", "Converter thefts hit {}", "{} van owners on alert"),
        "Vehicle theft",
    ),
    "budget": Theme(
        "budget council funding vote tax spending committee deficit grant audit savings "
        "motion pensions reserves contract consultation treasury levy forecast payroll",
        ("Council weighs cuts in {}", "{} grant goes to a vote", "Audit queries {} contract"),
    ),
    "courts": Theme(
        "court trial jury judge verdict hearing appeal backlog sentence evidence witness "
        "barrister adjourned bail plea prosecution defence magistrates testimony clerk",
        ("Backlog grows at {} court", "Jury sent home in {}", "{} hearing is adjourned"),
    ),
}
_COMMON_WORDS = (
    "police city people officers week local residents report spokesperson area public "
    "statement community recent called number morning street service information"
)
_FUNCTION_WORDS = "the of and a in to was were that on for with after by"
_SHARE_OF_THEME_WORDS, _SHARE_OF_COMMON_WORDS = 0.55, 0.2


def theme_shares(random: np.random.Generator, days: int) -> Floats:
    """(day, theme): each theme's share of the news."""
    return softmax(0.9 * drift(random, days, len(THEMES), memory_days=35), axis=1)


def write_up(
    random: np.random.Generator, days: Dates, shares: Floats, places: list[str], size: CitySize
) -> pd.DataFrame:
    """One row per article: id, date, title and text."""
    published = np.repeat(np.arange(len(days)), random.poisson(size.articles_per_day, len(days)))
    themes = list(THEMES.values())
    sources = [*(theme.words for theme in themes), _COMMON_WORDS, _FUNCTION_WORDS]
    vocabulary = np.array(" ".join(sources).split())
    titles, texts = [], []
    word_odds = _word_odds(sources)
    filler = [_SHARE_OF_COMMON_WORDS, 1 - _SHARE_OF_THEME_WORDS - _SHARE_OF_COMMON_WORDS]
    for day in published:
        mix = random.dirichlet(2 * shares[day])
        odds = np.append(_SHARE_OF_THEME_WORDS * mix, filler) @ word_odds
        words = random.choice(vocabulary, 1 + random.poisson(size.words_per_article), p=odds)
        headlines = themes[mix.argmax()].headlines
        headline = headlines[random.integers(len(headlines))]
        titles.append(f"{headline.format(places[random.integers(len(places))])} (simulated)")
        texts.append(" ".join(words).capitalize() + ".")
    ids = [f"simulated-{number}" for number in range(1, len(published) + 1)]
    dates = days[published].astype(str)
    return pd.DataFrame({"id": ids, "date": dates, "title": titles, "text": texts})


def _word_odds(sources: list[str]) -> Floats:
    """(source, word): each source uses its own words, the first ones most."""
    odds = block_diag(*(1 / np.arange(3, 3 + len(source.split())) for source in sources))
    return odds / odds.sum(axis=1, keepdims=True)
