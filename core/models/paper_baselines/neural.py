"""`rnn`, `deepst` and `st-resnet` as forecasters: what each network is shown, for one horizon."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec

import numpy as np

from crimecast.arrays import Floats, Ints
from crimecast.errors import CrimecastError
from crimecast.models.forecast import Forecast
from crimecast.models.paper_baselines.raster import rasterise, require_mappable
from crimecast.models.paper_baselines.refits import FEWEST_EXAMPLES, Stretch, refitted, standardise
from crimecast.tensors.design import calendar_terms
from crimecast.tensors.panel import Panel

SEQUENCE = {"day": 28, "week": 26, "month": 24}  # the periods that the recurrent network reads
CYCLES = {"day": (7, 28), "week": (4, 52), "month": (3, 12)}  # of the period and trend branches
FRAMES = 3  # images in each branch
_SERIES_BATCH, _IMAGE_BATCH = 256, 8


@dataclass(frozen=True)
class Settings:
    learning_rate: float = 0.01
    steps: int = 300  # at most
    seed: int = 0


CANDIDATES = (Settings(0.01), Settings(0.003), Settings(0.001))


def require_extra(name: str) -> None:
    if not all(map(find_spec, ("jax", "equinox", "optax"))):
        raise CrimecastError(
            f'{name} needs the `neural` extra. From the checkout, run: pip install ".[neural]"'
        )


def map_candidates(panel: Panel) -> tuple[Settings, ...]:
    """Regions that make no image are refused here, before anything is fitted."""
    require_mappable(panel.regions)
    return CANDIDATES


def forecast(
    name: str, panel: Panel, origins: Ints, horizons: Ints, settings: Settings
) -> Forecast:
    one_horizon = _from_series if name == "rnn" else _from_images

    def predict(stretch: Stretch) -> Floats:
        each = (one_horizon(name, panel, stretch, int(horizon), settings) for horizon in horizons)
        return np.stack(list(each), axis=1)

    return refitted(name, panel, origins, horizons, FEWEST_EXAMPLES + int(horizons[-1]), predict)


def _from_series(
    name: str, panel: Panel, stretch: Stretch, horizon: int, settings: Settings
) -> Floats:
    """An example is one series at one origin."""
    values = stretch.values.reshape(len(stretch.values), -1).astype(np.float32)
    length, series = SEQUENCE[panel.calendar.period], values.shape[1]
    padded = np.pad(np.nan_to_num(values), ((length - 1, 0), (0, 0)))
    histories = np.lib.stride_tricks.sliding_window_view(padded, length, axis=0)

    def inputs(numbers: Ints) -> tuple[Floats, ...]:
        return (histories[np.divmod(numbers, series)],)

    targets = values[horizon : stretch.learned].ravel()
    wanted = (stretch.origins[:, None] * series + np.arange(series)).ravel()
    outputs = _learn_and_predict(name, inputs, targets, wanted, _SERIES_BATCH, settings)
    return outputs.reshape(len(stretch.origins), *stretch.values.shape[1:])


def _from_images(
    name: str, panel: Panel, stretch: Stretch, horizon: int, settings: Settings
) -> Floats:
    """An example is the whole city at one origin, with a channel for each crime type."""
    raster = rasterise(panel.regions)
    images = raster.paint(stretch.values)
    cycles = np.array([1, *CYCLES[panel.calendar.period]])[:, None]
    # Before the origin, and a whole number of cycles before the target.
    lags = (-(-horizon // cycles) + np.arange(FRAMES)) * cycles - horizon
    padded = np.pad(np.nan_to_num(images), ((lags.max(), 0), (0, 0), (0, 0), (0, 0)))
    external = _external(panel, stretch, horizon)

    def inputs(origins: Ints) -> tuple[Floats, ...]:
        return padded[origins[:, None, None] + lags.max() - lags], external[origins]

    targets = images[horizon : stretch.learned]
    learn = partial(_learn_and_predict, name, inputs, targets)
    return raster.read(learn(stretch.origins, _IMAGE_BATCH, settings))


def _external(panel: Panel, stretch: Stretch, horizon: int) -> Floats:
    """(origin, column): the target's calendar, and the weather as known at the origin."""
    columns = list(calendar_terms(panel, stretch.periods + horizon).values())
    for feature in panel.features:
        if feature.group == "weather" and feature.values.shape[1] > 1:
            city = np.ma.masked_invalid(feature.values[:, stretch.periods]).mean(axis=0)
            columns.append(standardise(city.filled(np.nan)[:, None], stretch.learned)[0][:, 0])
    return np.nan_to_num(np.column_stack(columns)).astype(np.float32)


def _learn_and_predict(
    name: str,
    inputs: Callable[[Ints], tuple[Floats, ...]],
    targets: Floats,
    wanted: Ints,
    batch: int,
    settings: Settings,
) -> Floats:
    from crimecast.models.paper_baselines import networks

    usable = np.flatnonzero(~np.isnan(targets).all(axis=tuple(range(1, targets.ndim))))
    if len(usable) < FEWEST_EXAMPLES:
        return np.full((len(wanted), *targets.shape[1:]), np.nan)
    network = networks.train(
        name,
        lambda numbers: (inputs(numbers), targets[numbers]),
        usable,
        batch=batch,
        steps=settings.steps,
        learning_rate=settings.learning_rate,
        seed=settings.seed,
    )
    return networks.predict(network, inputs, wanted, batch)
