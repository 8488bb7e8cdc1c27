"""Predictions and weights as rows for the warehouse, and back."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from crimecast.evaluation.distribution import QUANTILES, quantiles
from crimecast.evaluation.rolling import Choice, Predictions
from crimecast.models import ccc
from crimecast.models.catalogue import REFERENCE
from crimecast.tensors.panel import Panel


def to_rows(panel: Panel, predictions: Predictions) -> pd.DataFrame:
    made = ~np.isnan(predictions.mean)
    target, region, crime_type = np.nonzero(made)
    mean, dispersion = predictions.mean[made], predictions.dispersion[made]
    columns = {
        "origin": panel.dates(predictions.targets - predictions.horizon).astype("M8[s]")[target],
        "date": panel.dates(predictions.targets).astype("M8[s]")[target],
        "horizon": predictions.horizon,
        "region": pd.Categorical.from_codes(region, panel.regions.names),
        "crime_type": pd.Categorical.from_codes(crime_type, panel.crime_types),
        "mean": mean,
        "dispersion": dispersion,
    }
    return pd.DataFrame(columns | dict(zip(QUANTILES, quantiles(mean, dispersion).T, strict=True)))


def from_rows(panel: Panel, rows: pd.DataFrame) -> Iterator[Predictions]:
    """Rebuild stored forecasts, whose regions and types are given as positions on the axes.

    Only those that can be scored beside the reference baseline are returned.
    """
    first = panel.calendar.number(panel.start)
    for horizon, at_horizon in rows.groupby("horizon"):
        targets, target = np.unique(
            panel.calendar.number(at_horizon["date"]) - first, return_inverse=True
        )
        shape = (2, len(targets), len(panel.regions.names), len(panel.crime_types))
        by_model = {}
        for model, own in at_horizon.assign(target=target).groupby("model"):
            values = np.full(shape, np.nan)
            where = (own[axis].to_numpy() for axis in ("target", "region", "crime_type"))
            values[:, *where] = own[["mean", "dispersion"]].to_numpy().T
            by_model[model] = Predictions(
                model, int(horizon), targets, values[0], np.nan_to_num(values[1])
            )
        if REFERENCE in by_model:
            has_reference = ~np.isnan(by_model[REFERENCE].mean)
            for each in by_model.values():
                if (has_reference & ~np.isnan(each.observed(panel))).any():
                    yield each


def weight_table(known: Panel, choice: Choice) -> pd.DataFrame:
    """The weights that a `ccc` forecast from the panel's last period multiplies its features by."""
    [horizon] = choice.horizons
    tables = []
    for weights in ccc.published_weights(known, known.periods - 1, horizon, choice.settings):
        design = weights.design
        region, feature, crime_type = np.indices(weights.forecast_weights.shape).reshape(3, -1)
        columns = {
            "horizon": horizon,
            "region": pd.Categorical.from_codes(region, known.regions.names),
            "crime_type": pd.Categorical.from_codes(crime_type, design.crime_types),
            "feature": pd.Categorical.from_codes(feature, design.feature_names),
            "feature_centre": design.feature_centres[feature],
            "feature_scale": design.feature_scales[feature],
            "count_scale": design.count_scales[crime_type],
            "sigma_inverse": weights.decay[region, crime_type],
            "weight": weights.forecast_weights.ravel(),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)
