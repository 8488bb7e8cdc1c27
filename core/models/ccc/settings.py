"""What a user chooses about CCC. The defaults give the paper's equation 8, on all pairs."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Literal, get_args

from crimecast.errors import CrimecastError

Component = Literal["cross_type", "temporal", "spatial", "shared"]
ABLATIONS: tuple[Component, ...] = get_args(Component)


class InputError(CrimecastError, ValueError):
    """Arrays or settings that CCC cannot fit."""


@dataclass(frozen=True)
class Settings:
    cross_type: float = 2.0  # α
    temporal: float = 1.25  # β
    distance_decay: float = 0.5  # γ
    spatial: float = 1.0  # multiplies the whole spatial term
    ridge: float = 0.0  # θ
    shared: bool = True  # False holds P at zero
    neighbours: int | None = None  # tie each region to this many nearest, not to all
    pooled: bool = False  # one weight vector for all regions: `spatial` without limit
    window: int = 7  # periods that a forecast is fitted on
    memory: int = 2  # periods whose weights a forecast averages
    tolerance: float = 1e-3  # on the duality gap, as a share of the optimum
    max_iterations: int = 20_000

    def __post_init__(self) -> None:
        for name in ("cross_type", "temporal", "distance_decay", "spatial", "ridge"):
            value = getattr(self, name)
            self._require(
                name, isinstance(value, Real) and 0 <= float(value) < math.inf, "0 or more"
            )
        counted = ["window", "memory", "max_iterations"]
        for name in counted if self.neighbours is None else [*counted, "neighbours"]:
            value = getattr(self, name)
            whole = isinstance(value, Integral) and int(value) >= 1
            self._require(name, whole, "a whole number from 1")
        for name in ("shared", "pooled"):
            self._require(name, getattr(self, name) in (True, False), "true or false")
        in_range = isinstance(self.tolerance, Real) and 0 < self.tolerance < 1
        self._require("tolerance", in_range, "between 0 and 1")
        self._require("memory", self.memory <= self.window, f"at most `window` ({self.window})")

    def without(self, component: Component) -> "Settings":
        """One of the paper's four ablations."""
        if component not in ABLATIONS:
            raise InputError(f"CCC has no {component!r}. Choose from {', '.join(ABLATIONS)}.")
        if component == "shared":
            return replace(self, shared=False)
        if component == "spatial":
            return replace(self, spatial=0.0, pooled=False)
        if component == "temporal":
            return replace(self, temporal=0.0)
        return replace(self, cross_type=0.0)

    def _require(self, name: str, holds: bool, rule: str) -> None:
        if not holds:
            value = getattr(self, name)
            raise InputError(f"The CCC setting `{name}` is {value!r}. It must be {rule}.")
