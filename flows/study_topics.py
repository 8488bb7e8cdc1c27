"""The topic paper's experiments, on this project's data."""

from prefect import flow

from crimecast.config.texts import Topics
from crimecast.errors import CrimecastError
from crimecast.evaluation.topic_study import enough_topics, rival_trials, size_trials
from crimecast.evaluation.topic_trials import make_trial
from crimecast.flows.ingest import ingest_sources
from crimecast.flows.lifecycle import recorded_run
from crimecast.flows.topic_evaluation import evaluate_topics
from crimecast.flows.topics import with_choices
from crimecast.report.page.formats import plural
from crimecast.report.topic_files import convergence_notes
from crimecast.tasks.topic_chains import fit_trials, whole_fit
from crimecast.tasks.topic_study import write_study
from crimecast.tasks.topics import honesty_of
from crimecast.tensors.topic_choices import read_topic_inputs
from crimecast.tensors.topic_inputs import TopicInputs
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.runs import Run

_FULL = {"topics": (100, 200, 300, 400), "masks": 5, "iterations": 2000}
_QUICK = {"topics": (10, 20), "masks": 3, "iterations": 120, "chains": 2}


@flow(name="study-topics")
def study_topics(
    project: str,
    quick: bool = False,
    crime_type: str | None = None,
    topics: list[int] | None = None,
    masks: int | None = None,
    iterations: int | None = None,
) -> Run:
    """Choose the number of topics, compare the models there, and describe one fit to all counts."""
    with recorded_run(project, "study-topics") as run:
        home = run.project
        if masks == 0:
            raise CrimecastError("The study scores hidden counts, so --masks must be 1 or more.")
        settings = with_choices(home.config.topics, models=(), **(_QUICK if quick else _FULL))
        settings = with_choices(
            settings, crime_type=crime_type, topics=topics, masks=masks, iterations=iterations
        )
        ingest_sources(run)
        with open_warehouse(home) as connection:
            inputs, settings = read_topic_inputs(connection, home.config, settings)
        run.note(*_scope(inputs, settings), *inputs.notes)
        run.as_of = inputs.crimes.last_date

        [model] = settings.models
        trials = size_trials(inputs, settings)
        comparison = evaluate_topics(home, trials, inputs.crimes)
        size = enough_topics(comparison.scores, model)
        if rivals := rival_trials(inputs, settings, size):
            comparison = evaluate_topics(home, trials + rivals, inputs.crimes)

        trial = make_trial(inputs, settings, model, size)
        [fit] = fit_trials(home, [trial], whole_fit)
        run.note(
            *convergence_notes(comparison.convergence),
            f"Topics, weights and τ come from {trial.name} on all the counts, with "
            f"{plural(settings.chains, 'chain')}. {fit.status}",
        )
        write_study(run, inputs, comparison, fit, honesty_of(home, trial, inputs.crimes.calendar))
    return run


def _scope(inputs: TopicInputs, settings: Topics) -> list[str]:
    crimes, corpus = inputs.crimes, inputs.corpus
    text = (
        f"The text is {plural(len(corpus), 'article')} with {corpus.tokens:,} words."
        if corpus
        else "This project has no text, so only counts-only is studied: add [[texts]] for the rest."
    )
    return [
        f"The counts are of {inputs.crime_type or 'all types'}, in "
        f"{plural(len(crimes.areas), 'region')} and "
        f"{plural(len(crimes.counts), crimes.calendar.period)} from {crimes.start}. {text}",
        f"Every model had the same {plural(settings.masks or 0, 'mask')}, with one chain of "
        f"{settings.iterations:,} sweeps on each. The numbers of topics tried were "
        f"{', '.join(map(str, settings.topics))}. The paper has 5 masks, 200,000 sweeps, and "
        "100, 200, 300 and 400 topics.",
    ]
