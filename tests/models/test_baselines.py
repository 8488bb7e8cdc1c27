from datetime import date

import numpy as np
import pandas as pd
import pytest

from crimecast.models import baselines
from crimecast.periods import Calendar
from crimecast.tensors.panel import Panel, Regions


def one_series(counts, period="day"):
    counts = np.asarray(counts, float)[None, :, None]
    return Panel(Calendar(period), date(2020, 1, 1), Regions(("here",)), ("theft",), counts)


@pytest.mark.parametrize(
    ("forecaster", "window"), [(baselines.recent_mean, 7), (baselines.year_mean, 364)]
)
def test_means_match_pandas_and_skip_missing_days(forecaster, window):
    counts = np.random.default_rng(0).poisson(3, 500).astype(float)
    counts[100:103] = np.nan
    forecast = forecaster(one_series(counts), np.arange(500), np.array([1, 7]))
    expected = pd.Series(counts).rolling(window, min_periods=1).mean()
    assert forecast.mean[:, 1, 0, 0] == pytest.approx(expected.to_numpy())


def test_last_year_never_reads_past_the_origin():
    panel = one_series(np.arange(40), "month")
    forecast = baselines.last_year(panel, np.array([2, 30]), np.array([1, 12, 13]))
    assert forecast.mean[..., 0, 0].tolist() == [[1, 2, 1], [19, 30, 19]]
