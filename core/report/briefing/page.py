"""Write report.html."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from crimecast.arrays import Floats
from crimecast.evaluation.joint import ALL_TYPES
from crimecast.report.briefing import answers
from crimecast.report.briefing.compstat import CompStat, natural_order
from crimecast.report.briefing.contents import Briefing
from crimecast.report.briefing.maps import map_data
from crimecast.report.briefing.outlook import Outlook, total
from crimecast.report.briefing.tables import positions
from crimecast.report.page.formats import days, nested
from crimecast.report.page.shell import Heading, write_page

_SCRIPTS = ("lists", "compstat", "maps", "city", "regions", "track_record", "comovement", "topics")
_BOUNDS = ["q025", "q10", "q25", "q75", "q90", "q975"]
_HISTORY_STEPS = 26
_LONG_RUN = "long-run rate"


def write_briefing_page(briefing: Briefing, path: Path) -> None:
    config, outlook, topics = briefing.config, briefing.outlook, briefing.topics
    is_grid = briefing.span.region_kind == "grid"
    correlated = briefing.correlations
    data = {
        "period": briefing.span.calendar.period,
        "compstat": _compstat(briefing.compstat),
        "city": _city(briefing),
        "regions": _regions(briefing),
        "map": map_data(briefing.run.project, outlook.regions, is_grid),
        "tests": [test.chart_data() for test in briefing.tests],
        "correlations": {"types": list(correlated), "values": nested(correlated, 2)},
        "topics": topics and topics.chart_data(outlook.regions),
    }
    title = f"{config.name} crime briefing" if config.name else "Crime briefing"
    write_page(
        path,
        "briefing/templates/briefing.html",
        Heading(title, briefing.stamp, config.simulated),
        data,
        [f"briefing/scripts/{name}.js" for name in _SCRIPTS],
        briefing=briefing,
        tests=briefing.tests,
        span=briefing.span,
        answers=answers.answers(briefing),
        city_outlook=answers.city_outlook(briefing),
        type_name=answers.type_name,
        area_name=answers.area_name,
        all_types=ALL_TYPES,
    )


def _spread(table: pd.DataFrame, axes: dict[str, Any], columns: list[str]) -> Floats:
    """An array with these axes and then `columns`. Rows with other labels are left out."""
    at = np.array([positions(labels, table[name]) for name, labels in axes.items()])
    known = (at >= 0).all(axis=0)
    array = np.full([*map(len, axes.values()), len(columns)], np.nan)
    array[tuple(at[:, known])] = table[columns].to_numpy(float, na_value=np.nan)[known]
    return array


def _offered(crime_types: list[str]) -> list[str]:
    """A lone type is all types."""
    return [ALL_TYPES, *crime_types] if len(crime_types) > 1 else [ALL_TYPES]


def _type_names(offered: list[str], crime_types: list[str]) -> list[str]:
    return list(map(answers.type_name, crime_types if len(crime_types) == 1 else offered))


def _compstat(compstat: CompStat) -> dict[str, Any]:
    table = compstat.table.fillna({"area": ""})
    offered, areas = _offered(compstat.crime_types), sorted({"", *table["area"]}, key=natural_order)

    def figures(areas: list[str], crime_types: list[str]) -> list[Any]:
        axes = {"area": areas, "crime_type": crime_types, "comparison": range(3)}
        return nested(_spread(table, axes, ["current", "previous", "partial"]))

    by_area = offered[: compstat.types_by_area + 1]
    return {
        "areas": ["Whole city", *map(answers.area_name, areas[1:])],
        "types": _type_names(offered, compstat.crime_types),
        "figures": figures(areas[:1], offered) + figures(areas[1:], by_area),
    }


def _city(briefing: Briefing) -> dict[str, Any]:
    outlook, provisional = briefing.outlook, briefing.provisional
    offered = _offered(outlook.crime_types)
    singles = outlook.city[outlook.city["periods"] == 1]
    dates = pd.DatetimeIndex(singles["date"].unique())
    forecast = _spread(singles, {"crime_type": offered, "date": dates}, ["mean", *_BOUNDS])
    return {
        "types": _type_names(offered, outlook.crime_types),
        "pastDates": outlook.city_history.dates.astype(str).tolist(),
        "past": nested(outlook.city_history.counts[0, : len(offered)]),
        "dates": dates.strftime("%Y-%m-%d").tolist(),
        "forecast": nested(forecast, 1),
        "provisional": provisional and [each.isoformat() for each in provisional],
    }


def _regions(briefing: Briefing) -> dict[str, Any]:
    outlook = briefing.outlook
    regions, history = outlook.regions, outlook.history
    offered = _offered(outlook.crime_types)[: len(outlook.mapped_types) + 1]
    axes = {"crime_type": offered, "region": regions["region"]}
    recent = history.counts[..., -_HISTORY_STEPS:].swapaxes(0, 1)
    parts = _parts(outlook)
    views = [
        {
            "name": view.name,
            "dates": days(view.first_day, view.last_day),
            "date": view.first_day.isoformat(),
            "periods": view.periods,
            "means": nested(_spread(rows, axes, ["mean"])[..., 0], 3),
            "bounds": nested(_spread(rows, axes, _BOUNDS)),
            "hotSpots": [_hot_spots(rows, each, regions) for each in offered],
            "parts": _explained(view.rows(outlook.explanations), axes | {"part": parts}),
        }
        for view in outlook.views
        for rows in [view.rows(outlook.by_region)]
    ]
    scores = briefing.tests[0].by_region.set_index("region") if briefing.tests else pd.DataFrame()
    scores = scores.reindex(regions["region"], columns=["mae", "coverage_80", "skill"])
    has_areas = regions["area_km2"].notna().all()
    return {
        "labels": list(map(answers.area_name, regions["label"])),
        "areas": nested(regions["area_km2"], 4) if has_areas else None,
        "isGrid": briefing.span.region_kind == "grid",
        "types": _type_names(offered, outlook.crime_types),
        "views": views,
        "parts": parts,
        "periodsPerStep": history.periods_per_step,
        "pastDates": history.dates[-_HISTORY_STEPS:].astype(str).tolist(),
        "past": nested([total(recent), *recent[: len(offered) - 1]]),
        "scores": nested(scores, 3),
    }


def _hot_spots(rows: pd.DataFrame, crime_type: str, regions: pd.DataFrame) -> list[int]:
    hot = rows[rows["hot_spot_rank"].notna() & (rows["crime_type"] == crime_type)]
    return positions(regions["region"], hot.sort_values("hot_spot_rank")["region"]).tolist()


def _parts(outlook: Outlook) -> list[str]:
    return sorted(outlook.explanations["part"].unique(), key=lambda part: (part != _LONG_RUN, part))


def _explained(rows: pd.DataFrame, axes: dict[str, Any]) -> list[Any]:
    """In hundredths of a crime, which are shorter to write."""
    return nested(100 * _spread(rows, axes, ["crimes"])[..., 0])
