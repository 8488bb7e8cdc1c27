"""CCC's solver against Algorithm 1 at the paper's size, on simulated data and one core.

Algorithm 1 is tuned first, in trials that are not charged to it. The whole run takes up to about
one and a half times `--seconds`.
"""

import argparse
import resource
import sys
from dataclasses import replace

from threadpoolctl import threadpool_limits

from benchmarks.algorithm_one import AlgorithmOne, Tuning
from benchmarks.ccc_problems import Problem, objective, simulate, timed
from crimecast.models import ccc

SHAPE = (100, 7, 60, 7)
TUNINGS = [Tuning(rho, floor=floor) for rho in (2, 8, 32) for floor in (0.003, 0.02)]
TRIAL_SHARE = 1 / 12


def main(seconds: float, spatial: float) -> None:
    problem, settings = simulate(*SHAPE), ccc.Settings(spatial=spatial)
    ccc.fit(*simulate(4, 3, 2, 2), ccc.Settings(spatial=0.1))  # loads the compiled kernels
    fit, stopped = timed(ccc.fit, *problem, settings)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_mb = peak / (2**20 if sys.platform == "darwin" else 2**10)
    tight = ccc.fit(*problem, replace(settings, tolerance=1e-5))
    optimum = tight.objective - tight.gap
    target = 1.001 * optimum
    first, reached = _first_within(problem, settings, target, fit.iterations)
    yardstick = _tuned(problem, settings, seconds * TRIAL_SHARE, target)
    yardstick.run(seconds, target)

    at_least = "" if yardstick.best <= target else "at least "
    print(f"N×T×M×K = {'×'.join(map(str, SHAPE))}, spatial = {spatial:g}.")
    print(f"Peak memory of the whole process after our fit: {peak_mb:.0f} MB.\n")
    print("| Solver | Iterations | CPU seconds | Above the dual bound | Times as fast |")
    print("|---|---|---|---|---|")
    for name, ours, spent in (("on reaching 0.1%", first, reached), ("on stopping", fit, stopped)):
        excess = objective(problem, settings, ours.shared, ours.specific) / optimum - 1
        print(
            f"| Ours, {name} | {ours.iterations} | {spent:.2f} | {excess:.3%} "
            f"| {at_least}{yardstick.seconds / spent:.0f} |"
        )
    print(
        f"| Algorithm 1, ρ = {yardstick.tuning.rho:g} | {yardstick.iterations} "
        f"| {yardstick.seconds:.0f} | {yardstick.best / optimum - 1:.3%} | 1 |"
    )


def _first_within(
    problem: Problem, settings: ccc.Settings, target: float, most: int
) -> tuple[ccc.Fit, float]:
    """The shortest fit, in tens of iterations, that meets the target; and its time."""
    shortest = timed(ccc.fit, *problem, settings)
    for cap in range(10 * ((most - 1) // 10), 0, -10):
        attempt = timed(ccc.fit, *problem, replace(settings, max_iterations=cap))
        if attempt[0].objective > target:
            break
        shortest = attempt
    return shortest


def _tuned(problem: Problem, settings: ccc.Settings, seconds: float, target: float) -> AlgorithmOne:
    """The run that is furthest ahead after an equal trial."""

    def trial(tuning: Tuning) -> AlgorithmOne:
        run = AlgorithmOne(problem, settings, tuning)
        run.run(seconds, target)
        return run

    return min(map(trial, TUNINGS), key=lambda run: (max(run.best, target), run.seconds))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=900, help="Algorithm 1's time limit")
    parser.add_argument("--spatial", type=float, default=1.0, help="1 is the paper's")
    with threadpool_limits(1):
        main(**vars(parser.parse_args()))
