"""Turn a table with a column for each feature into observations."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from crimecast.sources.features.observations import GRAINS, Grain, Observations, Window

KEYS = ("date", "area")


def levels(
    table: pd.DataFrame,
    features: Sequence[str],
    *,
    rows_read: int,
    regional: bool = False,
    grain: Grain | None = "day",
) -> Observations:
    """`table` has the KEYS that apply, and numbers in columns 0, 1... for the features.

    A column `source_rows` says how many rows of the source each stands for, if not one.
    """
    values = table[list(range(len(features)))].to_numpy(float)
    row, column = np.nonzero(np.isfinite(values))
    is_first_of_row = np.diff(row, prepend=-1) > 0
    source_rows = table["source_rows"].to_numpy()[row] if "source_rows" in table else 1
    rows = pd.DataFrame(
        {key: table[key].array[row] for key in KEYS if key in table}
        | {
            "feature": pd.Categorical.from_codes(column, list(features)),
            "value": values[row, column],
            "source_rows": is_first_of_row * source_rows,
        }
    )
    coverage = _runs(rows["date"], grain) if grain else []
    return Observations(tuple(features), rows, rows_read, "level", regional, grain, coverage)


def _runs(dates: pd.Series, grain: Grain) -> list[Window]:
    starts = pd.DatetimeIndex(dates.unique()).sort_values()
    ends = starts + GRAINS[grain]
    return list(zip(starts.difference(ends).date, ends.difference(starts).date, strict=True))
