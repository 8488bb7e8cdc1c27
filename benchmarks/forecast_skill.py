"""ccc-count beside LightGBM, exponential smoothing and ARIMA, on New York in 2015.

Takes about five minutes, nearly all of it the peers'.
"""

import time
from collections.abc import Callable
from dataclasses import fields
from datetime import date
from functools import partial

import numpy as np

from benchmarks.cities import new_york, only_regions
from benchmarks.forecast_peers import arima, boosted_trees, smoothing
from crimecast.arrays import Floats, Ints
from crimecast.evaluation.measures import deviances, gain_interval, rmse
from crimecast.models import baselines, ccc_count
from crimecast.tensors.panel import Panel

Method = Callable[[Panel, Ints, Ints], Floats]

FIRST_DAY = date(2015, 1, 1)
BLOCK = {"day": 14, "week": 4}
SAMPLED_REGIONS = 6  # for the peers that fit each series alone


def ours(panel: Panel, origins: Ints, horizons: Ints, **switches: bool) -> Floats:
    return ccc_count.forecast(panel, origins, horizons, ccc_count.Settings(**switches)).mean


def year_mean(panel: Panel, origins: Ints, horizons: Ints) -> Floats:
    return baselines.year_mean(panel, origins, horizons).mean


class Contest:
    """Every method forecasts the same periods of one panel, at the same horizons."""

    def __init__(self, panel: Panel, horizons: tuple[int, ...], every: int = 1) -> None:
        self.panel, self.horizons = panel, np.array(horizons)
        self.targets = np.arange(panel.index(FIRST_DAY), panel.periods, every)
        self.origins = np.unique(self.targets - self.horizons[:, None])
        self.block = BLOCK[panel.calendar.period] // every
        self.observed = panel.counts[:, self.targets].swapaxes(0, 1)
        self.reference, _ = self.run(year_mean)

    def run(self, method: Method, regions: Ints | None = None) -> tuple[Floats, float]:
        """(horizon, target, region, crime_type) means, and the processor seconds they took."""
        panel = self.panel if regions is None else only_regions(self.panel, regions)
        started = time.process_time()
        mean = method(panel, self.origins, self.horizons)
        seconds = time.process_time() - started
        slots = np.searchsorted(self.origins, self.targets - self.horizons[:, None])
        return mean[slots, np.arange(len(slots))[:, None]], seconds

    def losses(self, mean: Floats, regions: Ints | slice = slice(None)) -> Floats:
        """(horizon, target)"""
        return deviances(self.observed[:, regions], mean).mean(axis=(2, 3))

    def skill(self, mean: Floats, regions: Ints | slice = slice(None)) -> Floats:
        reference = self.losses(self.reference[:, :, regions], regions)
        return 1 - self.losses(mean, regions).sum(axis=1) / reference.sum(axis=1)

    def gain(self, mean: Floats, other: Floats) -> str:
        """The share of `other`'s deviance that `mean` saves, with a paired 95% interval."""
        return " / ".join(
            "{:.2%} ({:.2%} to {:.2%})".format(
                1 - own.sum() / its.sum(), *gain_interval(own, its, self.block)
            )
            for own, its in zip(self.losses(mean), self.losses(other), strict=True)
        )


def main() -> None:
    cells = new_york(busiest=100)
    ours(cells, np.array([30]), np.array([1]))  # compiling is not part of a backtest
    contests = {
        "100 busiest 2 km cells, 1 / 7 days": Contest(cells, (1, 7)),
        "Precincts, 1 / 7 days": Contest(new_york(None), (1, 7)),
        "500 m cells, every sixth day, 1 / 7 days": Contest(new_york(0.5), (1, 7), every=6),
        "100 busiest 2 km cells, 1 / 4 weeks": Contest(
            new_york(period="week", busiest=100), (1, 4)
        ),
    }
    print(
        "| Regions, horizons | ccc-count's skill | LightGBM's | Ratio | Deviance saved on it"
        " | Seconds: ccc-count, LightGBM |\n|---|---|---|---|---|---|"
    )
    means = {name: _against_trees(name, contest) for name, contest in contests.items()}
    print(f"\n| On {SAMPLED_REGIONS} regions | ccc-count | LightGBM | AutoETS | AutoARIMA |")
    print("|---|---|---|---|---|")
    for name, contest in contests.items():
        _against_single_series(name, contest, means[name])
    headline = next(iter(contests))
    _errors_and_floor(contests[headline], *means[headline])


def _against_trees(name: str, contest: Contest) -> tuple[Floats, Floats]:
    (mean, seconds), (trees, tree_seconds) = contest.run(ours), contest.run(boosted_trees)
    skill, tree_skill = contest.skill(mean), contest.skill(trees)
    ratio = " / ".join(f"{each:.2f}" if each > 0 else "–" for each in skill / tree_skill)
    print(
        f"| {name} | {_percent(skill)} | {_percent(tree_skill)} | {ratio} "
        f"| {contest.gain(mean, trees)} | {seconds:.1f}, {tree_seconds:.1f} |"
    )
    return mean, trees


def _against_single_series(name: str, contest: Contest, means: tuple[Floats, Floats]) -> None:
    """Regions evenly spaced in rank. The pooled models are scored on the same ones."""
    ranked = np.argsort(
        contest.panel.counts[:, : contest.targets[0]].sum(axis=(1, 2)), kind="stable"
    )
    regions = ranked[(2 * np.arange(SAMPLED_REGIONS) + 1) * len(ranked) // (2 * SAMPLED_REGIONS)]
    sampled = [mean[:, :, regions] for mean in means]
    sampled += [contest.run(method, regions)[0] for method in (smoothing, arima)]
    print(f"| {name} | {' | '.join(_percent(contest.skill(each, regions)) for each in sampled)} |")


def _errors_and_floor(contest: Contest, mean: Floats, trees: Floats) -> None:
    rows = {"364-day mean": contest.reference, "LightGBM": trees, "ccc-count": mean}
    for switch in fields(ccc_count.Settings):
        rows[f"ccc-count, `{switch.name}` off"] = contest.run(
            partial(ours, **{switch.name: False})
        )[0]
    print("\n| 100 cells | RMSE, 1 day | Deviance, 1 day | Skill, 1 / 7 days |\n|---|---|---|---|")
    for name, each in rows.items():
        errors = f"{rmse(contest.observed, each[0]):.4f} | {contest.losses(each)[0].mean():.4f}"
        print(f"| {name} | {errors} | {_percent(contest.skill(each))} |")
    pure = np.random.default_rng(0).poisson(mean[0]).astype(float)
    errors = f"{rmse(pure, mean[0]):.4f} | {deviances(pure, mean[0]).mean():.4f}"
    print(f"| The floor: simulated Poisson counts whose rates are known exactly | {errors} | |")


def _percent(skills: Floats) -> str:
    return " / ".join(f"{each:.2%}" for each in skills)


if __name__ == "__main__":
    main()
