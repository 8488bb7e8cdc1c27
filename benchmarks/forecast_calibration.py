"""Do ccc-count's intervals hold the share of New York's 2015 counts that they claim?"""

from datetime import date

import numpy as np

from benchmarks.cities import new_york
from benchmarks.forecast_peers import boosted_trees
from crimecast.arrays import Floats, Ints
from crimecast.evaluation.distribution import QUANTILES, Outcomes, outcomes, quantiles
from crimecast.evaluation.joint import Joint, Level, areas_at, observed_counts, with_all_types
from crimecast.evaluation.totals import draw_totals
from crimecast.models import ccc_count
from crimecast.tensors.panel import Panel

FIRST_DAY = date(2015, 1, 1)
DRAWS = 2000


def main() -> None:
    cells = new_york(busiest=100)
    cell_days(cells, cells.index(FIRST_DAY))
    print(
        "\n| Totals | Count | In 80% | In 95% | Sampling error at 80%, 95% |\n|---|---|---|---|---|"
    )
    precincts, grid = new_york(None), new_york()
    first = grid.index(FIRST_DAY)
    weekly_totals("precincts", precincts, first, ("region", "district", "city"))
    weekly_totals("2 km cells", grid, first, ("district", "city"))
    weeks = new_york(None, "week")
    origins = np.arange(weeks.index(FIRST_DAY), weeks.periods - 1)
    forecast = ccc_count.forecast(weeks, origins, np.array([1]))
    observed = weeks.counts[:, origins + 1].swapaxes(0, 1)[:, None]
    _row(
        "Precinct-weeks by type, as weekly periods",
        outcomes(observed, forecast.mean, forecast.dispersion),
    )


def cell_days(panel: Panel, first: int) -> None:
    origins, horizons = np.arange(first - 1, panel.periods - 1), np.array([1])
    forecast = ccc_count.forecast(panel, origins, horizons)
    observed = panel.counts[:, origins + 1].swapaxes(0, 1)[:, None]
    placed = outcomes(observed, forecast.mean, forecast.dispersion)
    deciles = np.digitize(forecast.mean, np.quantile(forecast.mean, np.arange(1, 10) / 10))
    print("| Cell-days, by decile of the rate | Mean rate | In 80% | In 95% |\n|---|---|---|---|")
    for decile in range(10):
        within = deciles == decile
        shares = (f"{placed.coverage(level)[within].mean():.1%}" for level in (0.8, 0.95))
        print(f"| {decile + 1} | {forecast.mean[within].mean():.2f} | {' | '.join(shares)} |")
    ours = _quantile_loss(observed, quantiles(forecast.mean, forecast.dispersion))
    trees = _quantile_loss(observed, quantiles(boosted_trees(panel, origins, horizons)))
    print(f"\nQuantile loss: ccc-count {ours:.5f}, Poisson around LightGBM {trees:.5f}.")


def weekly_totals(name: str, panel: Panel, first: int, levels: tuple[Level, ...]) -> None:
    """Monday to Sunday, from daily forecasts made on the Sunday before."""
    days = np.arange(first - 1, panel.periods - 7)
    sundays = days[np.is_busday(panel.dates(days), weekmask="Sun")]
    forecast = ccc_count.forecast(panel, sundays, np.arange(1, 8))
    random, week = np.random.default_rng(0), slice(7)
    for areas in filter(None, (areas_at(panel, level) for level in levels)):
        ranks = []
        for origin in sundays.tolist():
            joint = Joint(forecast, origin)
            mean, variance = areas.sum(joint.mean), joint.local_variance(areas, week)
            shocks = joint.draw_city_shocks(DRAWS, random)
            draws = draw_totals(mean, variance, shocks, random)
            seen = with_all_types(areas.sum(observed_counts(panel, origin, forecast).sum(axis=0)))
            ranks.append([(draws < seen[..., None]).mean(2), (draws <= seen[..., None]).mean(2)])
        below, at_most = np.swapaxes(ranks, 0, 1)
        for label, types in (("by type", slice(-1)), ("all types", slice(-1, None))):
            placed = Outcomes(below[..., types], at_most[..., types], np.empty(0))
            _row(f"Weeks by {areas.level} from daily {name}, {label}", placed)


def _row(label: str, placed: Outcomes) -> None:
    count = placed.below.size
    shares = " | ".join(f"{placed.coverage(level).mean():.1%}" for level in (0.8, 0.95))
    errors = ", ".join(f"±{196 * np.sqrt(p * (1 - p) / count):.1f}" for p in (0.8, 0.95))
    print(f"| {label} | {count:,} | {shares} | {errors} |")


def _quantile_loss(observed: Floats, bounds: Ints) -> float:
    errors, levels = observed[..., None] - bounds, np.array(list(QUANTILES.values()))
    return float(np.maximum(levels * errors, (levels - 1) * errors).mean())


if __name__ == "__main__":
    main()
