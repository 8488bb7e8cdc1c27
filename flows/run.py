"""The main job: ingest, train, forecast and report."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import numpy as np
from prefect import flow

from crimecast.evaluation import rolling, windows
from crimecast.evaluation.alerts import alert_window
from crimecast.evaluation.rows import weight_table
from crimecast.evaluation.scores import Scores, verdict
from crimecast.flows import training
from crimecast.flows.backtest import rolling_test
from crimecast.flows.ingest import ingest_sources
from crimecast.flows.issuing import Tuning, issue, tune_for
from crimecast.flows.lifecycle import recorded_run
from crimecast.flows.topics import refresh_topics
from crimecast.tasks import results
from crimecast.tasks.ingest import check_feeds
from crimecast.tasks.jobs import Job, fan_out
from crimecast.tasks.outlook import describe_forecast, raise_alerts
from crimecast.tasks.tensors import current_span
from crimecast.tensors.panel import Panel
from crimecast.warehouse.results import Kind
from crimecast.warehouse.runs import Run
from crimecast.warehouse.span import Span


@flow(name="run", flow_run_name="run as of {as_of}")
def run(project: str, as_of: date | None = None) -> Run:
    """Ingest, train, forecast and report."""
    with recorded_run(project, "run") as this:
        ingest_sources(this, check=lambda span: windows.require_history(span, span.origin(as_of)))
        check_feeds(this, as_of)
        span = current_span(this)
        origin = this.as_of = span.origin(as_of)
        this.summary.append(f"Forecast from the {span.calendar.period} of {origin}.")

        tuning = tune_for(this, span, origin)
        [made] = issue(this, span, tuning, [origin])
        # With later counts already in hand, this is no forecast of the unknown.
        kind: Kind = "issued" if origin == span.last_settled else "backfill"
        results.store(this, span, kind, made.forecasts)
        results.write_forecasts(this)

        panel, published = made.forecasts.panel, made.forecasts.choices[0]
        describe_forecast(this, panel, published, made.published, tuning.horizons)
        known = panel.until(panel.index(origin))
        _check_latest_counts(this, known, tuning)
        _score(this, span, known, tuning)
        _keep_ccc_weights(this, known, made.forecasts.choices)
        refresh_topics(this, as_of)
    return this


def _check_latest_counts(this: Run, known: Panel, tuning: Tuning) -> None:
    window = alert_window(known)
    if window is None:
        this.note("There is too little history to test the latest counts for surges.")
        return
    origin, horizons = window
    published = tuning.choices[0].model
    choices = training.extend(tuning.choices, published, horizons.tolist())
    choices = [each for each in choices if each.model == published]
    requests = [training.Request(known, each, [np.array([origin])]) for each in choices]
    answers = training.fit(this, "Testing the latest counts", requests)
    if any(isinstance(answer, rolling.TooShort) for answer in answers):
        this.note("There is too little history to test the latest counts for surges.")
        return
    parts = [blocks[0] for _, blocks in training.usable(this, choices, answers, [published])]
    raise_alerts(this, known, rolling.join_horizons(parts))


def _keep_ccc_weights(this: Run, known: Panel, choices: Sequence[rolling.Choice]) -> None:
    published = [each for each in choices if each.model == "ccc"]
    jobs = [
        Job(f"weights of {each.describe()}", partial(weight_table, known, each))
        for each in published
    ]
    for table in fan_out(this.project, "Keeping weights", jobs):
        results.store_weights(this, table)


def _score(this: Run, span: Span, known: Panel, tuning: Tuning) -> None:
    scores: dict[Kind, Scores] = {}
    published, targets = tuning.choices[0].model, tuning.test_targets
    tested = targets and rolling_test(this, tuning.panel, tuning.choices, targets)
    if targets and tested and published in set(tested.scores.overall["model"]):
        scores["backtest"] = tested.scores
        sentence = verdict(tested.scores.overall, published)
        this.summary.append(f"Tested on {targets[0]} to {targets[1]}: {sentence}")
    else:
        this.note("There is too little history to test these forecasts against the baselines.")
    earlier: Kind
    for earlier in ("issued", "backfill"):
        if record := results.score_track_record(this, span, earlier, known, tuning.horizons):
            scores[earlier] = record
    results.store_scores(this, scores)
