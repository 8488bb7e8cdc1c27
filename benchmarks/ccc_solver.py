"""CCC's solver against CVXPY with Clarabel on simulated problems: accuracy and speed, one core."""

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.ccc_problems import cvxpy_optimum, objective, simulate, timed
from crimecast.models import ccc

SHAPE = (16, 5, 8, 4)
STRENGTHS = (0.001, 0.01, 0.1, 0.3, 1, 10)  # multiply the paper's α, β and spatial term
REPEATS = 5


def main() -> None:
    print(f"N×T×M×K = {'×'.join(map(str, SHAPE))}; a new seed in each row; default stopping.\n")
    print("| Penalties | Above CVXPY's optimum | Iterations | Ours | Clarabel | Times as fast |")
    print("|---|---|---|---|---|---|")
    for seed, strength in enumerate(STRENGTHS):
        problem = simulate(*SHAPE, seed)
        settings = ccc.Settings(cross_type=2 * strength, temporal=1.25 * strength, spatial=strength)
        fit = ccc.fit(*problem, settings)  # also loads the compiled kernels
        ours = np.median([timed(ccc.fit, *problem, settings)[1] for _ in range(REPEATS)])
        optimum, theirs = cvxpy_optimum(problem, settings)
        excess = objective(problem, settings, fit.shared, fit.specific) / optimum - 1
        print(
            f"| × {strength:g} | {excess:.4%} | {fit.iterations} | {1000 * ours:.1f} ms "
            f"| {theirs:.2f} s | {theirs / ours:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
