"""Section V-C: every model on the same periods, and what the paper says of their order."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, product

import pandas as pd

from crimecast.evaluation.ccc_study.paired import Claim, Gain, Losses, gain, judge, losses
from crimecast.evaluation.rolling import Choice, Predictions
from crimecast.models.catalogue import BASELINES, PAPER_BASELINES, REFERENCE
from crimecast.tensors.panel import Panel

MODELS = ("ccc", "ccc-count", *PAPER_BASELINES, *BASELINES)

# Each claim, the models that it says are better, and those that it says they beat.
_ORDER = (
    ("DeepST and ST-ResNet beat ARIMA, VAR and RNN", PAPER_BASELINES[3:5], PAPER_BASELINES[:3]),
    ("stMTL and TCP beat the other five baselines", PAPER_BASELINES[5:], PAPER_BASELINES[:5]),
    ("TCP beats stMTL", ["tcp"], ["stmtl"]),
    ("CCC beats TCP", ["ccc"], ["tcp"]),
    ("CCC beats all seven baselines", ["ccc"], PAPER_BASELINES),
    ("CCC beats the simple means (not in the paper)", ["ccc"], BASELINES),
    ("ccc-count beats every other model (not in the paper)", ["ccc-count"], ["ccc", *MODELS[2:]]),
)


class Comparison:
    def __init__(
        self, panel: Panel, forecasts: Sequence[tuple[Choice, list[Predictions]]], block: int
    ) -> None:
        self.block = block
        self.choices: dict[tuple[str, int], Choice] = {}
        self.losses: dict[tuple[str, int], Losses] = {}
        for choice, predictions in forecasts:
            for each in predictions:
                self.choices[each.model, each.horizon] = choice
                self.losses[each.model, each.horizon] = losses(each.observed(panel), each.mean)
        self.horizons = sorted({horizon for _, horizon in self.losses})

    def scores(self) -> pd.DataFrame:
        """The gain is in RMSE, over the reference baseline."""
        return pd.DataFrame(
            {"model": name, "horizon": horizon}
            | each.scores()
            | self._gain(name, REFERENCE, horizon)._asdict()
            | {"parameters": self.choices[name, horizon].describe()}
            for (name, horizon), each in self.losses.items()
        ).sort_values(["horizon", "rmse"], ignore_index=True)

    def differences(self) -> pd.DataFrame:
        names = dict.fromkeys(name for name, _ in self.losses)
        rows = product(self.horizons, ("rmse", "deviance"), combinations(names, 2))
        return pd.DataFrame(
            {"model": name, "against": other, "horizon": horizon, "measure": measure}
            | self._gain(name, other, horizon, measure)._asdict()
            for horizon, measure, (name, other) in rows
        )

    def claims(self) -> Iterator[Claim]:
        claim = partial(judge, "comparison")
        for (text, better, worse), horizon in product(_ORDER, self.horizons):
            pairs = product(better, worse)
            yield claim(
                text, horizon, {" over ".join(two): self._gain(*two, horizon) for two in pairs}
            )
        if len(self.horizons) > 1:
            sooner = {name: self._sooner(name) for name in ("ccc", *PAPER_BASELINES)}
            yield claim("Every method does better at the nearest horizon", None, sooner)
            steadier = {f"ccc over {name}": self._steadier(name) for name in PAPER_BASELINES}
            yield claim("CCC loses less than the baselines at the furthest horizon", None, steadier)

    def _gain(self, name: str, other: str, horizon: int, measure: str = "rmse") -> Gain:
        if not {(name, horizon), (other, horizon)} <= self.losses.keys():
            return Gain()
        ours, theirs = (getattr(self.losses[each, horizon], measure) for each in (name, other))
        return gain(ours, theirs, self.block)

    def _ends(self, name: str) -> list[Losses]:
        keys = ((name, self.horizons[0]), (name, self.horizons[-1]))
        return [self.losses[key] for key in keys if key in self.losses]

    def _sooner(self, name: str) -> Gain:
        ends = self._ends(name)
        return gain(ends[0].rmse, ends[1].rmse, self.block) if ends else Gain()

    def _steadier(self, name: str) -> Gain:
        """Sets the baseline beside what it would score had it lost only as much as CCC."""
        ours, theirs = self._ends("ccc"), self._ends(name)
        if not (ours and theirs):
            return Gain()
        return gain(theirs[0].rmse + ours[1].rmse - ours[0].rmse, theirs[1].rmse, self.block)
