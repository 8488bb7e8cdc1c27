"""How the published model has fared beside the baselines."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import pandas as pd

from crimecast.evaluation.scores import verdict
from crimecast.models.catalogue import BASELINES
from crimecast.periods import Calendar
from crimecast.report.briefing.tables import last_day, read
from crimecast.report.page.formats import percent, plural, records
from crimecast.sources.database import Connection

_KINDS = {
    "backtest": "Backtest",
    "issued": "Forecasts issued beforehand",
    "backfill": "Forecasts made after the fact",
}
_TABLES = ("scores", "scores_by_type", "scores_by_region", "calibration", "score_timeline")
_COVERAGE_TOLERANCE = 0.05
_PLAIN_NAME = "the forecast"


@dataclass(frozen=True)
class Test:
    """One kind of forecast, scored at one horizon."""

    kind: str
    name: str
    ahead: str
    model: str
    first_day: date
    last_day: date
    scores: pd.DataFrame  # every model's, the best first
    by_type: pd.DataFrame  # this and the rest are the published model's
    by_region: pd.DataFrame
    calibration: pd.DataFrame
    timeline: pd.DataFrame

    @property
    def own(self) -> pd.Series:
        return self.scores.set_index("model").loc[self.model]

    @property
    def verdict(self) -> str:
        return verdict(self.scores, self.model)

    @property
    def plain_verdict(self) -> str:
        """For readers who do not know the models by name."""
        if self.model in BASELINES:
            return f"The forecast is the simple baseline {self.model}."
        renamed = self.scores.replace({"model": {self.model: _PLAIN_NAME}})
        sentence = verdict(renamed, _PLAIN_NAME)
        return sentence[0].upper() + sentence[1:]

    @property
    def calibration_verdict(self) -> str:
        held = self.own["coverage_80"]
        excess = (held - 0.8) / _COVERAGE_TOLERANCE
        judgement = "too wide" if excess > 1 else "too narrow" if excess < -1 else "about right"
        return f"Its 80% ranges held {percent(held)} of the counts, so they were {judgement}."

    def chart_data(self) -> dict[str, Any]:
        shares = self.calibration[["pit_from", "pit_to", "share"]]
        return {"calibration": records(shares, 4), "timeline": records(self.timeline, 1)}


def read_tests(connection: Connection, run_id: str, calendar: Calendar) -> list[Test]:
    """The backtest comes first, nearest horizon first. Empty if nothing could be scored."""
    model = read(connection, "published_model", run_id=run_id).iat[0, 0]
    tables = [read(connection, name, run_id=run_id) for name in _TABLES]
    scored = tables[0][tables[0]["model"] == model].dropna(subset="deviance")
    return [
        _test(calendar, own, tables)
        for kind in _KINDS
        for own in scored[scored["kind"] == kind].itertuples()
    ]


def _test(calendar: Calendar, own: Any, tables: list[pd.DataFrame]) -> Test:
    scores, by_type, *others = (
        each[(each["kind"] == own.kind) & (each["horizon"] == own.horizon)] for each in tables
    )
    by_region, calibration, timeline = (each[each["model"] == own.model] for each in others)
    ahead = f"{plural(own.horizon, calendar.period)} ahead"
    return Test(
        kind=own.kind,
        name=f"{_KINDS[own.kind]}, {ahead}",
        ahead=ahead,
        model=own.model,
        first_day=own.first_date.date(),
        last_day=last_day(calendar, own.last_date.date()),
        scores=scores.assign(is_baseline=scores["model"].isin(BASELINES)),
        by_type=_beside_best_baseline(by_type, own.model),
        by_region=by_region,
        calibration=calibration,
        timeline=timeline.groupby("date", as_index=False)[["observed", "expected"]].sum(),
    )


def _beside_best_baseline(by_type: pd.DataFrame, model: str) -> pd.DataFrame:
    baselines = by_type[by_type["model"].isin(BASELINES)].sort_values("deviance", kind="stable")
    best = baselines.drop_duplicates("crime_type")[["crime_type", "model", "deviance"]]
    own = by_type[(by_type["model"] == model) & (by_type["cells"] > 0)]
    table = own.merge(best, on="crime_type", suffixes=("", "_baseline"))
    table["gain"] = 1 - table["deviance"] / table["deviance_baseline"].where(lambda loss: loss > 0)
    return table.sort_values("observed", ascending=False)
