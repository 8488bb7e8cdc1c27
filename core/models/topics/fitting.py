"""Run chains in rounds until they have converged or used up their sweeps."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event, Lock
from typing import Any

from crimecast.errors import CrimecastError
from crimecast.models.topics.chain import Chain, advance, start_chain
from crimecast.models.topics.combining import combine
from crimecast.models.topics.data import TopicData, prepare
from crimecast.models.topics.diagnostics import convergence
from crimecast.models.topics.result import TopicFit
from crimecast.models.topics.settings import Settings
from crimecast.models.topics.storage import resume_chain, save_chain
from crimecast.progress import Progress, silent

ROUND_SWEEPS = 250


def fit(
    word_counts: Any,
    article_periods: Any,
    counts: Any,
    settings: Settings | None = None,
    progress: Progress = silent,
    checkpoints: Path | None = None,
) -> TopicFit:
    """Fit topics to articles (sparse, article × word) and counts (period × region, NaN if missing).

    With a `checkpoints` folder, a fit that was killed carries on from its last round.
    """
    settings = settings or Settings()
    data = prepare(word_counts, article_periods, counts, settings)
    if not data.observed.any():
        raise CrimecastError(
            "Every count is missing, so there is nothing to fit. Load some counts."
        )
    return combine(data, run_chains(data, settings, progress, checkpoints))


def next_stop(chains: Sequence[Chain]) -> int:
    """The sweep that every chain should now be advanced to; where they stand if they are done.

    Convergence is only tested at whole rounds, so where a fit stops does not depend on its breaks.
    """
    settings = chains[0].settings
    furthest = max(chain.sweeps for chain in chains)
    if furthest >= settings.last_sweep or any(chain.sweeps < furthest for chain in chains):
        return furthest
    is_check = furthest % ROUND_SWEEPS == 0 and furthest >= settings.warmup + ROUND_SWEEPS
    if settings.iterations is None and is_check and convergence(chains).converged:
        return furthest
    return min(settings.last_sweep, (furthest // ROUND_SWEEPS + 1) * ROUND_SWEEPS)


def sweeps_wanted(chains: Sequence[Chain]) -> int:
    """How many more sweeps the hindmost chain should run now; 0 when the fit is finished."""
    return next_stop(chains) - min(chain.sweeps for chain in chains)


def run_chains(
    data: TopicData,
    settings: Settings,
    progress: Progress = silent,
    checkpoints: Path | None = None,
) -> list[Chain]:
    indices = range(settings.chains)
    paths = [Path(checkpoints, f"chain-{index}.npz") if checkpoints else None for index in indices]
    chains = [
        resume_chain(data, settings, index, path) if path else start_chain(data, settings, index)
        for index, path in enumerate(paths)
    ]
    swept = [chain.sweeps for chain in chains]
    reporting, abandoned = Lock(), Event()

    def run_round(chain: Chain, stop: int) -> Chain:
        def report(done: int, _: int) -> None:
            if abandoned.is_set():  # so that Ctrl-C does not wait for the round to end
                raise InterruptedError
            with reporting:
                swept[chain.index] = chain.sweeps + done
                progress(sum(swept), settings.chains * settings.last_sweep)

        advanced = advance(data, chain, stop - chain.sweeps, report)
        if path := paths[chain.index]:
            save_chain(advanced, path)
        return advanced

    with ThreadPoolExecutor(min(settings.chains, os.cpu_count() or 1)) as threads:
        try:
            while (stop := next_stop(chains)) > min(swept):
                chains = list(threads.map(run_round, chains, [stop] * len(chains)))
        finally:
            abandoned.set()
    return chains
