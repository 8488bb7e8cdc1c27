"""A planted feature goes from a file to X, and improves both CCC models."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from crimecast.evaluation.measures import rmse
from crimecast.models import ccc, ccc_count
from crimecast.tensors.build import read_panel
from crimecast.warehouse.connection import open_warehouse
from tests.features.town import BOXES, Town, events, write_boxes

DAYS = pd.date_range("2018-01-01", periods=300)
ORIGINS, HORIZONS = np.arange(270, 299), np.array([1])


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    """Crime follows a signal three days later; the signal is published two days late."""
    random = np.random.default_rng(0)
    town = Town(tmp_path_factory.mktemp("planted"))
    write_boxes(town.folder / "districts.geojson", BOXES)
    signal = random.normal(size=len(DAYS))
    rate = 30 * np.exp(0.4 * np.roll(signal, 3))
    crimes = [events(DAYS[0], DAYS[-1], random.poisson(rate), name) for name in BOXES]
    town.write("crimes.csv", pd.concat(crimes))
    town.count_crimes()
    town.write("own.csv", pd.DataFrame({"date": DAYS, "signal": signal}))
    town.load({"kind": "table", "path": "own.csv", "delay_days": 2})
    with open_warehouse(town.project) as connection:
        return read_panel(connection, town.project.config)


def test_it_is_a_column_of_x(panel):
    [weights] = ccc.published_weights(panel, 298, 1, ccc.default_grid(panel)[0])
    design = weights.design
    column = design.features[0, :, design.feature_names.index("signal")]
    assert np.corrcoef(column, design.counts[0, :, 0])[0, 1] > 0.7


@pytest.mark.parametrize("model", [ccc, ccc_count], ids=["ccc", "ccc-count"])
def test_it_improves_the_forecast(panel, model):
    settings = ccc.default_grid(panel)[0] if model is ccc else ccc_count.Settings()
    observed = panel.counts[:, ORIGINS + 1].swapaxes(0, 1)
    informed, blind = (
        rmse(observed, model.forecast(each, ORIGINS, HORIZONS, settings).mean[:, 0])
        for each in (panel, replace(panel, features=()))
    )
    assert informed < 0.8 * blind
