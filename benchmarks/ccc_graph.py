"""CCC on New York's 2 km cells in 2014: all pairs or neighbours, and warm or cold starts."""

from dataclasses import replace
from datetime import date

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.ccc_problems import timed
from benchmarks.cities import new_york
from crimecast.evaluation.measures import deviances
from crimecast.models import ccc
from crimecast.models.ccc.grid import NEIGHBOURS

DAYS = 10
HORIZON = np.array([1])


def main() -> None:
    panel = new_york()
    origins = panel.index(date(2014, 11, 1)) + np.arange(DAYS)
    observed = panel.counts[:, origins + 1].swapaxes(0, 1)
    firm = ccc.default_grid(panel)[0]
    loose = replace(firm, tolerance=1e-3)
    cases = [
        firm,
        replace(firm, spatial=1e6, neighbours=NEIGHBOURS),
        replace(loose, spatial=0.3),
        replace(loose, spatial=3.0, neighbours=NEIGHBOURS),
        loose.without("spatial"),
    ]
    ccc.forecast(panel, origins[:1], HORIZON, cases[3])  # loads the compiled kernels
    print(f"{len(panel.counts)} cells, one day ahead from {DAYS} origins; CPU seconds a fit.\n")
    print("| Graph | `spatial` | Fused | Deviance | Cold | Warm | Warm differs from cold by |")
    print("|---|---|---|---|---|---|---|")
    for settings in cases:
        chain, warm = timed(ccc.forecast, panel, origins, HORIZON, settings)
        alone = [timed(ccc.published_weights, panel, int(each), 1, settings) for each in origins]
        fits = [weights[0] for weights, _ in alone]
        cold = sum(seconds for _, seconds in alone)
        mean = chain.mean[:, 0]
        difference = np.abs(mean - [each.mean for each in fits]).sum() / mean.sum()
        fused = sum(each.fit.fused for each in fits)
        print(
            f"| {fits[0].fit.graph} | {settings.spatial:g} | {fused} of {DAYS} "
            f"| {deviances(observed, mean).mean():.4f} | {cold / DAYS:.3f} | {warm / DAYS:.3f} "
            f"| {difference:.2%} |",
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
