"""Signs that a source's way of counting changed partway through."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import PurePath

import numpy as np
import pandas as pd

from crimecast.sources.boundaries import label_key
from crimecast.warehouse.crimes.days import MONTHS, first_day, period_of, span, to_date
from crimecast.warehouse.crimes.fates import Fate
from crimecast.warehouse.crimes.finding import Finding, listing
from crimecast.warehouse.crimes.plan import Plan

_STEP = 1.4  # the ratio between two levels that is worth a warning
_MONTHS_COMPARED = 3
_SURELY_SEEN = 30  # crimes expected in a stretch where a type or area has none


def series_findings(plan: Plan) -> Iterator[Finding]:
    yield from _misnamed_files(plan)
    yield from _steps(plan)
    held = plan.labels.held
    yield from _renamed_types(plan, _part_time(plan, held, "type"))
    areas = _part_time(plan, held[held["place"] >= 0], "place")
    if names := [plan.labels.areas[at] for at in areas.index]:
        message = (
            f"Areas that appear or vanish partway through: {listing(names)}. If boundaries were "
            "redrawn, their counts and their neighbours' do not compare across the change."
        )
        yield Finding("redrawn areas", None, message, {"areas": names})


def _misnamed_files(plan: Plan) -> Iterator[Finding]:
    for source in plan.sources:
        name = PurePath(source.name).name
        years = [int(year) for year in re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", name)]
        # A single year later than the data may be the date of the download, if a month follows it.
        if source.vouched or not years or re.search(r"\d{4}[-_.]\d\d[-_.]\d\d|present", name):
            continue
        if to_date(source.stop - 1).year < min(years) or to_date(source.start).year > max(years):
            message = (
                f"{source.name} is named for {years[0]} but covers "
                f"{span(source.start, source.stop)}. It may be a copy of another year's file."
            )
            yield Finding("misnamed file", source.name, message)


def _steps(plan: Plan) -> Iterator[Finding]:
    """A sudden, lasting change of level that the same months a year earlier did not have."""
    days = plan.timeline.days
    for position, live in days[days["fate"] == Fate.COUNTED].groupby("position"):
        source = plan.sources[position]
        months = period_of(MONTHS, source.start + np.flatnonzero(source.covered))
        if months[-1] - months[0] < 2 * _MONTHS_COMPARED:
            continue
        lengths = np.bincount(months - months[0])
        totals = np.bincount(
            period_of(MONTHS, live["day"]) - months[0], live["count"], len(lengths)
        )
        rates = pd.Series(totals / np.maximum(lengths, 1)).where((lengths > 20) & (totals > 100))
        window = rates.rolling(_MONTHS_COMPARED)
        low, high = window.min(), window.max()
        rise = low.shift(1 - _MONTHS_COMPARED) / high.shift(1)
        fall = low.shift(1) / high.shift(1 - _MONTHS_COMPARED)
        for ratios, word in ((rise, "rises"), (fall, "falls")):
            sudden = ratios[(ratios > _STEP) & ~(ratios.shift(12) > np.sqrt(_STEP))]
            if len(sudden):
                day = int(first_day(MONTHS, months[0] + sudden.idxmax()))
                change = sudden.max() - 1 if word == "rises" else 1 - 1 / sudden.max()
                message = (
                    f"{source.name} {word} by {change:.0%} or more from {to_date(day):%Y-%m}, and "
                    "stays there. If its records system changed then, comparisons, training and "
                    "scores that span that month mix two ways of counting."
                )
                yield Finding("break", source.name, message, {"date": str(to_date(day))}, day)


def _part_time(plan: Plan, held: pd.DataFrame, column: str) -> pd.DataFrame:
    """The types or areas that are absent from the start or end of the sources that hold them."""
    own = held.assign(
        start=np.array([source.start for source in plan.sources])[held["position"]],
        stop=np.array([source.stop for source in plan.sources])[held["position"]],
    )
    spans = own.groupby(column).agg(
        {"first_day": "min", "last_day": "max", "start": "min", "stop": "max", "count": "sum"}
    )
    rate = spans["count"] / (spans["last_day"] - spans["first_day"] + 31)
    absent = np.maximum(spans["first_day"] - spans["start"], spans["stop"] - spans["last_day"]) - 31
    return spans[rate * absent > _SURELY_SEEN]


def _renamed_types(plan: Plan, part_time: pd.DataFrame) -> Iterator[Finding]:
    types = plan.labels.types
    suspects = sorted(set(part_time.index) & set(plan.labels.wanted_types.tolist()))
    for at in suspects:
        for other in suspects[suspects.index(at) + 1 :]:
            likeness = SequenceMatcher(None, label_key(types[at]), label_key(types[other]))
            if likeness.real_quick_ratio() > 0.8 and likeness.ratio() > 0.8:
                message = (
                    f"'{types[at]}' and '{types[other]}' may be one offence under two labels, as "
                    "each is used for only part of the time. If so, merge them with `mapping` in "
                    "[crime]."
                )
                yield Finding(
                    "similar labels", None, message, {"labels": [types[at], types[other]]}
                )
