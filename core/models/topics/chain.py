"""One Markov chain: a value that can be pickled, saved and advanced anywhere."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln, xlogy
from threadpoolctl import threadpool_limits

from crimecast.arrays import Floats
from crimecast.errors import CrimecastError
from crimecast.models.topics import dynamics as continuous
from crimecast.models.topics import formation
from crimecast.models.topics import words as text
from crimecast.models.topics.data import TopicData
from crimecast.models.topics.draws import Record, empty_record
from crimecast.models.topics.settings import Settings
from crimecast.progress import Progress, silent

# Stages of the warm-up that follows topic formation, as fractions of it. The counts are phased in,
# or they would fix the timelines before the text had a say.
COUNTS_IN_FULL = 0.3
SMOOTHNESS_MOVES = 0.1
FIRST_COUNT_WEIGHT = 0.001

SHORT_TRAJECTORY, LONG_TRAJECTORY = 18, 56  # leapfrog steps
LARGE_TABLES = 500_000  # periods × regions × topics
SWEEPS_BETWEEN_REINDEXING = 10
SWEEPS_BETWEEN_SNAPSHOTS = 25


@dataclass
class Chain:
    settings: Settings
    index: int
    fingerprint: str
    sweeps: int
    words: text.Words | None
    dynamics: continuous.Dynamics
    tuning: continuous.Tuning
    record: Record
    # Two-step only: the first step's mean shares, and the tuning for the weights fitted to them.
    fixed_shares: Floats | None = None
    second_tuning: continuous.Tuning | None = None


def start_chain(data: TopicData, settings: Settings, index: int = 0) -> Chain:
    random = _generator(settings, index, 0)
    words, activity = None, 1.0
    if settings.uses_text:
        if data.corpus is None:
            raise CrimecastError(f"Prepare the data with the {settings.model} model's settings.")
        words = formation.start_words(data.corpus, settings, random)
        activity = formation.starting_activity(settings.topics)
    dynamics, tuning = continuous.start_dynamics(data, settings.topics, activity, random)
    periods, regions = data.counts.shape
    record = empty_record(periods, regions, settings.topics)
    chain = Chain(settings, index, data.fingerprint, 0, words, dynamics, tuning, record)
    if settings.model == "two-step":
        chain.fixed_shares, chain.second_tuning = dynamics.shares, deepcopy(tuning)
    return chain


def advance(data: TopicData, chain: Chain, sweeps: int, progress: Progress = silent) -> Chain:
    """The chain after more sweeps. The one passed in is untouched, so a task can be retried."""
    if chain.fingerprint != data.fingerprint:
        raise CrimecastError("This chain was started on other data. Start a new one.")
    chain = deepcopy(chain)
    with one_blas_thread():
        for done in range(1, sweeps + 1):
            # With a stream for each sweep, it does not matter how sweeps are cut into rounds.
            random = _generator(chain.settings, chain.index, chain.sweeps + 1)
            if _stage(chain) < 0:
                assert data.corpus is not None and chain.words is not None
                chain.words = formation.sweep(
                    data.corpus, chain.words, chain.settings, chain.sweeps, random
                )
            elif chain.settings.model == "two-step":
                _two_step_sweep(data, chain, random)
            else:
                _joint_sweep(data, chain, random)
            chain.sweeps += 1
            progress(done, sweeps)
    return chain


def _joint_sweep(data: TopicData, chain: Chain, random: np.random.Generator) -> None:
    stage, dynamics = _stage(chain), chain.dynamics
    evidence = _sweep_text(data, chain, random)
    count_weight = FIRST_COUNT_WEIGHT ** max(0.0, 1 - stage / COUNTS_IN_FULL)
    _move_timelines(data, chain, evidence, count_weight, random)
    if stage >= COUNTS_IN_FULL:
        continuous.update_weight_rates(dynamics, data, random)
    chain.tuning.learn_curvature(data, dynamics.shares, dynamics.weights, _learning_gain(chain) / 4)
    if stage >= 1:
        _record_topics(data, chain, chain.settings.warmup)
        _record_counts(data, chain.record, dynamics.shares, dynamics.weights)


def _two_step_sweep(data: TopicData, chain: Chain, random: np.random.Generator) -> None:
    """Warm-up is the first step: the text alone, its second half averaged into fixed shares."""
    assert chain.fixed_shares is not None and chain.second_tuning is not None
    stage, dynamics = _stage(chain), chain.dynamics
    first_kept = (formation.length(chain.settings) + chain.settings.warmup) // 2
    if stage < 1 or chain.sweeps == 0:
        evidence = _sweep_text(data, chain, random)
        _move_timelines(data, chain, evidence, 0.0, random)
        averaged = max(1, chain.sweeps - first_kept + 1)
        chain.fixed_shares += (dynamics.shares - chain.fixed_shares) / averaged
        if chain.sweeps >= first_kept:
            _record_topics(data, chain, first_kept)
    regression = replace(dynamics, log_activity=np.log(chain.fixed_shares.clip(1e-100)))
    no_text = text.TextEvidence.none(*chain.fixed_shares.shape)
    target = continuous.conditional_target(data, regression, no_text, 1.0)
    acceptance = continuous.hamiltonian_move(
        regression, chain.second_tuning, target, SHORT_TRAJECTORY, random, moves_activity=False
    )
    dynamics.log_weights = regression.log_weights
    continuous.update_weight_rates(dynamics, data, random)
    gain = _learning_gain(chain)
    chain.second_tuning.learn_step(acceptance, gain)
    chain.second_tuning.learn_curvature(data, chain.fixed_shares, dynamics.weights, gain / 4)
    if stage >= 1:
        _record_counts(data, chain.record, chain.fixed_shares, dynamics.weights)


def _sweep_text(data: TopicData, chain: Chain, random: np.random.Generator) -> text.TextEvidence:
    if chain.words is None or data.corpus is None:
        return text.TextEvidence.none(*chain.dynamics.log_activity.shape)
    if chain.sweeps % SWEEPS_BETWEEN_REINDEXING == 0:
        text.reindex(data.corpus, chain.words)
    extra_routes = chain.settings.extra_routes
    evidence, route_tokens = text.sweep(
        data.corpus, chain.words, chain.dynamics.activity, data.priors, extra_routes, random
    )
    if extra_routes:
        text.update_route_concentration(chain.words, route_tokens, data.priors, random)
    return evidence


def _move_timelines(
    data: TopicData,
    chain: Chain,
    evidence: text.TextEvidence,
    count_weight: float,
    random: np.random.Generator,
) -> None:
    target = continuous.conditional_target(data, chain.dynamics, evidence, count_weight)
    # Long trajectories carry the counts' slow directions, but large tables would starve the words.
    is_large = chain.words is not None and data.counts.size * chain.settings.topics > LARGE_TABLES
    steps = LONG_TRAJECTORY if target.cell_weights.any() and not is_large else SHORT_TRAJECTORY
    acceptance = continuous.hamiltonian_move(
        chain.dynamics, chain.tuning, target, steps, random, moves_weights=count_weight > 0
    )
    chain.tuning.learn_step(acceptance, _learning_gain(chain))
    if _stage(chain) >= SMOOTHNESS_MOVES:
        continuous.update_smoothness(chain.dynamics, target, data.priors, random)


def _record_topics(data: TopicData, chain: Chain, first_kept: int) -> None:
    record, words = chain.record, chain.words
    record.log_activity.offer(chain.dynamics.log_activity)
    record.smoothness.offer(chain.dynamics.smoothness)
    if words is None or data.corpus is None:
        return
    if (chain.sweeps - first_kept) % SWEEPS_BETWEEN_SNAPSHOTS == 0:
        by_word = text.tokens_by_topic_and_word(words)
        by_article = text.tokens_by_article_and_label(data.corpus, words)
        if record.word_snapshots:
            by_word += record.topic_word_total
            by_article += record.article_label_total
        record.topic_word_total, record.article_label_total = by_word, by_article
        record.word_snapshots += 1


def _record_counts(data: TopicData, record: Record, shares: Floats, weights: Floats) -> None:
    means = shares @ weights
    cells = xlogy(data.counts, means) - means - gammaln(data.counts + 1)
    record.log_likelihood.offer(cells[data.observed].sum(), np.float64)
    record.expected_counts.offer(means)
    record.weights.offer(weights)
    record.expected_total += means
    record.crime_total += shares.sum(axis=0) * weights.sum(axis=1)


def _stage(chain: Chain) -> float:
    """Negative while topics form, then rising from 0 to reach 1 when warm-up is over."""
    formed, warmup = formation.length(chain.settings), chain.settings.warmup
    return (chain.sweeps - formed) / (warmup - formed) if warmup else 1.0


def _learning_gain(chain: Chain) -> float:
    """Large while the counts are phased in, then falling as 1 / sweeps.

    Tuning that froze after warm-up would go stale as topics rise and fall; tuning that fades
    leaves the chain's limit unchanged.
    """
    formed, warmup = formation.length(chain.settings), chain.settings.warmup
    settled_sweeps = max(0.0, chain.sweeps - formed - COUNTS_IN_FULL * (warmup - formed))
    return 0.5 / (1 + settled_sweeps / 20)


def _generator(settings: Settings, index: int, sweep: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(settings.seed, spawn_key=(index, sweep)))


class _BlasLimit:
    """Products this small are slower on several threads, and chains already fill the cores.

    The limit is process-wide, so the first thread in sets it and the last one out lifts it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if self._users == 0:
                self._limits = threadpool_limits(1, "blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._limits.restore_original_limits()


one_blas_thread = _BlasLimit()
