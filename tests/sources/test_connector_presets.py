import re
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from crimecast.config.document import parse_config
from crimecast.config.presets import PRESETS, preset_text
from crimecast.errors import CrimecastError
from crimecast.warehouse.features import ingest_features
from crimecast.warehouse.fetching import fetch_crimes
from tests.fakes.cities import (
    FELONIES,
    complaints,
    counts,
    fetched_totals,
    preset_city,
    totals,
    totals_of,
)

LAST_DAY = date(2024, 6, 30)


def felonies_by_day(rows):
    return totals_of(rows.loc[rows["ky_cd"].isin(FELONIES), "cmplnt_fr_dt"])


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_valid_with_its_options_off_or_on(name):
    text = preset_text(name.upper())
    as_given = parse_config(text, Path(name))
    assert not as_given.texts
    assert "stop-and-frisk" not in {source.kind for source in as_given.features}
    uncommented = re.sub(r"^# (?=\[\[|\w+ = )", "", text, flags=re.MULTILINE)
    assert parse_config(uncommented, Path(name)).sources == as_given.sources


def test_a_misspelt_preset_is_corrected():
    with pytest.raises(CrimecastError, match="Did you mean 'london'"):
        preset_text("londn")


def test_nyc_counts_the_seven_felonies_once_where_its_datasets_overlap(tmp_path, serve):
    city = preset_city(tmp_path, "nyc", serve, LAST_DAY, days=90, features=False)
    reported = city.rows["rpt_dt"]
    city.portal.datasets["5uac-w243"] = city.rows[reported >= "2024-05-01"].assign(
        cmplnt_num=lambda rows: rows["cmplnt_num"] + 10**6  # ids alone would not join these
    )
    assert fetched_totals(city.project) == felonies_by_day(city.rows)
    by_type = counts(city.project).groupby("crime_type")["count"].sum()
    assert len(by_type) == 7
    assert by_type["Vehicle larceny"] == (city.rows["ky_cd"] == 110).sum()


@pytest.mark.parametrize("fetched_earlier", [False, True])
def test_nyc_s_missing_stretch_each_spring_is_never_a_low_count(tmp_path, serve, fetched_earlier):
    city = preset_city(tmp_path, "nyc", serve, LAST_DAY, features=False)
    rows = complaints("2024-01-01", "2024-04-30")
    month = rows["rpt_dt"].dt.month
    datasets = city.portal.datasets
    datasets["qgea-i56i"] = rows[month == 1]
    if fetched_earlier:
        datasets["5uac-w243"] = rows[month.isin([2, 3])]
        earlier = fetched_totals(city.project)
    datasets["5uac-w243"] = rows[month == 4]
    [note] = fetch_crimes(city.project)
    assert "nothing from 2024-02-01 to 2024-03-31" in note
    if fetched_earlier:
        assert totals(city.project).items() >= earlier.items()
    else:
        assert {day.month for day in totals(city.project)} == {1, 4}
    datasets["qgea-i56i"] = rows[month < 4]
    assert fetch_crimes(city.project) == []
    assert totals(city.project) == felonies_by_day(rows)


def test_chicago_merges_labels(tmp_path, serve):
    city = preset_city(tmp_path, "chicago", serve, LAST_DAY, days=50, features=False)
    city.rows.loc[:1, "primary_type"] = ["CRIM SEXUAL ASSAULT", "CRIMINAL SEXUAL ASSAULT"]
    assert fetched_totals(city.project) == totals_of(city.rows["date"])
    assaults = counts(city.project).query("crime_type == 'CRIMINAL SEXUAL ASSAULT'")
    assert assaults["count"].sum() == 2


def test_london_counts_violence_by_borough_and_month(tmp_path, serve):
    city = preset_city(tmp_path, "london", serve, LAST_DAY, features=False)
    fetch_crimes(city.project)
    table = counts(city.project)
    assert (table["date"].nunique(), table["crime_type"].nunique()) == (48, 1)
    camden = city.rows.query("BOCU == 'Camden' and Group != 'BURGLARY'")["202406"].sum()
    june = table[(table["date"] == pd.Timestamp("2024-06-01")) & (table["region"] == "Camden")]
    assert june["count"].tolist() == [camden]


def test_nyc_s_features_all_load(tmp_path, serve):
    project = preset_city(tmp_path, "nyc", serve, LAST_DAY, days=30).project
    fetched_totals(project)
    loads = ingest_features(project, LAST_DAY, None)
    assert [(load.error, load.rows_loaded > 0) for load in loads] == [(None, True)] * 3
