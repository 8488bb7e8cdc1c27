"""Every forecaster by name. A new one needs a line in `_MODELS` and nothing else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

from crimecast.config.schema import Config
from crimecast.config.section import suggestion
from crimecast.errors import CrimecastError
from crimecast.models import baselines, ccc, ccc_count
from crimecast.models.ccc import special_cases
from crimecast.models.forecast import Forecaster
from crimecast.models.paper_baselines import arima, neural, var
from crimecast.tensors.panel import Panel

BASELINES = ("recent-mean", "year-mean", "last-year")
REFERENCE = "year-mean"  # the baseline that skill is measured against
PAPER_BASELINES = ("arima", "var", "rnn", "deepst", "st-resnet", "stmtl", "tcp")


@dataclass(frozen=True)
class Model:
    forecast: Forecaster
    # The parameter sets to choose among, given what was known before any scored period.
    candidates: Callable[[Panel, Config], Sequence[Any]] = lambda panel, config: [None]
    each_horizon_alone: bool = False  # fitted, and so tuned, for one horizon at a time
    months_per_task: int = 12  # of daily origins; coarser periods take as many origins
    is_neural: bool = False  # needs the `neural` extra


def model(name: str) -> Model:
    if name not in _MODELS:
        raise CrimecastError(f"There is no model '{name}'. {suggestion(name, list(_MODELS))}")
    if _MODELS[name].is_neural:
        neural.require_extra(name)
    return _MODELS[name]


def with_baselines(names: Sequence[str]) -> list[str]:
    """The named models, checked and in order, and then the baselines not among them."""
    wanted = [name.strip().lower() for name in names]
    for name in wanted:
        model(name)
    return list(dict.fromkeys([*wanted, *BASELINES]))


def _ccc_candidates(panel: Panel, config: Config) -> list[ccc.Settings]:
    chosen = config.ccc.model_dump(exclude_defaults=True)
    grid = {name: values for name, values in chosen.items() if isinstance(values, tuple)}
    fixed = {name: value for name, value in chosen.items() if name not in grid}
    defaults = [replace(each, **fixed) for each in ccc.default_grid(panel)]
    if not grid:
        return defaults
    combinations = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    return [replace(defaults[0], **values) for values in combinations]


def _special_case(forecast: Forecaster, grid: Callable[[Panel], Sequence[Any]]) -> Model:
    return Model(
        forecast, lambda panel, config: grid(panel), each_horizon_alone=True, months_per_task=1
    )


def _network(name: str, grid: Callable[[Panel], Sequence[Any]]) -> Model:
    forecast = partial(neural.forecast, name)
    return Model(
        forecast, lambda panel, config: grid(panel), each_horizon_alone=True, is_neural=True
    )


_MODELS = {
    "ccc-count": Model(
        ccc_count.forecast, lambda panel, config: [ccc_count.Settings()], months_per_task=3
    ),
    "ccc": Model(ccc.forecast, _ccc_candidates, each_horizon_alone=True, months_per_task=1),
    "recent-mean": Model(baselines.recent_mean),
    "year-mean": Model(baselines.year_mean),
    "last-year": Model(baselines.last_year),
    "arima": Model(arima.forecast, lambda panel, config: arima.CANDIDATES),
    "var": Model(var.forecast, lambda panel, config: var.CANDIDATES),
    "rnn": _network("rnn", lambda panel: neural.CANDIDATES),
    "deepst": _network("deepst", neural.map_candidates),
    "st-resnet": _network("st-resnet", neural.map_candidates),
    "stmtl": _special_case(special_cases.stmtl, special_cases.stmtl_grid),
    "tcp": _special_case(special_cases.tcp, special_cases.tcp_grid),
}
