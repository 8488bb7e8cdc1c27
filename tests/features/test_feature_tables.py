"""A user's own table, and how levels become periods."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from crimecast.sources.features.demographics import is_demographic
from crimecast.tensors.panel import Regions
from tests.features.town import SETTINGS, ledger

TABLE = {"kind": "table", "path": "own.csv"}
NAN = np.nan


def test_a_blank_and_an_absent_day_are_missing_and_a_zero_is_zero(town):
    town.write("own.csv", "Date,rain,note\n2019-01-01,1.5,wet\n2019-01-02,,\n2019-01-04,0,dry\n")
    load = town.load(TABLE)
    assert ledger(load) == (3, 2, 0, 1)
    assert "left out: note" in load.notes[-1]
    features = town.features(periods=5)
    assert list(features) == ["rain"]
    assert_array_equal(features["rain"], [[1.5, NAN, NAN, 0, NAN]])


def test_days_are_averaged_over_what_was_published_in_each_period(town):
    days = pd.date_range("2018-12-01", "2019-03-31")
    values = pd.Series(np.random.default_rng(0).normal(size=len(days)), days, name="x")
    town.write("own.csv", values.rename_axis("date").reset_index())
    town.load(TABLE | {"delay_days": 3})
    published = values.shift(3, freq="D")
    for period, rule, start, periods in [
        ("day", "D", date(2019, 1, 1), 90),
        ("week", "W-SUN", date(2019, 1, 7), 12),
        ("month", "MS", date(2019, 1, 1), 3),
    ]:
        expected = published[str(start) :].resample(rule).mean()[:periods]
        found = town.features(period, start, periods)["x"]
        np.testing.assert_allclose(found[0], expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    "table",
    [
        "month,jobs\n2019-01,10\n2019-02,20\n",
        "date,jobs\n2019-01-31,10\n2019-02-28,20\n",
        "date,jobs\n15 Jan 2019,10\n15 Feb 2019,20\n",
        "Year;Month;jobs\n2019;1;10,0\n2019;2;20,0\n",
    ],
)
def test_a_month_is_known_only_once_it_has_ended_and_been_published(town, table):
    town.write("own.csv", table)
    town.load(TABLE | {"delay_days": 5})
    # January's is out on 5 February and February's on 5 March; March's, due on 5 April, never is.
    expected = [NAN] * 35 + [10] * 28 + [20] * 31 + [NAN] * 2
    assert_array_equal(town.features(periods=96)["jobs"][0], expected)
    assert_array_equal(town.features("month", periods=4)["jobs"][0], [NAN, 10, 20, NAN])


def test_a_year_by_region(town):
    town.write("own.csv", "year,region,lamps\n2018,east,5\n2019,east,7\n2018,WEST,1\n")
    town.load(TABLE)
    assert_array_equal(town.features(periods=2)["lamps"], [[5, 5], [1, 1]])


def test_a_table_by_region_has_one_column_and_says_which_names_missed(town):
    town.write("own.csv", "District,park area\nWest,3.5\nAtlantis,9\n")
    load = town.load(TABLE)
    assert_array_equal(town.features()["park area"], [[NAN], [3.5]])
    assert "1 of 2 rows lie in none of the regions" in load.notes[0]


def test_a_district_gives_its_value_to_each_of_its_cells(town):
    town.settings = SETTINGS.replace("[regions]", '[regions]\nkind = "grid"')
    town.count_crimes()
    town.write("own.csv", "district,lamps\nWest,3\nEast,8\n")
    town.load(TABLE)
    cells = Regions(("a", "b", "c"), districts=("West", "East", "West"))
    assert_array_equal(town.features(regions=cells)["lamps"], [[3], [8], [3]])


def test_repeated_rows_count_once_and_clashing_ones_are_refused(town):
    town.write("own.csv", "date,x\n2019-01-01,1\n2019-01-01,1\n2019-01-02,2\n")
    assert ledger(town.load(TABLE)) == (3, 2, 1, 0)
    town.write("own.csv", "date,x\n2019-01-01,1\n2019-01-01,5\n")
    [load] = town.ingest(TABLE)
    assert "different rows for 2019-01-01" in load.error
    assert_array_equal(town.features(periods=2)["x"], [[1, 2]])


def test_two_tables_keep_apart_columns_of_one_name(town):
    town.write("own.csv", "date,value\n2019-01-01,1\n")
    town.write("more.csv", "date,value\n2019-01-01,2\n")
    town.ingest(TABLE, TABLE | {"path": "more.csv"})
    features = {name: values.item() for name, values in town.features(periods=1).items()}
    assert features == {"value": 1, "value (table more.csv)": 2}


def test_demographic_columns_are_refused_and_never_stored(town):
    town.write("own.csv", "region,pct_black,lamps\nEast,12.5,40\n")
    [load] = town.ingest(TABLE)
    assert "pct_black" in load.error
    assert town.sql("from feature_observations") == []
    town.load(TABLE | {"values": ["lamps"]})
    assert list(town.features()) == ["lamps"]


def test_which_columns_are_plainly_demographic():
    plain = ["PctHispanic", "white", "median_age", "Males 15-24", "% foreign born", "MedianIncome"]
    others = ["black_ice", "building_age", "race day", "population", "garage", "Essex", "wage bill"]
    assert [name for name in plain + others if is_demographic(name)] == plain
