"""The main job: ingest, train, forecast and report."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import numpy as np
from prefect import flow
from prefect.runtime import flow_run

from crimecast.evaluation import rolling, windows
from crimecast.evaluation.alerts import alert_window
from crimecast.evaluation.rows import weight_table
from crimecast.flows import training
from crimecast.flows.evaluate import score_models
from crimecast.flows.ingest import ingest_sources
from crimecast.flows.issuing import Tuning, issue, tune_for
from crimecast.flows.lifecycle import recorded_run, slot_day
from crimecast.flows.topics import refresh_topics
from crimecast.report.summaries import lapse_notes
from crimecast.tasks import results
from crimecast.tasks.ingest import check_feeds
from crimecast.tasks.jobs import Job, fan_out
from crimecast.tasks.outlook import describe_forecast, raise_alerts
from crimecast.tasks.report import brief
from crimecast.tasks.tensors import current_span
from crimecast.tensors.panel import Panel
from crimecast.warehouse.results import Kind
from crimecast.warehouse.runs import Run


def _name() -> str:
    as_of = flow_run.parameters.get("as_of")
    return (
        f"run as of {as_of}"
        if as_of
        else f"run of {flow_run.scheduled_start_time:%Y-%m-%d %H:%M} UTC"
    )


@flow(name="run", flow_run_name=_name)
def run(project: str, as_of: date | None = None) -> Run:
    """Ingest, train, forecast and report.

    Args:
        project: The project's folder.
        as_of: The last period to use. A scheduled run uses what had ended by its slot.
    """
    with recorded_run(project, "run") as this:
        slot = slot_day(this.project)
        ingest_sources(
            this, check=lambda span: windows.require_history(span, span.origin(as_of, slot))
        )
        check_feeds(this, as_of or slot)
        span = current_span(this)
        origin = this.as_of = span.origin(as_of, slot)
        this.summary.append(f"Forecast from the {span.calendar.period} of {origin}.")
        if as_of and span.calendar.shift(as_of) > span.last:
            this.note(f"The counts end with {span.last}, before the --as-of date of {as_of}.")

        tuning = tune_for(this, span, origin)
        [made] = issue(this, span, tuning, [origin])
        # With later counts already in hand, this is no forecast of the unknown.
        is_latest = span.is_latest(origin, this.project.config.today())
        kind: Kind = "issued" if is_latest else "backfill"
        results.store(this, span, kind, made.forecasts)
        results.write_forecasts(this)

        panel, published = made.forecasts.panel, made.forecasts.choices[0]
        describe_forecast(this, panel, published, made.published, tuning.horizons)
        known = panel.until(panel.index(origin))
        this.note(*lapse_notes(known))
        if not _test_for_surges(this, known, tuning):
            this.note("There is too little history to test the latest counts for surges.")
        score_models(this, span, known, tuning)
        _keep_ccc_weights(this, known, made.forecasts.choices)
        refresh_topics(this, as_of or slot)
        brief(this)
    return this


def _test_for_surges(this: Run, known: Panel, tuning: Tuning) -> bool:
    """False if the history is too short."""
    window = alert_window(known)
    if window is None or (testable := windows.with_history(known, window[0])) is None:
        return False
    origin, horizons = window
    published = tuning.choices[0].model
    choices = training.extend(tuning.choices, published, horizons.tolist())
    choices = [each for each in choices if each.model == published]
    requests = [training.Request(known, each, [np.array([origin])]) for each in choices]
    answers = training.fit(this, "Testing the latest counts", requests)
    if any(isinstance(answer, rolling.TooShort) for answer in answers):
        return False
    parts = [blocks[0] for _, blocks in training.usable(this, choices, answers, [published])]
    raise_alerts(this, testable, rolling.join_horizons(parts))
    return True


def _keep_ccc_weights(this: Run, known: Panel, choices: Sequence[rolling.Choice]) -> None:
    published = [each for each in choices if each.model == "ccc"]
    jobs = [
        Job(f"weights of {each.describe()}", partial(weight_table, known, each))
        for each in published
    ]
    for table in fan_out(this.project, "Keeping weights", jobs):
        results.store_weights(this, table)
