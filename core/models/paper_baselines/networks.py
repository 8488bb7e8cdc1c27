"""The three networks, and how they learn. Only this module imports the `neural` extra."""

from collections.abc import Callable
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from crimecast.arrays import Floats, Ints

FILTERS = 8
HIDDEN_UNITS = 16
RESIDUAL_UNITS = 2
HELD_OUT_SHARE = 0.15  # the latest examples, which only decide when to stop
_CHECK_EVERY = 25
_PATIENCE = 4  # checks
_HELD_OUT_BATCHES = 8

Inputs = tuple[Floats, ...]


class Recurrent(eqx.Module):
    """A GRU reads one series. All series share it."""

    cell: eqx.nn.GRUCell
    readout: eqx.nn.Linear

    def __init__(self, history: Array, *, key: Array) -> None:
        keys = jax.random.split(key)
        self.cell = eqx.nn.GRUCell(1, HIDDEN_UNITS, key=keys[0])
        self.readout = _from_zero(eqx.nn.Linear(HIDDEN_UNITS, 1, key=keys[1]))

    def __call__(self, history: Array) -> Array:
        def read(state: Array, count: Array) -> tuple[Array, None]:
            return self.cell(count, state), None

        return self.readout(jax.lax.scan(read, jnp.zeros(HIDDEN_UNITS), history[:, None])[0])[0]


class DeepST(eqx.Module):
    """A convolution for each of closeness, period and trend, summed, and then three more."""

    branches: list[eqx.nn.Conv2d]
    trunk: list[eqx.nn.Conv2d]
    readout: eqx.nn.Conv2d
    external: eqx.nn.Linear

    def __init__(self, frames: Array, external: Array, *, key: Array) -> None:
        branches, length, types = frames.shape[:3]
        keys = iter(jax.random.split(key, branches + 4))
        self.branches = [_conv(length * types, FILTERS, next(keys)) for _ in range(branches)]
        self.trunk = [_conv(FILTERS, FILTERS, next(keys)) for _ in range(2)]
        self.readout = _from_zero(_conv(FILTERS, types, next(keys)))
        self.external = _from_zero(eqx.nn.Linear(len(external), types, key=next(keys)))

    def __call__(self, frames: Array, external: Array) -> Array:
        pairs = zip(self.branches, frames, strict=True)
        hidden = sum(branch(jax.lax.collapse(images, 0, 2)) for branch, images in pairs)
        for layer in self.trunk:
            hidden = layer(jax.nn.relu(hidden))
        return self.readout(jax.nn.relu(hidden)) + self.external(external)[:, None, None]


class _ResidualBranch(eqx.Module):
    entry: eqx.nn.Conv2d
    units: list[tuple[eqx.nn.Conv2d, eqx.nn.Conv2d]]
    readout: eqx.nn.Conv2d

    def __init__(self, channels: int, types: int, key: Array) -> None:
        keys = iter(jax.random.split(key, 2 * RESIDUAL_UNITS + 2))
        self.entry = _conv(channels, FILTERS, next(keys))
        self.units = [
            (_conv(FILTERS, FILTERS, next(keys)), _conv(FILTERS, FILTERS, next(keys)))
            for _ in range(RESIDUAL_UNITS)
        ]
        self.readout = _from_zero(_conv(FILTERS, types, next(keys)))

    def __call__(self, images: Array) -> Array:
        hidden = self.entry(jax.lax.collapse(images, 0, 2))
        for first, second in self.units:
            hidden += second(jax.nn.relu(first(jax.nn.relu(hidden))))
        return self.readout(jax.nn.relu(hidden))


