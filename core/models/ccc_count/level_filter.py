"""Follows the level of one count series, averaging over the ways in which it might move.

On the log scale the rate is a wandering level, which follows a damped trend, plus a swing that dies
away, plus noise that is new each period. Each candidate gives those parts a size.
"""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from crimecast.arrays import Floats, Ints, kernel
from crimecast.models.ccc_count.history import History

# Spreads on the log scale: the level's over a year, and the trend's in change per year.
LEVEL_SDS = (0.015, 0.04, 0.1, 0.25)
TREND_SDS = (0.025, 0.06, 0.14)
SWING_SDS = (0.02, 0.05, 0.12)
NOISE_SDS = (0.007, 0.015, 0.025, 0.04, 0.06, 0.09, 0.14, 0.22, 0.35, 0.6)
TREND_HALF_LIFE_YEARS = 1.25
EVIDENCE_HALF_LIFE_YEARS = 2.5
CANDIDATES_KEPT = 12
OUTLIER_SDS = 3.5
# In standard deviations: an error adds to a run only what lies between the least and the most.
RUN_LEAST, RUN_MOST, RUN_LIMIT = 1.0, 2.5, 7.0


@dataclass(frozen=True)
class Levels:
    """The state after each period, under each candidate that was kept."""

    candidates: Floats  # (candidate, 6), as `_run` unpacks them
    weights: Floats  # (candidate,)
    states: Floats  # (candidate, period, 3): level, trend, swing
    covariances: Floats  # (candidate, period, 3, 3)

    @property
    def noise_variance(self) -> float:
        return float(self.weights @ self.candidates[:, 5])

    def next_variance(self, origin: int) -> float:
        """Roughly that of the log rate one period on, noise included."""
        doubt = self.covariances[:, origin, ::2, ::2].sum(axis=(1, 2))
        return float(self.weights @ (doubt + self.candidates[:, [0, 2, 5]].sum(axis=1)))

    def log_rate(self, origins: Ints, horizon: int) -> Floats:
        """(origin,), `horizon` periods after each."""
        loadings = self._loadings(horizon)[:, -1] * self.weights[:, None]
        return np.einsum("cts,cs->t", self.states[:, origins], loadings)

    def outlook(self, origin: int, horizons: Ints) -> tuple[Floats, Floats]:
        """The log rate at each horizon, and its variance apart from the noise."""
        loadings = self._loadings(int(horizons[-1]))
        growth = np.cumsum(np.einsum("chs,cs->ch", loadings**2, self.candidates[:, :3]), axis=1)
        ahead = loadings[:, horizons]
        means = np.einsum("chs,cs->ch", ahead, self.states[:, origin])
        known = ((ahead @ self.covariances[:, origin]) * ahead).sum(axis=2)
        mean = self.weights @ means
        return mean, self.weights @ (known + growth[:, horizons - 1] + (means - mean) ** 2)

    def _loadings(self, longest: int) -> Floats:
        """(candidate, 0..longest, 3): what each part of the state adds that many periods on."""
        steps = np.arange(longest + 1)
        trend_kept, swing_kept = self.candidates[:, 3:4], self.candidates[:, 4:5]
        trend = (1 - trend_kept**steps) / (1 - trend_kept)
        return np.stack([np.ones_like(trend), trend, swing_kept**steps], axis=-1)


def follow_level(counts: Floats, exposure: Floats, history: History) -> Levels:
    """Weigh the candidates on the fitted periods, then filter all the periods."""
    fitted, per_year, moves = history.fitted, history.per_year, history.settings.temporal
    swing_half_lives, jump_after = history.scales.swing_half_lives, history.scales.jump_after
    trend_kept = 0.5 ** (1 / (TREND_HALF_LIFE_YEARS * per_year))
    forgetting = 0.5 ** (1 / (EVIDENCE_HALF_LIFE_YEARS * per_year))

    def candidate(
        level: float, trend: float, swing: tuple[float, float], noise: float
    ) -> tuple[float, ...]:
        swing_kept = 0.5 ** (1 / swing[1])
        return (
            level**2 / per_year,
            (trend / per_year) ** 2 * (1 - trend_kept**2),
            swing[0] ** 2 * (1 - swing_kept**2),
            trend_kept,
            swing_kept,
            noise**2,
        )

    # The first guess at the level is vague, so taking it from the early periods costs nothing.
    early = min(fitted, int(np.searchsorted(np.cumsum(counts), 30)) + 1)
    first_level = math.log((counts[:early].sum() + 0.5) / exposure[:early].sum())

    def log_posterior(candidates: Floats) -> Floats:
        past = counts[:fitted], exposure[:fitted]
        evidence = _run(*past, candidates, first_level, forgetting, jump_after, False)[0]
        # A broad prior, which decides when there are few periods or few crimes.
        noise_sd, level_sd = np.sqrt(candidates[:, 5]), np.sqrt(candidates[:, 0] * per_year + 1e-6)
        return evidence - (np.log(noise_sd / 0.04) ** 2 + np.log(level_sd / 0.06) ** 2) / 3

    no_swing = (0.0, 1.0)
    usual = (0.1, 0.05, (0.02, swing_half_lives[1])) if moves else (0.0, 0.0, no_swing)
    candidates = np.array([candidate(*usual, noise) for noise in NOISE_SDS])
    scores = log_posterior(candidates)
    if moves:
        best = int(scores.argmax())
        swings = [no_swing, *product(SWING_SDS, swing_half_lives)]
        noises = NOISE_SDS[max(best - 1, 0) : best + 1]
        grid = product(LEVEL_SDS, TREND_SDS, swings, noises)
        candidates = np.array([candidate(*each) for each in grid])
        scores = log_posterior(candidates)
    kept, weights = _representatives(scores)
    _, states, covariances = _run(
        counts, exposure, candidates[kept], first_level, 1.0, jump_after, True
    )
    return Levels(candidates[kept], weights, states, covariances)


