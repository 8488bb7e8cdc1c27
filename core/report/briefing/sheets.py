"""What each sheet of report.xlsx holds."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from crimecast.evaluation.joint import ALL_TYPES
from crimecast.report.briefing.answers import answers
from crimecast.report.briefing.compstat import natural_order
from crimecast.report.briefing.contents import Briefing
from crimecast.report.briefing.outlook import View
from crimecast.report.briefing.tables import last_day
from crimecast.report.page.formats import days

TEXT, DATE = "@", "d mmm yyyy"
COUNT, CHANGE, MEAN, SCORE = "#,##0", "+#,##0;-#,##0;0", "#,##0.00", "0.0000"
SHARE, GAIN = "0.0%", "+0.0%;-0.0%;0.0%"
Column = tuple[str, str, str]  # its name in the table, its heading and its number format

_TYPE = ("crime_type", "Crime type", TEXT)
_DAYS = [("first_day", "From", DATE), ("last_day", "To", DATE)]
_RANGE_80 = [("q10", "80% range: low", COUNT), ("q90", "80% range: high", COUNT)]
_RANGE_95 = [("q025", "95% range: low", COUNT), ("q975", "95% range: high", COUNT)]
_FORECAST = [("mean", "Expected", MEAN), *_RANGE_80, *_RANGE_95]


@dataclass(frozen=True)
class Sheet:
    name: str
    caption: str
    table: pd.DataFrame
    columns: list[Column]


def sheets(briefing: Briefing) -> Iterator[Sheet]:
    makers = (_summary, _compstat, _alerts, _forecasts, _scores, _topics, _equity, _quality)
    for sheet in (each for make in makers for each in make(briefing)):
        if "crime_type" in sheet.table:
            named = sheet.table["crime_type"].replace(ALL_TYPES, "All types")
            sheet = Sheet(
                sheet.name, sheet.caption, sheet.table.assign(crime_type=named), sheet.columns
            )
        yield sheet


def _summary(briefing: Briefing) -> Iterator[Sheet]:
    notes = dict.fromkeys(
        filter(None, [briefing.enforcement, briefing.quality.dates_mean, *briefing.quality.notes])
    )
    rows = [*answers(briefing).items(), *(("Note", note) for note in notes)]
    table = pd.DataFrame(rows, columns=["question", "answer"])
    columns = [("question", "Question", TEXT), ("answer", "Answer", TEXT)]
    yield Sheet("Summary", briefing.config.name, table, columns)


def _compstat(briefing: Briefing) -> Iterator[Sheet]:
    compstat = briefing.compstat
    table = compstat.table.fillna({"area": ""})
    figures = table.pivot(
        index=["area", "crime_type"], columns="comparison", values=["current", "previous", "change"]
    )
    wide = figures.reindex(
        columns=pd.MultiIndex.from_product([figures.columns.levels[0], range(3)])
    )
    wide.columns = [f"{figure} {position}" for figure, position in wide.columns]
    columns = [("area", "Area", TEXT), _TYPE]
    for at, each in enumerate(compstat.comparisons):
        columns += [
            (f"current {at}", f"{each.name}: {days(*each.now)}", COUNT),
            (f"previous {at}", f"Last year: {days(*each.last_year)}", COUNT),
            (f"change {at}", f"{each.name}: change", CHANGE),
        ]
    partial = table[table["partial"]].set_index(["area", "crime_type"]).index
    wide["note"] = pd.Series("Leaves out what is not fully covered", partial.unique(), object)
    order = sorted(wide.index, key=lambda key: (natural_order(key[0]), key[1] != ALL_TYPES, key[1]))
    wide = wide.loc[order].reset_index().replace({"area": {"": "Whole city"}})
    caption = f"A blank means that no source covers those dates. {briefing.quality.dates_mean}"
    yield Sheet("CompStat", caption, wide, [*columns, ("note", "Note", TEXT)])


def _dated(briefing: Briefing, table: pd.DataFrame) -> pd.DataFrame:
    ends = {each: last_day(briefing.span.calendar, each.date()) for each in set(table["last_date"])}
    return table.assign(first_day=table["date"], last_day=table["last_date"].map(ends))


def _alerts(briefing: Briefing) -> Iterator[Sheet]:
    columns = [
        *[("label", "Area", TEXT), _TYPE, *_DAYS, ("observed", "Observed", COUNT)],
        *[("expected", "Expected", MEAN), *_RANGE_95, ("adjusted_p_value", "Adjusted p", SCORE)],
    ]
    caption = f"{len(briefing.raised):,} of {len(briefing.alerts):,} counts were improbably high."
    yield Sheet("Alerts", caption, _dated(briefing, briefing.raised), columns)


def _forecasts(briefing: Briefing) -> Iterator[Sheet]:
    outlook = briefing.outlook
    city = outlook.city.sort_values("periods", key=lambda periods: periods == 1, kind="stable")
    caption = f"By {outlook.model}, for the regions that are forecast. Ranges do not add up."
    yield Sheet("City forecast", caption, _dated(briefing, city), [*_DAYS, _TYPE, *_FORECAST])

    def rows(view: View, crime_types: list[str]) -> pd.DataFrame:
        table = view.rows(outlook.by_region)
        table = table[table["crime_type"].isin(crime_types)]
        return table.assign(first_day=view.first_day, last_day=view.last_day)

    leading, *others = outlook.views
    spans = [rows(each, [ALL_TYPES]) for each in others if each.periods > 1]
    table = pd.concat([rows(leading, [ALL_TYPES, *outlook.mapped_types]), *spans])
    table["label"] = table["region"].map(outlook.regions.set_index("region")["label"])
    columns = [("label", "Region", TEXT), _TYPE, *_DAYS, *_FORECAST]
    caption = "forecasts.csv and totals.csv hold every type and horizon."
    yield Sheet(
        "Region forecast", caption, table, [*columns, ("hot_spot_rank", "Hot-spot rank", COUNT)]
    )


def _scores(briefing: Briefing) -> Iterator[Sheet]:
    if not briefing.tests:
        return
    table = pd.concat(
        each.scores.assign(test=each.name, first_day=each.first_day, last_day=each.last_day)
        for each in briefing.tests
    )
    columns = [
        *[("test", "Test", TEXT), ("model", "Model", TEXT), *_DAYS],
        *[("deviance", "Deviance", SCORE), ("mae", "MAE", SCORE), ("rmse", "RMSE", SCORE)],
        ("skill", "Gain on year-mean", GAIN),
        *[(f"coverage_{level}", f"In the {level}% range", SHARE) for level in (50, 80, 95)],
        *[("area_share", "Share flagged", SHARE), ("hit_rate", "Hit rate", SHARE)],
        *[("pai", "PAI", MEAN), ("pei", "PEI*", MEAN)],
    ]
    caption = f"{briefing.tests[0].verdict} Backtests use revised data."
    yield Sheet("Track record", caption, table, columns)


def _topics(briefing: Briefing) -> Iterator[Sheet]:
    if topics := briefing.topics:
        columns = [
            *[("topic_id", "Topic", "0"), ("label", "Label", TEXT)],
            ("crime_share", "Model's share of crime", SHARE),
            ("word_share", "Share of words", SHARE),
            *[("chain_agreement", "Agreement of chains", MEAN), ("words", "Top words", TEXT)],
        ]
        yield Sheet("Topics", topics.fit["sentence"] or "", topics.table, columns)


def _equity(briefing: Briefing) -> Iterator[Sheet]:
    if briefing.equity and len(briefing.equity.table):
        columns = [
            *[("group", "Group", TEXT), ("residents", "Residents", COUNT)],
            ("hot_spot_now", "In a hot spot now", SHARE),
            ("hot_spot_rate", "In one during the test", SHARE),
            *[("mae", "MAE", SCORE), ("bias", "Forecast over observed", GAIN)],
            ("coverage_80", "In the 80% range", SHARE),
        ]
        caption = " ".join(["These figures are never predictors.", *briefing.equity.notes])
        yield Sheet("Equity audit", caption, briefing.equity.table, columns)


def _quality(briefing: Briefing) -> Iterator[Sheet]:
    quality = briefing.quality
    fates = ("read", "loaded", "duplicate", "dropped")
    columns = [("source", "Source", TEXT), ("holds", "Holds", TEXT), ("last_day", "Up to", DATE)]
    columns += [(f"rows_{fate}", f"Rows {fate}", COUNT) for fate in fates]
    yield Sheet("Sources", "Rows read = loaded + duplicate + dropped.", quality.sources, columns)
    if len(quality.findings):
        columns = [("kind", "Kind", TEXT), ("source", "Source", TEXT), ("message", "Finding", TEXT)]
        yield Sheet("Data quality", "", quality.findings, columns)