class STResNet(eqx.Module):
    """A residual network for each of closeness, period and trend, weighted pixel by pixel."""

    branches: list[_ResidualBranch]
    fusion: Array  # (branch, crime_type, row, column)
    external: eqx.nn.Linear
    external_map: eqx.nn.Linear

    def __init__(self, frames: Array, external: Array, *, key: Array) -> None:
        branches, length, *image = frames.shape
        *keys, external_key, map_key = jax.random.split(key, branches + 2)
        self.branches = [_ResidualBranch(length * image[0], image[0], each) for each in keys]
        self.fusion = jnp.full((branches, *image), 1 / branches, jnp.float32)
        self.external = eqx.nn.Linear(len(external), FILTERS, key=external_key)
        self.external_map = _from_zero(eqx.nn.Linear(FILTERS, frames[0, 0].size, key=map_key))

    def __call__(self, frames: Array, external: Array) -> Array:
        maps = jnp.stack([branch(each) for branch, each in zip(self.branches, frames, strict=True)])
        outside = self.external_map(jax.nn.relu(self.external(external)))
        return (self.fusion * maps).sum(axis=0) + outside.reshape(maps.shape[1:])


NETWORKS = {"rnn": Recurrent, "deepst": DeepST, "st-resnet": STResNet}


def train(
    name: str,
    examples: Callable[[Ints], tuple[Inputs, Floats]],
    usable: Ints,
    *,
    batch: int,
    steps: int,
    learning_rate: float,
    seed: int,
) -> eqx.Module:
    """Adam on the squared error, keeping the weights that did best on the latest examples.

    `usable` numbers the examples in order of time. Every batch has the same shape, so a network
    is compiled once for all of its fits.
    """
    random = np.random.default_rng(seed)
    fitted, latest = np.split(usable, [int(len(usable) * (1 - HELD_OUT_SHARE))])
    held_out = _batches(random.permutation(latest)[: batch * _HELD_OUT_BATCHES], batch)
    checks = [examples(each) for each in held_out]
    first_inputs = tuple(each[0] for each in checks[0][0])
    network, moments = _start(NETWORKS[name], first_inputs, np.asarray(seed))
    best, least, waited = network, np.inf, 0
    for step in range(1, steps + 1):
        rate = np.float32(learning_rate * (1 - (step - 1) / steps))
        network, moments = _step(network, moments, rate, *examples(random.choice(fitted, batch)))
        if step % _CHECK_EVERY == 0 or step == steps:
            misses = [_apply(network, inputs) - targets for inputs, targets in checks]
            error = float(np.nansum(np.square(misses)))
            best, least, waited = (
                (network, error, 0) if error < least else (best, least, waited + 1)
            )
            if waited == _PATIENCE:
                break
    return best


def predict(
    network: eqx.Module, inputs: Callable[[Ints], Inputs], wanted: Ints, batch: int
) -> Floats:
    outputs = [_apply(network, inputs(each)) for each in _batches(wanted, batch)]
    return np.concatenate(outputs)[: len(wanted)]


def _apply(network: eqx.Module, inputs: Inputs) -> Floats:
    return np.asarray(_forward(network, inputs))


def _batches(numbers: Ints, batch: int) -> Ints:
    """The last is filled up from the start."""
    return np.resize(numbers, (-(-len(numbers) // batch), batch))


@eqx.filter_jit
def _start(architecture: Any, inputs: Inputs, seed: Ints) -> tuple[Any, Any]:
    network = architecture(*inputs, key=jax.random.key(seed, impl="unsafe_rbg"))
    return network, optax.scale_by_adam().init(network)


@jax.jit
def _forward(network: Any, inputs: Inputs) -> Array:
    return jax.vmap(network)(*inputs)


@jax.jit
def _step(network: Any, moments: Any, rate: Any, inputs: Inputs, targets: Any) -> tuple[Any, Any]:
    def loss(network: Any) -> Array:
        errors = _forward(network, inputs) - jnp.nan_to_num(targets)
        return jnp.mean(jnp.where(jnp.isnan(targets), 0, errors) ** 2)

    directions, moments = optax.scale_by_adam().update(jax.grad(loss)(network), moments)
    return jax.tree.map(lambda weight, up: weight - rate * up, network, directions), moments


def _conv(channels: int, filters: int, key: Array) -> eqx.nn.Conv2d:
    return eqx.nn.Conv2d(channels, filters, 3, padding=1, key=key)


def _from_zero(layer: Any) -> Any:
    """A network whose last layers start at zero starts by forecasting each series' mean."""
    return jax.tree.map(jnp.zeros_like, layer)