def _representatives(scores: Floats) -> tuple[Ints, Floats]:
    """A systematic sample of the posterior, which unlike its peak keeps its breadth."""
    posterior = np.cumsum(np.exp(scores - scores.max()))
    marks = (np.arange(CANDIDATES_KEPT) + 0.5) / CANDIDATES_KEPT * posterior[-1]
    kept, times = np.unique(np.searchsorted(posterior, marks), return_counts=True)
    return kept, times / CANDIDATES_KEPT


@kernel(error_model="numpy")
def _run(
    counts: Floats,
    exposure: Floats,
    candidates: Floats,
    first_level: float,
    forgetting: float,
    jump_after: int,
    record: bool,
) -> tuple[Floats, Floats, Floats]:
    """A Kalman filter whose update is the conjugate one for a gamma rate and a Poisson count."""
    recorded = len(counts) if record else 0
    evidence = np.zeros(len(candidates))
    states = np.empty((len(candidates), recorded, 3))
    covariances = np.empty((len(candidates), recorded, 3, 3))
    for row in range(len(candidates)):
        level_step, trend_step, swing_step, trend_kept, swing_kept, noise = candidates[row]
        level, trend, swing = first_level, 0.0, 0.0
        # The state's covariance, by the initials of level, trend and swing.
        ll, tt, ss = 1.0, trend_step / (1 - trend_kept**2), swing_step / (1 - swing_kept**2)
        lt = ls = ts = 0.0
        streak = 0.0  # outliers in a row, negative if they are low
        high_run = low_run = 0.0  # Page's cumulative sums, for a shift too small to be outliers
        for period in range(len(counts)):
            level, trend, swing = level + trend, trend * trend_kept, swing * swing_kept
            ll, lt, ls = (
                ll + 2 * lt + tt + level_step,
                (lt + tt) * trend_kept,
                (ls + ts) * swing_kept,
            )
            tt, ts = tt * trend_kept**2 + trend_step, ts * trend_kept * swing_kept
            ss = ss * swing_kept**2 + swing_step
            suspected = 0.0  # variance from a jump that is not yet confirmed
            if exposure[period] > 0:
                count, mean = counts[period], exposure[period] * math.exp(level + swing)
                doubt = ll + 2 * ls + ss
                # On the square-root scale a count is nearly normal, even a small one.
                root = math.sqrt(mean + 0.375)
                variance = (1 + (doubt + noise) * mean) / 4
                error = math.sqrt(count + 0.375) - root
                limit = OUTLIER_SDS * math.sqrt(variance)
                excess = error - min(max(error, -limit), limit)
                loss = (
                    min(error**2, limit**2 * (1 + math.log1p(abs(excess) / limit) / 4)) / variance
                )
                evidence[row] = evidence[row] * forgetting - (loss + math.log(variance)) / 2
                streak = np.sign(excess) + (streak if excess * streak > 0 else 0.0)
                surprise = min(max(error / math.sqrt(variance), -RUN_MOST), RUN_MOST)
                high_run = max(high_run + surprise - RUN_LEAST, 0.0)
                low_run = max(low_run - surprise - RUN_LEAST, 0.0)
                shifted = abs(streak) >= jump_after or max(high_run, low_run) > RUN_LIMIT
                if shifted and level_step > 0:
                    jump = math.log((count + 1) / (mean + 1)) ** 2
                    ll, doubt, high_run, low_run = ll + jump, doubt + jump, 0.0, 0.0
                elif excess != 0:
                    if 2 * abs(streak) >= jump_after and level_step > 0:
                        jump = min(math.log((count + 1) / (mean + 1)) ** 2, 1.0)
                        suspected = jump * abs(streak) / jump_after / 2
                    count = max((root + error - excess) ** 2 - 0.375, 0.0)
                worth = doubt / (1 + noise * mean)
                shift = math.log((1 + worth * count) / (1 + worth * mean)) / doubt
                learned = worth * mean / (1 + worth * mean) / doubt
                with_level, with_trend, with_swing = ll + ls, lt + ts, ls + ss
                level += with_level * shift
                trend += with_trend * shift
                swing += with_swing * shift
                ll -= learned * with_level**2
                tt -= learned * with_trend**2
                ss -= learned * with_swing**2
                lt -= learned * with_level * with_trend
                ls -= learned * with_level * with_swing
                ts -= learned * with_trend * with_swing
            if record:
                state, covariance = states[row, period], covariances[row, period]
                state[0], state[1], state[2] = level, trend, swing
                covariance[0, 0], covariance[1, 1], covariance[2, 2] = ll + suspected, tt, ss
                covariance[0, 1] = covariance[1, 0] = lt
                covariance[0, 2] = covariance[2, 0] = ls
                covariance[1, 2] = covariance[2, 1] = ts
    return evidence, states, covariances
