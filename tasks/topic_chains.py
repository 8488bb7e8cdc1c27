"""Run the chains of many topic fits as tasks, in rounds, with a checkpoint after each."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from crimecast.evaluation.topic_trials import Trial
from crimecast.models import topics
from crimecast.project import Project
from crimecast.tasks.jobs import Job, fan_out
from crimecast.warehouse.cache import Cache, fingerprint

Kept = TypeVar("Kept")


@dataclass
class _Fitting:
    position: int
    trial: Trial
    checkpoint: str
    data: topics.TopicData
    chains: list[topics.Chain]
    sweeps_wanted: int


def fit_trials(
    project: Project, trials: Sequence[Trial], keep: Callable[[Trial, topics.TopicFit], Kept]
) -> list[Kept]:
    """Fit each trial, and return what `keep`, a module-level function, makes of each fit.

    Only enough trials to fill the workers are in memory at once. Finished ones are never fitted
    again, and a killed run loses one round at most.
    """
    cache = Cache(project)
    keys = [fingerprint(trial, keep) for trial in trials]
    kept: list[Any] = [cache.get(key) for key in keys]
    waiting = [position for position, result in enumerate(kept) if result is None]
    workers = project.config.compute.workers or os.cpu_count() or 1
    fitting: list[_Fitting] = []
    while waiting or fitting:
        while waiting and sum(len(each.chains) for each in fitting) < 2 * workers:
            position = waiting.pop(0)
            fitting.append(_resume(cache, position, trials[position]))
        done = len(trials) - len(waiting) - len(fitting)
        _advance(project, cache, fitting, f"Topic fit {done + 1} of {len(trials)}")
        for each in fitting:
            if not each.sweeps_wanted:
                kept[each.position] = keep(each.trial, topics.combine(each.data, each.chains))
                cache.put(keys[each.position], kept[each.position])
                cache.discard(each.checkpoint)
        fitting = [each for each in fitting if each.sweeps_wanted]
    return kept


def whole_fit(trial: Trial, fit: topics.TopicFit) -> topics.TopicFit:
    """For `fit_trials`, when all of each fit is wanted."""
    return fit


def _resume(cache: Cache, position: int, trial: Trial) -> _Fitting:
    settings = trial.settings
    checkpoint = fingerprint("chains", trial)
    data = topics.prepare(trial.word_counts, trial.article_periods, trial.training_counts, settings)
    chains = cache.get(checkpoint) or [
        topics.start_chain(data, settings, index) for index in range(settings.chains)
    ]
    return _Fitting(position, trial, checkpoint, data, chains, topics.sweeps_wanted(chains))


def _advance(project: Project, cache: Cache, fitting: list[_Fitting], title: str) -> None:
    unfinished = [each for each in fitting if each.sweeps_wanted]
    jobs = [
        Job(
            f"{each.trial.name} chain {chain.index + 1}, "
            f"to sweep {chain.sweeps + each.sweeps_wanted}",
            partial(topics.advance, each.data, chain, each.sweeps_wanted),
            keep=False,
        )
        for each in unfinished
        for chain in each.chains
    ]
    advanced = iter(fan_out(project, f"{title}, from sweep {fitting[0].chains[0].sweeps}", jobs))
    for each in unfinished:
        each.chains = list(islice(advanced, len(each.chains)))
        each.sweeps_wanted = topics.sweeps_wanted(each.chains)
        cache.put(each.checkpoint, each.chains)
