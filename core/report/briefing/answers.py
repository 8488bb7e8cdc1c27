"""The briefing's four questions, each answered in a sentence or two."""

import re

import pandas as pd

from crimecast.evaluation.joint import ALL_TYPES
from crimecast.report.briefing.contents import Briefing
from crimecast.report.page.formats import days, expected, number, percent, plural


def type_name(crime_type: str) -> str:
    return "All types" if crime_type == ALL_TYPES else crime_type


def answers(briefing: Briefing) -> dict[str, str]:
    return {
        "What changed?": _changed(briefing),
        "Is it more than noise?": _noise(briefing),
        "What comes next?": _next(briefing),
        "Can we trust it?": _trust(briefing),
    }


def _changed(briefing: Briefing) -> str:
    """Over the middle span if it is covered: the shortest is too noisy to lead with."""
    compstat = briefing.compstat
    leading = 1 if compstat.city(1)["current"].notna().any() else 0
    by_type, when = compstat.city(leading), days(*compstat.comparisons[leading].now)
    if ALL_TYPES not in by_type.index or pd.isna(by_type.at[ALL_TYPES, "current"]):
        return f"The sources do not cover all of {when}, so it cannot be compared with last year."
    city, changes = by_type.loc[ALL_TYPES], by_type["change"].drop(ALL_TYPES).dropna()
    sentence = f"There were {plural(int(city['current']), 'crime')} in {when}"
    if city["partial"]:
        sentence += " in the areas and types that the sources fully cover"
    if pd.isna(city["change"]):
        return f"{sentence}. The sources do not cover the same dates last year."
    difference = f"{number(abs(city['change']))} {'more' if city['change'] > 0 else 'fewer'} than"
    sentence += f", {difference if city['change'] else 'the same as'} a year before."
    if len(changes) > 1 and changes.max() > 0:
        sentence += f" {changes.idxmax()} rose most ({number(changes.max(), sign='+')})."
    if len(changes) > 1 and changes.min() < 0:
        sentence += f" {changes.idxmin()} fell most ({number(changes.min())})."
    return sentence


def _noise(briefing: Briefing) -> str:
    if briefing.alerts.empty:
        return "There is too little history to test the latest counts for surges."
    raised, when = briefing.raised, briefing.alert_dates
    if raised.empty:
        return f"No count in {when} was higher than chance can explain."
    worst = raised.iloc[0]
    what = "all crime" if worst["crime_type"] == ALL_TYPES else worst["crime_type"]
    where = "across the city" if worst["level"] == "city" else f"in {area_name(worst['label'])}"
    return (
        f"{plural(len(raised), 'count')} in {when} {'was' if len(raised) == 1 else 'were'} higher "
        f"than chance can explain{', above all' if len(raised) > 1 else ':'} {what} {where}, with "
        f"{number(worst['observed'])} against {expected(worst['expected'])} expected."
    )


def area_name(label: str) -> str:
    """A bare number, such as a precinct's, reads as a count unless it has a noun."""
    if re.fullmatch(r"-?\d+_-?\d+", label):
        return f"Cell {label}"
    return f"Area {label}" if re.fullmatch(r"\d+( \(.*\))?", label) else label


def city_outlook(briefing: Briefing) -> pd.Series:
    rows = briefing.outlook.views[0].rows(briefing.outlook.city)
    return rows[rows["crime_type"] == ALL_TYPES].iloc[0]


def hot_spot_shares(briefing: Briefing) -> tuple[int, float, float]:
    """The leading view's hot spots: how many, their share of the area, and of the forecast."""
    outlook = briefing.outlook
    rows = outlook.views[0].rows(outlook.by_region)
    rows = rows[rows["crime_type"] == ALL_TYPES]
    hot, areas = (
        rows[rows["hot_spot_rank"].notna()],
        outlook.regions.set_index("region")["area_km2"],
    )
    area_share = areas[hot["region"]].sum() / areas.sum(skipna=False)
    return len(hot), area_share, hot["mean"].sum() / (rows["mean"].sum() or float("nan"))


def _next(briefing: Briefing) -> str:
    view, city = briefing.outlook.views[0], city_outlook(briefing)
    when = (
        f"{'on' if view.first_day == view.last_day else 'in'} {days(view.first_day, view.last_day)}"
    )
    sentence = (
        f"Expect about {number(city['mean'])} crimes {when}, "
        f"probably between {number(city['q10'])} and {number(city['q90'])}."
    )
    regions = len(briefing.outlook.regions)
    flagged, area_share, crime_share = hot_spot_shares(briefing)
    if regions == 1 or pd.isna(crime_share):
        return sentence
    extent = (
        f"out of {regions:,} regions"
        if pd.isna(area_share)
        else f"{percent(area_share)} of the area"
    )
    return (
        f"{sentence} About {percent(crime_share)} should fall in "
        f"{plural(flagged, 'hot spot')}, {extent}."
    )


def _trust(briefing: Briefing) -> str:
    if not briefing.tests:
        return "There is too little history to test the forecasts, so treat them with caution."
    test = briefing.tests[0]
    covered = f"The test covered {days(test.first_day, test.last_day)}."
    sentences = [test.plain_verdict, test.calibration_verdict, covered]
    record = next((each for each in briefing.tests if each.kind == "issued"), test)
    if record is not test and record.scores["is_baseline"].iloc[0]:
        sentences.append("Among forecasts issued beforehand, a simple baseline leads so far.")
    return " ".join(sentences)
