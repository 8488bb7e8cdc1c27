"""Check a topic fit, and write it and its nowcast. Nothing else writes the topic tables."""

from dataclasses import asdict
from datetime import UTC, date, datetime
from functools import partial

import pandas as pd

from crimecast.errors import CrimecastError
from crimecast.evaluation.honesty import Honesty, check_honesty
from crimecast.evaluation.nowcast_check import (
    NowcastCheck,
    check_nowcasts,
    rehearsal_periods,
    rehearse,
)
from crimecast.evaluation.topic_trials import Comparison, Trial, convergence_row, convergence_table
from crimecast.models import topics
from crimecast.periods import Calendar
from crimecast.project import Project
from crimecast.report.csv_files import write_csv
from crimecast.report.topic_files import topic_summary, write_topic_files
from crimecast.report.topic_nowcasts import nowcast_dates, nowcast_table
from crimecast.report.topic_tables import fit_tables, topic_ids
from crimecast.tasks.jobs import Job, fan_out
from crimecast.tasks.step import step
from crimecast.tensors.corpus import read_corpus
from crimecast.tensors.topic_choices import known_until
from crimecast.tensors.topic_inputs import TopicInputs
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.runs import Run
from crimecast.warehouse.span import read_span
from crimecast.warehouse.topics import (
    StoredFit,
    append_tables,
    earlier_profiles,
    fit_path,
    last_fit,
    next_topic_id,
)


def honesty_of(project: Project, trial: Trial, calendar: Calendar) -> Honesty | None:
    """None for a model with no text."""
    if trial.word_counts is None:
        return None
    season = 7 if calendar.period == "day" else calendar.periods_per_year
    work = partial(
        check_honesty,
        trial.word_counts,
        trial.article_periods,
        trial.counts,
        trial.settings,
        season,
    )
    [honesty] = fan_out(project, "Honesty check", [Job(f"honesty check of {trial.name}", work)])
    return honesty


def nowcast_check_of(project: Project, trial: Trial) -> NowcastCheck | None:
    """None for a model with no text."""
    if trial.word_counts is None or trial.article_periods is None:
        return None
    jobs = [
        Job(
            f"nowcast of {trial.name} from period {periods.start}",
            partial(rehearse, trial, periods),
        )
        for periods in rehearsal_periods(trial.article_periods, len(trial.counts))
    ]
    return check_nowcasts(fan_out(project, "Nowcast check", jobs))


@step("store the topic fit")
def store_fit(
    run: Run,
    inputs: TopicInputs,
    trial: Trial,
    fit: topics.TopicFit,
    honesty: Honesty | None,
    nowcast_check: NowcastCheck | None,
    comparison: Comparison | None,
    is_quick: bool,
) -> None:
    convergence = convergence_table([convergence_row(trial, fit)])
    diagnostics = {"topic_convergence": convergence}
    if comparison:
        diagnostics["topic_convergence"] = pd.concat(
            [convergence, comparison.convergence]
        ).drop_duplicates(["model", "topics", "mask"])
        diagnostics["topic_scores"] = comparison.scores
        write_csv(comparison.heldout, run.folder / "heldout.csv")
    for name, table in diagnostics.items():
        write_csv(table, run.folder / f"{name}.csv")
    if nowcast_check:
        diagnostics["topic_nowcast_checks"] = pd.DataFrame([asdict(nowcast_check)])

    if inputs.corpus is not None:
        topics.save_fit(fit, fit_path(run.project, run.run_id))
    with open_warehouse(run.project) as connection:
        replaced = last_fit(connection)
        first_new_id = next_topic_id(connection)
        earlier = earlier_profiles(connection, of_words=inputs.corpus is not None)
        tables = fit_tables(
            fit,
            inputs,
            topic_ids(fit, inputs, earlier, first_new_id),
            honesty,
            first_new_id=first_new_id,
            fitted_at=_now(),
            is_quick=is_quick,
        )
        append_tables(connection, run.run_id, tables | diagnostics)
    if replaced:
        fit_path(run.project, replaced.run_id).unlink(missing_ok=True)


@step("update the nowcast and write the topics")
def show_last_fit(run: Run, as_of: date | None = None) -> None:
    with open_warehouse(run.project) as connection:
        stored = last_fit(connection)
    if stored is None:
        return
    nowcasts = _nowcasts(run, stored, as_of) if stored.vocabulary else pd.DataFrame()
    update = pd.DataFrame([{"fit_run_id": stored.run_id, "made_at": _now()}])
    with open_warehouse(run.project) as connection:
        append_tables(connection, run.run_id, {"topic_updates": update, "topic_nowcasts": nowcasts})
        write_topic_files(connection, run.folder)
        run.summary += topic_summary(connection)


def _nowcasts(run: Run, stored: StoredFit, as_of: date | None) -> pd.DataFrame:
    start, end = nowcast_dates(stored)
    with open_warehouse(run.project) as connection:
        counts_end, text_end = known_until(read_span(connection), as_of)
        later = read_corpus(connection, run.project.config.topics, start, min(end, text_end))
    if counts_end < start:
        run.note("The topics were fitted on counts later than this run's, so there is no nowcast.")
    elif counts_end >= end:
        run.note("The topics end over a year before the counts, so there is no nowcast.")
    else:
        try:
            fit = topics.load_fit(fit_path(run.project, stored.run_id))
        except CrimecastError as error:  # the warehouse still has the topics to show
            run.note(f"There is no nowcast. {error}")
        else:
            return nowcast_table(fit, stored, later, counts_end)
    return pd.DataFrame()


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
