"""CCC as a forecaster: a fit for each origin and horizon, carried forward by equation 25."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crimecast.arrays import Floats, Ints, Mask, ReadOnlyArrays
from crimecast.errors import ShortHistoryError
from crimecast.models.ccc.graph import Graph, spatial_graph
from crimecast.models.ccc.settings import Settings
from crimecast.models.ccc.solver import Fit, Solver
from crimecast.models.forecast import Forecast
from crimecast.tensors.design import Design, History, type_groups
from crimecast.tensors.panel import Panel

FLOOR = 0.05  # of the long-run rate: a forecast of zero would make one crime infinitely wrong
DECAYS = np.linspace(1, 0, 11)  # the values of 1/σ that equation 26 chooses from
_TIE = 1e-3  # errors this close, relatively, differ by less than the fit's own tolerance


@dataclass(frozen=True)
class Weights(ReadOnlyArrays):
    """The fit behind one forecast of one group of types, in the scaled units of its design."""

    design: Design  # names the types and features, and holds their scales
    fit: Fit
    decay: Floats  # 1/σ (region, crime_type)
    forecast_weights: Floats  # (region, feature, crime_type), by equation 25
    mean: Floats  # (region, crime_type), in crimes


def forecast(panel: Panel, origins: Ints, horizons: Ints, settings: Settings) -> Forecast:
    """Each fit starts from that of the origin before, so pass runs of consecutive origins."""
    origins, horizons = np.asarray(origins), np.asarray(horizons)
    graph = _graph(panel, settings)
    mean = np.zeros((len(origins), len(horizons), len(panel.counts), len(panel.crime_types)))
    tally: Counter[str] = Counter()
    for types in type_groups(panel):
        fits = _fits(panel, types, origins.tolist(), horizons.tolist(), graph, settings)
        for position, weights in zip(np.ndindex(mean.shape[:2]), fits, strict=True):
            mean[position][:, types] = weights.mean
            tally["fits"] += 1
            tally["unconverged"] += not weights.fit.converged
            tally["short"] += len(weights.design.periods) < settings.window
            tally["uncovered"] += bool(_uncovered(weights.design, settings).any())
    return Forecast(origins, horizons, mean, notes=tuple(_notes(panel, graph, settings, tally)))


def published_weights(panel: Panel, origin: int, horizon: int, settings: Settings) -> list[Weights]:
    """One entry for the types fitted together, then one for each police-discovered type."""
    graph = _graph(panel, settings)
    return [
        next(_fits(panel, types, [origin], [horizon], graph, settings))
        for types in type_groups(panel)
    ]


def carry_forward(design: Design, weights: Floats, memory: int) -> tuple[Floats, Floats]:
    """Equations 25 and 26: the next weights, and the 1/σ that each series chose."""
    periods = weights.shape[1]
    lags = np.arange(1, min(memory, periods) + 1)
    shares = DECAYS[:, None] ** (lags - 1)
    shares /= shares.sum(axis=1, keepdims=True)
    features, counts = design.features[:, lags[-1] :, None], design.counts[:, lags[-1] :]
    by_lag = [(features @ weights[:, lags[-1] - lag : periods - lag])[:, :, 0] for lag in lags]
    errors = np.nansum((np.tensordot(shares, by_lag, axes=1) - counts) ** 2, axis=2)
    choice = np.argmax(errors <= errors.min(axis=0) * (1 + _TIE), axis=0)
    return np.einsum("nkl,nlmk->nmk", shares[choice], weights[:, periods - lags]), DECAYS[choice]


def _fits(
    panel: Panel,
    types: list[int],
    origins: list[int],
    horizons: list[int],
    graph: Graph | None,
    settings: Settings,
) -> Iterator[Weights]:
    """For each origin, then each horizon."""
    solvers: dict[int, tuple[tuple[str, ...], Solver]] = {}
    for origin in origins:
        last = _last_counted(panel, types, origin) or origin
        longest = origin - last + horizons[-1]
        _require_history(panel, origin, last, longest, settings)
        history = History(panel, types, last, settings.window, longest)
        for horizon in horizons:
            design = history.design(origin - last + horizon)
            names, solver = solvers.pop(horizon, ((), None))
            if solver is None or names != design.feature_names:
                solver = Solver(graph, settings)
            fit = solver.fit(design.features, design.counts, last)
            if origin != origins[-1]:
                solvers[horizon] = design.feature_names, solver
            weights, decay = carry_forward(design, fit.weights, settings.memory)
            mean = np.einsum("nm,nmk->nk", design.target_features, weights) * design.count_scales
            mean = np.maximum(mean, FLOOR * history.long_run)
            mean = np.where(_uncovered(design, settings), history.long_run, mean)
            yield Weights(design, fit, decay, weights, mean)


def _graph(panel: Panel, settings: Settings) -> Graph | None:
    return None if settings.pooled else spatial_graph(panel.regions.distances_km(), settings)


def _fewest_periods(settings: Settings) -> int:
    """Equation 26 needs one period more than it averages."""
    return min(settings.window, settings.memory + 1)


def _uncovered(design: Design, settings: Settings) -> Mask:
    """Series with so few counts in the window that the penalties would drag them to zero."""
    counted = np.sum(~np.isnan(design.counts), axis=1)
    return counted < max(_fewest_periods(settings), len(design.periods) / 2)


def _last_counted(panel: Panel, types: list[int] | slice, origin: int) -> int | None:
    """Where the latest periods are missing, the window ends before them and the horizon grows."""
    earlier = range(min(origin, panel.periods - 1), -1, -1)
    return next((at for at in earlier if not np.isnan(panel.counts[:, at, types]).all()), None)


def _require_history(
    panel: Panel, origin: int, last: int, horizon: int, settings: Settings
) -> None:
    needed = horizon + _fewest_periods(settings)
    if last + 1 < needed or _last_counted(panel, slice(None), origin) is None:
        unit = panel.calendar.period
        raise ShortHistoryError(
            f"CCC needs {needed} {unit}s of counts to forecast {horizon} ahead, and there are too "
            f"few up to {panel.dates(origin)}. Add earlier data, or choose a later date or a "
            "shorter horizon."
        )


def _notes(
    panel: Panel, graph: Graph | None, settings: Settings, tally: Counter[str]
) -> Iterator[str]:
    if tally["unconverged"]:
        yield (
            f"{tally['unconverged']} of {tally['fits']} CCC fits did not converge in "
            f"{settings.max_iterations} iterations. Raise `max_iterations` or `ridge`."
        )
    if settings.spatial > 0 and len(panel.counts) > 1 and panel.regions.centres_km is None:
        instead = "all regions share their weights" if settings.pooled else "each is fitted alone"
        yield f"The regions have no coordinates, so CCC has no spatial term: {instead}."
    if graph and not graph.complete:
        yield f"CCC tied each region to its {graph.name}, not to all other regions."
    if tally["short"]:
        yield f"CCC had counts for fewer than the {settings.window} periods of its window."
    if tally["uncovered"]:
        yield "Where a series is mostly missing from CCC's window, it is given its long-run mean."
