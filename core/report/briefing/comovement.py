"""How crime types move together."""

import numpy as np
import pandas as pd

from crimecast.arrays import Floats

MOST_TYPES = 12
_FEWEST_STEPS = 8


def correlations(counts: Floats, crime_types: list[str]) -> pd.DataFrame:
    """Correlate the busiest types' departures from their long-run rates, over regions and steps.

    `counts` is (region, type, step). A series' long-run rate is its mean, and a departure is
    divided by the root of that, so that busy places do not drown the rest. Empty if there is too
    little to say.
    """
    counts = counts[:, :MOST_TYPES]
    known = (~np.isnan(counts)).sum(axis=2, keepdims=True)
    rates = np.nansum(counts, axis=2, keepdims=True) / np.maximum(known, 1)
    rates = np.where((rates > 0) & (known >= _FEWEST_STEPS), rates, np.nan)
    departures = ((counts - rates) / np.sqrt(rates)).swapaxes(1, 2).reshape(-1, counts.shape[1])
    table = pd.DataFrame(departures, columns=crime_types[:MOST_TYPES]).dropna(axis=1, how="all")
    return table.corr(min_periods=_FEWEST_STEPS) if table.shape[1] > 1 else pd.DataFrame()
