"""Find the themes in the news, and the share of crime that moves with each."""

from dataclasses import replace
from datetime import date
from typing import Any

from prefect import flow
from pydantic import ValidationError

from crimecast.config.texts import Topics
from crimecast.errors import CrimecastError
from crimecast.evaluation.topic_trials import (
    Comparison,
    chosen_trials,
    compare,
    make_trial,
    score_trial,
)
from crimecast.flows.ingest import ingest_sources
from crimecast.flows.lifecycle import recorded_run
from crimecast.flows.topic_evaluation import evaluate_topics
from crimecast.report.topic_files import convergence_notes, score_summary
from crimecast.tasks.topic_chains import fit_trials, whole_fit
from crimecast.tasks.topics import honesty_of, nowcast_check_of, show_last_fit, store_fit
from crimecast.tensors.topic_choices import read_topic_inputs
from crimecast.warehouse.articles import has_articles
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.runs import Run
from crimecast.warehouse.topics import last_fit

_QUICK_ITERATIONS = 300
_QUICK_CHAINS = 2


@flow(name="topics")
def topics(
    project: str,
    crime_type: str | None = None,
    topics: list[int] | None = None,
    models: list[str] | None = None,
    masks: int | None = None,
    iterations: int | None = None,
) -> Run:
    """Fit the topic models and publish the first. What is left out comes from crimecast.toml."""
    with recorded_run(project, "topics") as run:
        settings = with_choices(
            run.project.config.topics,
            crime_type=crime_type,
            topics=topics,
            models=models,
            masks=masks,
            iterations=iterations,
        )
        ingest_sources(run)
        fit_topics(run, settings)
        show_last_fit(run)
    return run


def refresh_topics(run: Run, as_of: date | None = None) -> None:
    """Show the last fit with a fresh nowcast. Text with no fit yet gets a quick one.

    `as_of` is the day that the user or the schedule gave. Without one, all the news is used.
    """
    with open_warehouse(run.project) as connection:
        has_text, stored = has_articles(connection), last_fit(connection)
    if has_text and stored and not stored.vocabulary:
        run.note("The last topic fit used no text. Run `crimecast topics` to fit the articles.")
    try:
        if has_text and stored is None:
            fit_topics(run, _quick(run.project.config.topics), as_of, is_quick=True)
            run.note(
                "There was text but no topic fit, so this run made one at quick settings. "
                "Run `crimecast topics` for a full fit."
            )
        show_last_fit(run, as_of)
    except CrimecastError as error:  # the forecasts do not depend on it
        run.note(f"No topics were fitted. {error}")


def fit_topics(
    run: Run, settings: Topics, as_of: date | None = None, *, is_quick: bool = False
) -> None:
    """Compare the choices on masked counts, then fit the first model to all and store it."""
    project = run.project
    with open_warehouse(project) as connection:
        inputs, settings = read_topic_inputs(connection, project.config, settings, as_of)
    run.note(*inputs.notes)
    trials = chosen_trials(inputs, settings)
    model, size, comparison = settings.models[0], settings.topics[0], None
    if settings.masks:
        comparison = evaluate_topics(project, trials, inputs.crimes)
        size = comparison.best_topics(model)

    trial = make_trial(inputs, settings, model, size)
    [fit] = fit_trials(project, [trial], whole_fit)
    if not settings.masks and len(trials) > 1:
        others = fit_trials(project, trials[1:], score_trial)
        comparison = compare(trials, [score_trial(trial, fit), *others], inputs.crimes)
        run.note(f"With no masks there are no held-out scores, so {trial.name} is published.")
    if comparison:
        _report(run, comparison)

    if model == "counts-only":
        inputs = replace(inputs, corpus=None)
    honesty = honesty_of(project, trial, inputs.crimes.calendar)
    nowcast_check = nowcast_check_of(project, trial)
    store_fit(run, inputs, trial, fit, honesty, nowcast_check, comparison, is_quick)
    run.as_of = run.as_of or inputs.crimes.last_date


def with_choices(settings: Topics, **choices: Any) -> Topics:
    """The settings, with each choice that is not None in place of their own."""
    given = {name: value for name, value in choices.items() if value is not None}
    try:
        return Topics.model_validate(settings.model_dump() | given)
    except ValidationError as error:
        problem = error.errors()[0]
        option = str(problem["loc"][0]).replace("_", "-")
        raise CrimecastError(
            f"--{option} cannot be {problem['input']}. {problem['msg']}."
        ) from None


def _quick(settings: Topics) -> Topics:
    return with_choices(
        settings,
        topics=settings.topics[:1],
        models=settings.models[:1],
        masks=0,
        iterations=min(settings.iterations or _QUICK_ITERATIONS, _QUICK_ITERATIONS),
        chains=min(settings.chains, _QUICK_CHAINS),
    )


def _report(run: Run, comparison: Comparison) -> None:
    run.summary += score_summary(comparison.scores)
    run.note(*convergence_notes(comparison.convergence))
