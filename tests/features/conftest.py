import shutil

import pandas as pd
import pytest

from tests.features.town import BOXES, FIRST, LAST, Town, events, write_boxes


@pytest.fixture(scope="session")
def counted_town(tmp_path_factory):
    town = Town(tmp_path_factory.mktemp("town"))
    write_boxes(town.folder / "districts.geojson", BOXES)
    crimes = [events(FIRST, LAST, 2, district, offense="Robbery") for district in BOXES]
    town.write("crimes.csv", pd.concat(crimes))
    town.count_crimes()
    return town.folder


@pytest.fixture
def town(counted_town, tmp_path):
    return Town(shutil.copytree(counted_town, tmp_path / "town"))
