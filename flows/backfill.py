"""Fetch and recompute a past range."""

from datetime import date, timedelta
from itertools import groupby

from prefect import flow

from crimecast.errors import CrimecastError
from crimecast.evaluation import windows
from crimecast.flows.ingest import ingest_sources
from crimecast.flows.issuing import issue, tune_for
from crimecast.flows.lifecycle import recorded_run
from crimecast.tasks import results
from crimecast.tasks.tensors import current_span
from crimecast.warehouse.runs import Run
from crimecast.warehouse.span import Span

_ORIGINS_AT_ONCE = 7  # each holds a panel in memory


@flow(name="backfill", flow_run_name="backfill {first_day} to {last_day}")
def backfill(project: str, first_day: date, last_day: date) -> Run:
    """Fetch a past range again, and make the forecasts that a run on each of its days would have.

    They are marked as made after the fact, and kept apart from the track record.

    Args:
        project: The project's folder.
        first_day: The first day to redo.
        last_day: The last day to redo, which is included.
    """
    with recorded_run(project, "backfill") as run:
        windows.require_forward(first_day, last_day)
        ingest_sources(
            run,
            refetch=(first_day, last_day + timedelta(days=1)),
            check=lambda span: _origins(span, first_day, last_day),
        )
        span = current_span(run)
        origins = _origins(span, first_day, last_day)
        horizons = windows.scored_horizons(span.calendar.period, run.project.config.forecast, None)

        def shared_tuning(origin: date) -> object:
            return windows.recent_test(span, origin, horizons) or origin

        for _, group in groupby(origins, key=shared_tuning):
            alike = list(group)
            tuning = tune_for(run, span, alike[0])
            for start in range(0, len(alike), _ORIGINS_AT_ONCE):
                for made in issue(run, span, tuning, alike[start : start + _ORIGINS_AT_ONCE]):
                    results.store(run, span, "backfill", made.forecasts)
        results.write_forecasts(run)
        run.as_of = origins[-1]
        run.summary.append(
            f"Forecast from {len(origins)} origins, {origins[0]} to {origins[-1]}, after the fact."
        )
    return run


def _origins(span: Span, first_day: date, last_day: date) -> list[date]:
    """Those of the range's periods that have enough history before them."""
    end = min(last_day, span.last) + timedelta(days=1)
    periods = span.calendar.between(max(first_day, span.first), end).tolist()
    if not periods:
        raise CrimecastError(
            f"No source covers {first_day} to {last_day}. The counts run from {span.first} to "
            f"{span.last}."
        )
    origins = [span.origin(period) for period in periods]
    windows.require_history(span, origins[-1])
    return [origin for origin in origins if origin >= windows.first_origin(span)]
