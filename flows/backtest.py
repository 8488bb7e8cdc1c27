"""Forecast a past range from rolling origins, and score it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
from prefect import flow

from crimecast.errors import CrimecastError
from crimecast.evaluation import windows
from crimecast.evaluation.rolling import Choice, covered_periods
from crimecast.evaluation.scores import Scores, score, verdict
from crimecast.flows import training
from crimecast.flows.ingest import ingest_sources
from crimecast.flows.lifecycle import recorded_run
from crimecast.models.catalogue import with_baselines
from crimecast.report.summaries import score_lines
from crimecast.tasks import results
from crimecast.tasks.jobs import Job, fan_out
from crimecast.tasks.report import report_backtest
from crimecast.tasks.tensors import build_panel, current_span
from crimecast.tensors.panel import Panel
from crimecast.warehouse.runs import Run
from crimecast.warehouse.span import Span


@dataclass(frozen=True)
class Backtest:
    forecasts: results.Forecasts
    scores: Scores


@flow(name="backtest", flow_run_name="backtest {first_day} to {last_day}")
def backtest(
    project: str,
    first_day: date,
    last_day: date,
    horizons: list[int] | None = None,
    models: list[str] | None = None,
) -> Run:
    """Forecast every covered period in a range from the origin `date - horizon`, and score it."""
    with recorded_run(project, "backtest") as run:
        settings = run.project.config.forecast
        names = with_baselines(models or settings.models)

        def plan(span: Span) -> tuple[tuple[date, date], list[int]]:
            ahead = windows.scored_horizons(span.calendar.period, settings, horizons)
            first, last = windows.backtest_targets(span, first_day, last_day)
            windows.require_backtest_history(span, first, max(ahead))
            return (first, last), ahead

        ingest_sources(run, check=plan)
        span = current_span(run)
        targets, ahead = plan(span)
        first_origin = span.calendar.shift(targets[0], -max(ahead))
        panel = build_panel(run, first_origin)
        choices = training.tune(run, panel, names, ahead, panel.index(first_origin))
        tested = rolling_test(run, panel, choices, targets, required=names)
        if tested is None:
            raise CrimecastError(f"No source covers any period from {first_day} to {last_day}.")
        run.as_of = targets[1]
        results.store(run, span, "backtest", tested.forecasts)
        results.write_forecasts(run)
        results.store_scores(run, {"backtest": tested.scores})
        report_backtest(run)
        run.summary += [
            f"Scored the covered periods from {targets[0]} to {targets[1]}.",
            *score_lines(tested.scores.overall),
            verdict(tested.scores.overall, names[0]),
        ]
    return run


def rolling_test(
    run: Run,
    panel: Panel,
    choices: Sequence[Choice],
    targets: tuple[date, date],
    required: Sequence[str] = (),
) -> Backtest | None:
    """Forecast and score each covered period from the first target to the last, if any is."""
    first, last = map(panel.index, targets)
    periods = covered_periods(panel, np.arange(first, last + 1))
    if not periods.size:
        return None
    answers = training.predict(run, "Backtesting", panel, choices, periods)
    usable = training.usable(run, choices, answers, required)
    predictions = [each for _, answer in usable for each in answer]
    share = run.project.config.forecast.hot_spot_share
    scoring = partial(score, panel.until(last), predictions, share)
    [scores] = fan_out(
        run.project, "Scoring", [Job(f"score {targets[0]} to {targets[1]}", scoring)]
    )
    return Backtest(results.Forecasts(panel, [each for each, _ in usable], predictions), scores)
