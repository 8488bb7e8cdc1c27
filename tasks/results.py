"""The one writer of forecasts and scores: training tasks only return theirs."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from crimecast.evaluation import rows
from crimecast.evaluation.rolling import Choice, Predictions
from crimecast.evaluation.scores import Scores, score
from crimecast.models.catalogue import BASELINES
from crimecast.report.csv_files import write_csv
from crimecast.sql import query
from crimecast.tasks.step import step
from crimecast.tensors.panel import Panel
from crimecast.warehouse.cache import fingerprint
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.results import (
    ForecastSet,
    Kind,
    Role,
    append,
    forecasts_of_run,
    store_forecasts,
)
from crimecast.warehouse.runs import Run
from crimecast.warehouse.span import Span

_SCORE_TABLES = ("scores", "scores_by_type", "scores_by_region", "calibration", "score_timeline")
_FIRST_SCORE_COLUMNS = ["model", "horizon", "rmse", "mae", "deviance"]


@dataclass(frozen=True)
class Forecasts:
    """Several models' predictions of one panel. The first model is the published one."""

    panel: Panel
    choices: Sequence[Choice]
    predictions: Sequence[Predictions]


@step("store {kind} forecasts")
def store(run: Run, span: Span, kind: Kind, forecasts: Forecasts) -> None:
    panel = forecasts.panel
    names = list(dict.fromkeys(each.model for each in forecasts.choices))
    with open_warehouse(run.project) as connection:
        for name in names:
            own = [each for each in forecasts.predictions if each.model == name]
            axes = (panel.start, panel.regions.names, panel.crime_types)
            last_origin = max(each.targets[-1] - each.horizon for each in own)
            unpublished: Role = "baseline" if name in BASELINES else "alternative"
            description = ForecastSet(
                set_id=fingerprint(kind, span.scheme, axes, own),
                model=name,
                role="published" if name == names[0] else unpublished,
                kind=kind,
                scheme=span.scheme,
                data_cutoff=panel.calendar.shift(panel.start, int(last_origin)),
                settings={
                    horizon: choice.parameters
                    for choice in forecasts.choices
                    for horizon in choice.horizons
                    if choice.model == name
                },
            )
            tables = (rows.to_rows(panel, each) for each in own)
            store_forecasts(connection, run.run_id, description, tables)


@step("store ccc weights")
def store_weights(run: Run, weights: pd.DataFrame) -> None:
    with open_warehouse(run.project) as connection:
        append(connection, "ccc_weights", weights, run_id=run.run_id)


@step("write forecasts.csv")
def write_forecasts(run: Run) -> None:
    with open_warehouse(run.project) as connection:
        write_csv(forecasts_of_run(connection, run.run_id), run.folder / "forecasts.csv")


@step("score the {kind} forecasts of the past year")
def score_track_record(
    run: Run, span: Span, kind: Kind, panel: Panel, horizons: list[int]
) -> Scores | None:
    """Score earlier runs' forecasts against the counts that have since arrived, if any have."""
    end = panel.calendar.shift(panel.start, panel.periods)
    start = panel.calendar.shift(end, -panel.calendar.periods_per_year)
    wanted = {"kind": kind, "scheme": span.scheme, "start_date": start, "end_date": end}
    axes = {"regions": list(panel.regions.names), "crime_types": list(panel.crime_types)}
    with open_warehouse(run.project) as connection:
        parameters = wanted | axes | {"horizons": horizons}
        stored = connection.execute(query("forecasts/track_record"), parameters).df()
    predictions = list(rows.from_rows(panel, stored))
    share = run.project.config.forecast.hot_spot_share
    return score(panel, predictions, share) if predictions else None


@step("store scores")
def store_scores(run: Run, scores: dict[Kind, Scores]) -> None:
    """scores.csv and its companions hold the backtest; track_record.csv, forecasts made earlier."""
    with open_warehouse(run.project) as connection:
        for kind, tables in scores.items():
            for name, table in zip(_SCORE_TABLES, tables, strict=True):
                append(connection, name, table, run_id=run.run_id, kind=kind)
    if backtest := scores.get("backtest"):
        for name, table in zip(_SCORE_TABLES[:-1], backtest, strict=False):
            write_csv(table, run.folder / f"{name}.csv")
    else:
        write_csv(pd.DataFrame(columns=_FIRST_SCORE_COLUMNS), run.folder / "scores.csv")
    earlier = [
        each.overall.assign(kind=kind) for kind, each in scores.items() if kind != "backtest"
    ]
    if earlier:
        write_csv(pd.concat(earlier), run.folder / "track_record.csv")
