"""The forecasts that a run makes from its origin. A backfill makes the very same ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from crimecast.evaluation import rolling, windows
from crimecast.evaluation.rolling import Choice
from crimecast.flows import training
from crimecast.models.catalogue import with_baselines
from crimecast.models.forecast import Forecast
from crimecast.tasks.results import Forecasts
from crimecast.tasks.tensors import build_panel
from crimecast.tensors.panel import Panel
from crimecast.warehouse.runs import Run
from crimecast.warehouse.span import Span


@dataclass(frozen=True)
class Tuning:
    """Parameters chosen before the periods that a run tests itself on."""

    panel: Panel
    choices: list[Choice]  # the published model's come first
    horizons: list[int]
    test_targets: tuple[date, date] | None


@dataclass(frozen=True)
class Issue:
    forecasts: Forecasts  # of every model
    published: Forecast  # of the first, at every horizon


def tune_for(run: Run, span: Span, origin: date) -> Tuning:
    settings = run.project.config.forecast
    horizons = windows.scored_horizons(span.calendar.period, settings, None)
    targets = windows.recent_test(span, origin, horizons)
    first_origin = span.calendar.shift(targets[0], -max(horizons)) if targets else origin
    panel = build_panel(run, first_origin)
    models = with_baselines(settings.models)
    choices = training.tune(run, panel, models, horizons, panel.index(first_origin))
    return Tuning(panel, choices, horizons, targets)


def issue(run: Run, span: Span, tuning: Tuning, origins: Sequence[date]) -> list[Issue]:
    """From each origin: the published model at every horizon, the rest at those that are scored."""
    published = tuning.choices[0].model
    horizons = windows.published_horizons(span, run.project.config.forecast)
    choices = training.extend(tuning.choices, published, horizons)
    panels = [build_panel(run, origin) for origin in origins]
    requests = [
        training.Request(panel, choice, [np.array([panel.index(origin)])])
        for panel, origin in zip(panels, origins, strict=True)
        for choice in choices
    ]
    answers = iter(training.fit(run, "Forecasting", requests))
    issues = []
    for panel in panels:
        own = [next(answers) for _ in choices]
        made = [
            (each, blocks[0]) for each, blocks in training.usable(run, choices, own, [published])
        ]
        run.note(*(note for _, forecast in made for note in forecast.notes))
        issues.append(_gather(panel, made))
    return issues


def _gather(panel: Panel, made: list[tuple[Choice, Forecast]]) -> Issue:
    predictions = [
        rolling.join_blocks(panel, choice.model, [forecast], horizon, forecast.origins + horizon)
        for choice, forecast in made
        for horizon in choice.horizons
    ]
    published = [forecast for choice, forecast in made if choice.model == made[0][0].model]
    choices = [choice for choice, _ in made]
    summable = rolling.for_totals(panel, rolling.join_horizons(published))
    return Issue(Forecasts(panel, choices, predictions), summable)
