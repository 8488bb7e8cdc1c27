"""Sections V-D and V-E: CCC with one part removed, or with one parameter changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from crimecast.evaluation.ccc_study.paired import Claim, Gain, gain, judge, losses
from crimecast.evaluation.measures import average
from crimecast.evaluation.rolling import Choice, Predictions
from crimecast.models import ccc
from crimecast.models.ccc.grid import tied_regions
from crimecast.tensors.panel import Panel

AT_PAPERS = "ccc at the paper's parameters"
SYMBOLS = {"cross_type": "α", "temporal": "β", "distance_decay": "γ"}
# The paper's best values, at its nearer and its further horizon.
PAPERS_BEST = {"cross_type": (2.0, 3.0), "temporal": (1.25, 1.0), "distance_decay": (0.5, 0.5)}
OTHER_VALUES = {
    "cross_type": (0.0, 0.3, 10.0),
    "temporal": (0.0, 0.25, 5.0),
    "distance_decay": (0.0, 1.0, 2.0),
}
INERT = 1e-3  # a term is inert if removing it moves the forecasts by less than this share
# For fits whose regions do not fuse. It moves forecasts by under 1%, and saves most of the time.
_LOOSE_TOLERANCE = 1e-2
_RIDGE = 0.01  # equation 8 has none, and then its minimiser is not unique

Forecasts = Mapping[tuple[Choice, int], Predictions]  # by choice and horizon


@dataclass(frozen=True)
class Variant:
    """One change to a full model, at one horizon."""

    family: str  # the model, or in a sweep the parameter
    change: Any  # the part removed, or the parameter's value
    horizon: int
    choice: Choice
    full: Choice


def at_papers_parameters(panel: Panel, horizons: Sequence[int]) -> list[Choice]:
    """Equation 8 as published. Tuning fuses all regions, and then γ does nothing."""
    base = replace(tied_regions(panel), spatial=1.0, ridge=_RIDGE, tolerance=_LOOSE_TOLERANCE)
    choices = []
    for horizon in horizons:
        best: dict[str, Any] = {name: both[horizon > 1] for name, both in PAPERS_BEST.items()}
        choices.append(Choice("ccc", (horizon,), replace(base, **best)))
    return choices


def ablations(family: str, choices: Sequence[Choice]) -> list[Variant]:
    return [
        Variant(family, part, horizon, replace(full, settings=_without(full.settings, part)), full)
        for full in choices
        for horizon in full.horizons
        for part in ccc.ABLATIONS
    ]


def sweeps(choices: Sequence[Choice], quick: bool) -> list[Variant]:
    """Pooled regions have no distances to decay, so γ is left out for them."""
    variants = []
    for full in choices:
        for name, others in OTHER_VALUES.items():
            if name == "distance_decay" and full.settings.pooled:
                continue
            brief = (others[0], getattr(full.settings, name), others[-1])
            for value in brief if quick else sorted({*others, *PAPERS_BEST[name]}):
                choice = replace(full, settings=replace(full.settings, **{name: value}))
                variants.append(Variant(name, value, full.horizons[0], choice, full))
    return variants


def choices_of(variants: Sequence[Variant]) -> list[Choice]:
    return list(dict.fromkeys(choice for each in variants for choice in (each.full, each.choice)))


class Trials:
    """Variants, and their forecasts of one sample of periods."""

    def __init__(
        self, panel: Panel, variants: Sequence[Variant], forecasts: Forecasts, block: int
    ) -> None:
        self.forecasts, self.block = forecasts, block
        self.variants = [each for each in variants if (each.choice, each.horizon) in forecasts]
        self.losses = {
            key: losses(each.observed(panel), each.mean) for key, each in forecasts.items()
        }

    def ablation_rows(self) -> Iterator[dict[str, Any]]:
        """The gain is in RMSE, of the full model over the one without the part."""
        for each in self.variants:
            full, ablated = (
                self.forecasts[of, each.horizon].mean for of in (each.full, each.choice)
            )
            change = average(abs(ablated - full)) / np.maximum(average(full), 1e-12)
            yield (
                {"model": each.family, "horizon": each.horizon, "without": each.change}
                | {"full_rmse": self.losses[each.full, each.horizon].rmse.mean()}
                | self._measured(each)
                | {"forecast_change": float(change), "inert": bool(change < INERT)}
            )

    def ablation_claims(self) -> Iterator[Claim]:
        for (family, horizon), group in self._groups():
            parts = {each.change: each for each in group}
            for part, each in parts.items():
                gains = {f"full over no {part}": self._over(each.full, each)}
                yield judge("ablation", f"The {part} term helps {family}", horizon, gains)
            order = self._over(parts["spatial"].choice, parts["temporal"])
            text = f"Time matters more than space to {family}"
            yield judge("ablation", text, horizon, {"no spatial over no temporal": order})

    def sensitivity(self, validation: "Trials") -> pd.DataFrame:
        """The gain is of the paper's value over this one. Validation alone decides `selected`."""
        rows = []
        for (name, horizon), group in self._groups():
            earlier = [validation.losses.get((each.choice, horizon)) for each in group]
            errors = [each.rmse.mean() if each else np.nan for each in earlier]
            rows += [
                {"parameter": name, "horizon": horizon, "value": each.change}
                | {"validation_rmse": error, "selected": bool(error == np.fmin.reduce(errors))}
                | self._measured(each)
                for each, error in zip(group, errors, strict=True)
            ]
        return pd.DataFrame(rows)

    def sensitivity_claims(self) -> Iterator[Claim]:
        """The paper's two best values are too close to be told apart, so they are not compared."""
        for (name, horizon), group in self._groups():
            best = f"{SYMBOLS[name]} = {getattr(group[0].full.settings, name):g}"
            gains = {
                f"{best} over {each.change:g}": self._over(each.full, each)
                for each in group
                if each.change in OTHER_VALUES[name]
            }
            yield judge("sensitivity", f"RMSE is least near {best}", horizon, gains)

    def _groups(self) -> Iterator[tuple[tuple[str, int], list[Variant]]]:
        for key, group in groupby(self.variants, lambda each: (each.family, each.horizon)):
            yield key, list(group)

    def _measured(self, variant: Variant) -> dict[str, float]:
        scores = self.losses[variant.choice, variant.horizon].scores()
        return scores | self._over(variant.full, variant)._asdict()

    def _over(self, choice: Choice, other: Variant) -> Gain:
        ours, theirs = (self.losses[each, other.horizon].rmse for each in (choice, other.choice))
        return gain(ours, theirs, self.block)


def _without(settings: Any, part: Any) -> Any:
    if not isinstance(settings, ccc.Settings):
        return replace(settings, **{part: False})
    ablated = settings.without(part)
    return replace(ablated, tolerance=_LOOSE_TOLERANCE) if part == "spatial" else ablated
