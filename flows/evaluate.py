"""Retune the models, test them on recent periods, and score the track record."""

from prefect import flow

from crimecast.evaluation import windows
from crimecast.evaluation.scores import Scores, verdict
from crimecast.flows.backtest import rolling_test
from crimecast.flows.ingest import ingest_sources
from crimecast.flows.issuing import Tuning, tune_for
from crimecast.flows.lifecycle import recorded_run, slot_day
from crimecast.tasks import results
from crimecast.tasks.tensors import build_panel, current_span
from crimecast.tensors.panel import Panel
from crimecast.warehouse.results import Kind
from crimecast.warehouse.runs import Run
from crimecast.warehouse.span import Span

_MADE_EARLIER: tuple[Kind, ...] = ("issued", "backfill")


@flow(name="evaluate", flow_run_name="evaluate and retune")
def evaluate(project: str) -> Run:
    """Retune the models, test them on recent periods, and score the track record.

    The week's refreshes reuse these fits for as long as the counts behind them stand.
    """
    with recorded_run(project, "evaluate") as run:
        ingest_sources(run)
        span = current_span(run)
        origin = run.as_of = span.origin(None, slot_day(run.project))
        windows.require_history(span, origin)
        panel = build_panel(run, origin)
        score_models(run, span, panel.until(panel.index(origin)), tune_for(run, span, origin))
    return run


def score_models(run: Run, span: Span, known: Panel, tuning: Tuning) -> None:
    scores: dict[Kind, Scores] = {}
    published, targets = tuning.choices[0].model, tuning.test_targets
    tested = targets and rolling_test(run, tuning.panel, tuning.choices, targets)
    if targets and tested and published in set(tested.scores.overall["model"]):
        scores["backtest"] = tested.scores
        sentence = verdict(tested.scores.overall, published)
        run.summary.append(f"Tested on {targets[0]} to {targets[1]}: {sentence}")
    else:
        run.note("There is too little history to test the forecasts against the baselines.")
    for kind in _MADE_EARLIER:
        if record := results.score_track_record(run, span, kind, known, tuning.horizons):
            scores[kind] = record
    results.store_scores(run, scores)
