"""The CCC study's tables, and its page of figures."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from crimecast.evaluation.ccc_study.components import SYMBOLS
from crimecast.models.catalogue import REFERENCE
from crimecast.report.csv_files import write_csv
from crimecast.report.page.figures import Figure, write_figures
from crimecast.report.page.formats import BLANK, number, percent
from crimecast.report.page.shell import Heading
from crimecast.warehouse.runs import Run

Tables = Mapping[str, pd.DataFrame]
Chart = dict[str, Any]

_MAP_PIXELS = 220
_LISTED_REGIONS = 20  # when they have no coordinates
_WORST_DRAWN = -0.2  # a gain below this would squeeze the others into one point
_TYPE = {"field": "crime_type", "title": None}
_HORIZON = {"field": "horizon", "type": "nominal", "title": "Horizon"}
_BLUES = {"scheme": "blues"}


def write_study(run: Run, tables: Tables, period: str) -> None:
    for name, table in tables.items():
        write_csv(table, run.folder / f"{name}.csv")
    config = run.project.config
    title = ": ".join(filter(None, (config.name, "The CCC paper's experiments")))
    heading = Heading(title, f"As of {run.as_of}. Run {run.run_id}.", config.simulated)
    figures = [_claims(tables["claims"]), *_preliminary(tables, period), *_forecasts(tables)]
    write_figures(run.folder / "study.html", heading, figures, run.notes)


def summary_lines(tables: Tables) -> list[str]:
    scores = _score_table(tables["scores"]).to_string(index=False)
    verdicts = tables["claims"]["verdict"].value_counts()
    counted = ", ".join(f"{verdict}: {count}" for verdict, count in verdicts.items())
    return [*scores.splitlines(), f"Verdicts in claims.csv: {counted}."]


def _claims(claims: pd.DataFrame) -> Figure:
    return Figure(
        "The claims",
        "A claim holds when every comparison that it implies is a gain beyond chance. The weakest "
        "is shown. Intervals are 95%, from resampling blocks of periods.",
        table=claims[["claim", "horizon", "verdict", "reason", "weakest"]].assign(
            horizon=claims["horizon"].astype("string").fillna(BLANK), gain=_gains(claims)
        ),
    )


def _preliminary(tables: Tables, period: str) -> Iterator[Figure]:
    difference = _quantity("difference", "Mean absolute difference")
    yield Figure(
        "Differences against the gap in time",
        "Between two counts of one region and type (the paper's figure 1a).",
        _lines(_quantity("gap", f"Gap in {period}s"), difference),
        tables["time_gaps"],
    )
    if len(tables["distances"]):
        yield Figure(
            "Differences against distance",
            "Between two regions' counts in one period (figure 1b).",
            _lines(_quantity("distance_km", "Distance in km"), difference),
            tables["distances"],
        )
    day = _quantity("day_of_year", "Day of the year") | {"scale": {"domain": [1, 365]}}
    yield Figure(
        "Through the year",
        "All regions together, averaged over the years (figure 2).",
        _lines(day, _quantity("crimes_per_day", "Crimes a day")),
        tables["seasons"],
    )
    yield _maps(tables["maps"])
    yield Figure(
        "Cosines between types",
        "Equation 1 (figure 4). Counts are never negative, so even unrelated types score well "
        "above zero. The correlation takes away each series' own mean first.",
        _heatmap({"field": "other_type", "title": None}, _quantity("cosine", "Cosine")),
        tables["cosines"],
        tables["cosines"].query("crime_type < other_type"),
    )


def _maps(means: pd.DataFrame) -> Figure:
    title, caption = "Where each type occurs", "As a share of the type's busiest region (figure 3)."
    rows = means.assign(
        share=means["mean_count"] / means.groupby("crime_type")["mean_count"].transform("max")
    )
    colour = _quantity("share", "Share")
    if rows["east_km"].isna().any():
        busiest = rows.groupby("region")["mean_count"].sum().nlargest(_LISTED_REGIONS).index
        chart = _heatmap({"field": "region", "title": None}, colour)
        return Figure(title, caption, chart, rows[rows["region"].isin(busiest)])
    ends = rows[["east_km", "north_km"]].agg(["min", "max"])
    reach = 0.55 * ends.diff().iloc[1].max() + 1e-3  # both axes get one scale
    east, north = (
        _quantity(name, None)
        | {"axis": None, "scale": {"domain": [middle - reach, middle + reach], "zero": False}}
        for name, middle in ends.mean().items()
    )
    chart = {
        "mark": {
            "type": "square",
            "opacity": 1,
            "size": 0.2 * _MAP_PIXELS**2 / rows["region"].nunique(),
        },
        "width": _MAP_PIXELS,
        "height": _MAP_PIXELS,
        "encoding": {
            "x": east,
            "y": north,
            "color": colour | {"scale": _BLUES},
            "facet": _TYPE | {"columns": 4},
            "tooltip": [{"field": "region"}, _quantity("mean_count", "Mean") | {"format": ".2f"}],
        },
    }
    return Figure(title, caption, chart, rows)


def _forecasts(tables: Tables) -> Iterator[Figure]:
    scores, ablations, sweeps = tables["scores"], tables["ablations"], tables["sensitivity"]
    yield Figure(
        "The comparison",
        f"How much lower each model's RMSE (equation 27) is than that of {REFERENCE} (figure 7). "
        "Those far behind are only in the table. differences.csv has every pair of models.",
        _intervals("model", f"Gain over {REFERENCE}"),
        scores[scores["gain"] > _WORST_DRAWN],
        _score_table(scores),
    )
    for name, rows in ablations.groupby("model", sort=False):
        yield Figure(
            f"Ablations of {name}",
            "How much lower the full model's RMSE is than it is without each part (figure 8). "
            "A part that does not move the forecasts is inert at these parameters.",
            _intervals("without", "Gain from the part"),
            rows,
            _rounded(rows, ["without", "horizon"], ["full_rmse", "rmse"]).assign(
                forecasts_move_by=[percent(each, 1) for each in rows["forecast_change"]]
            ),
        )
    for name, rows in sweeps.groupby("parameter", sort=False):
        value = {
            "field": "value",
            "type": "ordinal",
            "title": SYMBOLS[name],
            "axis": {"labelAngle": 0},
        }
        chart = _lines(value, _quantity("rmse", "RMSE") | {"scale": {"zero": False}}, _HORIZON)
        yield Figure(
            f"Sensitivity to {SYMBOLS[name]} ({name})",
            "The other parameters stay at the paper's best (figure 9). A value is selected on "
            "periods before any that is scored. The gain is that of the paper's value.",
            chart | {"mark": {"type": "line", "point": True}},
            rows,
            _rounded(rows, ["horizon", "value"], ["validation_rmse", "rmse"]).assign(
                selected=rows["selected"].map({True: "yes", False: ""})
            ),
        )


def _score_table(scores: pd.DataFrame) -> pd.DataFrame:
    table = _rounded(scores, ["model", "horizon"], ["rmse", "mae", "deviance"])
    return table.rename(columns={"gain": f"RMSE gain over {REFERENCE}"})


def _rounded(rows: pd.DataFrame, keys: list[str], scores: list[str]) -> pd.DataFrame:
    figures = rows[scores].map(number, decimals=4)
    return pd.concat([rows[keys], figures], axis=1).assign(gain=_gains(rows))


def _gains(rows: pd.DataFrame) -> list[str]:
    shown = rows[["gain", "low", "high"]].map(percent, decimals=2, sign="+")
    return [
        gain if low == BLANK else f"{gain} ({low} to {high})"
        for gain, low, high in shown.itertuples(index=False)
    ]


def _quantity(field: str, title: str | None) -> Chart:
    return {"field": field, "type": "quantitative", "title": title}


def _lines(across: Chart, up: Chart, colour: Chart = _TYPE) -> Chart:
    mark = {"type": "line", "strokeWidth": 1.5}
    return {"mark": mark, "height": 260, "encoding": {"x": across, "y": up, "color": colour}}


def _heatmap(rows: Chart, colour: Chart) -> Chart:
    shade = colour | {"scale": _BLUES | {"domain": [0, 1]}}
    types = _TYPE | {"axis": {"labelAngle": -20}}
    encoding = {"x": types, "y": rows, "color": shade, "tooltip": colour | {"format": ".3f"}}
    return {"mark": "rect", "height": 300, "encoding": encoding}


def _intervals(label: str, title: str) -> Chart:
    """A point and its 95% interval, for each row and horizon."""

    def across(field: str) -> Chart:
        return _quantity(field, title) | {"axis": {"format": "+~%", "grid": True}}

    rows = {"field": label, "title": None, "sort": None}
    return {
        "height": 300,
        "encoding": {"y": rows, "yOffset": _HORIZON, "color": _HORIZON},
        "layer": [
            {"mark": "rule", "encoding": {"x": across("low"), "x2": {"field": "high"}}},
            {"mark": {"type": "circle", "opacity": 1}, "encoding": {"x": across("gain")}},
        ],
    }
