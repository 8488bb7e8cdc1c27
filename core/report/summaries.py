"""The few lines that a command prints."""

import numpy as np
import pandas as pd

from crimecast.evaluation.totals import ALL_TYPES
from crimecast.tensors.panel import Panel

_SHOWN_ALERTS = 3
_SHOWN_TYPES = 3


def score_lines(overall: pd.DataFrame) -> list[str]:
    table = overall.sort_values(["horizon", "deviance"])
    columns = table[["model", "horizon", "rmse", "mae", "deviance", "skill"]]
    text = columns.to_string(
        index=False, float_format="{:.4f}".format, formatters={"skill": "{:+.2%}".format}
    )
    return text.splitlines()


def outlook_line(totals: pd.DataFrame, period: str) -> str:
    """The city's total over the shortest span of several periods, or else the next period."""
    city = totals[(totals["level"] == "city") & (totals["crime_type"] == ALL_TYPES)]
    spans = city[city["periods"] > 1]
    # The data may have a type of their own called ALL_TYPES. The true total is no smaller.
    order = {"by": ["periods", "horizon", "mean"], "ascending": [True, True, False]}
    row = (spans if len(spans) else city).sort_values(**order).iloc[0]
    length = f"{row['periods']} {period}s" if row["periods"] > 1 else period
    return (
        f"{row['model']} expects {row['mean']:,.0f} crimes in the {length} from "
        f"{row['date']:%Y-%m-%d} (80% interval {row['q10']:,.0f} to {row['q90']:,.0f})."
    )


def lapse_notes(known: Panel) -> list[str]:
    """Name the types whose counts stop before the panel's last period, which is the origin."""
    covered = np.count_nonzero(~np.isnan(known.counts), axis=0)
    lapsed = [
        f"{name} ({known.dates(int(np.flatnonzero(periods)[-1]))})"
        for name, periods in zip(known.crime_types, covered.T, strict=True)
        if periods.any() and not periods[-1]
    ]
    if not lapsed:
        return []
    more = f" and {len(lapsed) - _SHOWN_TYPES} more" if len(lapsed) > _SHOWN_TYPES else ""
    return [
        "These are forecast from counts that stop before the origin: "
        f"{', '.join(lapsed[:_SHOWN_TYPES])}{more}."
    ]


def alert_lines(alerts: pd.DataFrame) -> list[str]:
    raised = alerts[alerts["alert"]].sort_values("p_value")
    if raised.empty:
        return ["No alerts: no count is improbably high."]
    lines = [
        f"Alert: {row.crime_type} in {row.area}, "
        f"{row.observed:,.0f} against {row.expected:,.1f} expected."
        for row in raised.head(_SHOWN_ALERTS).itertuples()
    ]
    more = len(raised) - len(lines)
    return [*lines, f"{more} more in alerts.csv."] if more else lines
