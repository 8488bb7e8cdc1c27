"""Pair the counts with the articles of the same periods, choosing what the user left open."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from crimecast.arrays import Ints
from crimecast.config.texts import Topics
from crimecast.errors import CrimecastError, ShortHistoryError
from crimecast.periods import Period
from crimecast.tensors.corpus import Corpus
from crimecast.tensors.panel import Panel
from crimecast.tensors.topic_counts import AreaCounts, area_counts, named_type, steady_types

FEWEST_PERIODS = 3
FEWEST_ARTICLES = 10
MOST_CELLS = 250_000  # each kept draw of each chain holds this many expected counts


@dataclass(frozen=True)
class TopicInputs:
    crime_type: str | None  # None: the types added together
    crimes: AreaCounts
    corpus: Corpus | None  # the articles of those periods
    notes: tuple[str, ...] = ()

    @property
    def article_periods(self) -> Ints | None:
        return None if self.corpus is None else self.crimes.index(self.corpus.days)

    @property
    def default_topics(self) -> int:
        """About 20 for 60,000 words of text and 90 for a million."""
        if self.corpus is None:
            return int(np.clip(min(self.crimes.counts.shape), 5, 50))
        return int(np.clip(round(np.sqrt(self.corpus.tokens) / 12), 5, 300))


def topic_inputs(panel: Panel, corpus: Corpus | None, settings: Topics) -> TopicInputs:
    """The span is where text and counts overlap, or all the counts when there is no text."""
    first_day = panel.start
    last_day = panel.calendar.shift(panel.start, panel.periods) - timedelta(days=1)
    spans = f"The counts run from {first_day} to {last_day}"
    if corpus is not None:
        _check_enough_text(corpus, "in all", settings)
        spans += f", and the articles from {corpus.days[0]} to {corpus.days[-1]}"
        first_day = max(first_day, corpus.days[0].item())
        last_day = min(last_day, corpus.days[-1].item())

    crime_type = named_type(panel, settings.crime_type)
    crime_types = [crime_type] if crime_type else steady_types(panel, first_day, last_day)
    period = settings.period or _default_period(panel, corpus, first_day, last_day)
    crimes = area_counts(panel, crime_types, settings).by(period).between(first_day, last_day)
    _check_size(crimes, spans)
    if corpus is not None:
        corpus = corpus.between(crimes.start, crimes.end).without_rare_words(settings.min_articles)
        _check_enough_text(corpus, f"from {crimes.start} to {last_day}, with the counts", settings)

    left_out = [name for name in panel.crime_types if name not in crime_types]
    if crime_type or not left_out:
        return TopicInputs(crime_type, crimes, corpus)
    note = (
        f"The topic model's total leaves out types with gaps in their data: {', '.join(left_out)}."
    )
    return TopicInputs(None, crimes, corpus, (note,))


def _default_period(panel: Panel, corpus: Corpus | None, first_day: date, last_day: date) -> Period:
    if panel.calendar.period != "day":
        return panel.calendar.period
    weeks = (last_day - first_day).days / 7
    if weeks < 8:
        return "day"
    is_thin = corpus is not None and len(corpus.between(first_day, last_day)) < 5 * weeks
    return "month" if weeks > 5 * 52 or (is_thin and weeks > 2 * 52) else "week"


def _check_size(crimes: AreaCounts, spans: str) -> None:
    periods, areas = crimes.counts.shape
    period = crimes.calendar.period
    if periods < FEWEST_PERIODS:
        raise ShortHistoryError(
            f"The topic model needs {FEWEST_PERIODS} whole {period}s, and has {periods}. "
            f"{spans}. Add data so that they share more dates."
        )
    if periods * areas > MOST_CELLS:
        raise CrimecastError(
            f"{periods:,} {period}s by {areas:,} areas is over the topic model's limit of "
            f"{MOST_CELLS:,} counts. Choose a longer `period` under [topics], or larger regions."
        )


def _check_enough_text(corpus: Corpus, where: str, settings: Topics) -> None:
    if len(corpus) < FEWEST_ARTICLES:
        raise ShortHistoryError(
            f"The topic model needs {FEWEST_ARTICLES} articles, and has {len(corpus)} {where}. "
            f"An article needs {settings.min_words} words besides stop words: for headlines alone, "
            "lower `min_words` under [topics]. Or add text, or use `--models counts-only`."
        )
