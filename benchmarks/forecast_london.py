"""Monthly violence in London's 32 boroughs, 1 to 12 months ahead, beside the peers."""

from dataclasses import replace
from datetime import date

import numpy as np

from benchmarks.cities import VIOLENCE, london
from benchmarks.forecast_peers import arima, boosted_trees, smoothing
from crimecast.arrays import Floats, Ints
from crimecast.models import baselines, ccc_count
from crimecast.tensors.panel import Panel

HORIZONS = np.arange(1, 13)


def main() -> None:
    violence, everything = london((VIOLENCE,)), london()
    first, last = violence.index(date(2015, 12, 1)), violence.index(date(2017, 12, 1))
    origins = np.arange(first, last + 1, 3)
    observed = violence.counts[:, origins[:, None] + HORIZONS].transpose(1, 2, 0, 3)
    among_all = ccc_count.forecast(everything, origins, HORIZONS).mean
    means = {
        "ccc-count, violence alone": ccc_count.forecast(violence, origins, HORIZONS).mean,
        "ccc-count, with all nine types": among_all[..., [everything.crime_types.index(VIOLENCE)]],
        "Same month last year": baselines.last_year(violence, origins, HORIZONS).mean,
        "AutoETS by borough": smoothing(violence, origins, HORIZONS),
        "AutoETS of the city, split by recent shares": _top_down(violence, origins),
        "AutoARIMA by borough": arima(violence, origins, HORIZONS),
        "LightGBM": boosted_trees(violence, origins, HORIZONS),
    }
    print("| Forecaster | MAE | 1–3 months | 4–6 | 7–9 | 10–12 |\n|---|---|---|---|---|---|")
    for name, mean in means.items():
        errors = np.abs(observed - mean).mean(axis=(0, 2, 3)).reshape(4, 3).mean(axis=1)
        print(f"| {name} | {errors.mean():.1f} | {' | '.join(f'{each:.1f}' for each in errors)} |")
    floor = np.sqrt(2 * observed / np.pi).mean()
    print(f"| Poisson noise alone (the floor) | {floor:.1f} | | | | |")


def _top_down(panel: Panel, origins: Ints) -> Floats:
    city = replace(panel, counts=panel.counts.sum(axis=0, keepdims=True))
    recent = baselines.year_mean(panel, origins, HORIZONS).mean
    return smoothing(city, origins, HORIZONS) * recent / recent.sum(axis=2, keepdims=True)


if __name__ == "__main__":
    main()
