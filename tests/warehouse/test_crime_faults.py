"""Faults reported in real crime files, each with the right behaviour."""

import json

import numpy as np
import pandas as pd
import pytest

from crimecast.errors import CrimecastError
from crimecast.warehouse import accounts
from tests.warehouse.town import DAY, Town, between, incidents, joined, on_days, table, without

HALF_YEAR = incidents("2020-01-01", "2020-06-30")


def test_points_at_zero_zero_are_unlocated_and_stay_in_the_total():
    rows = HALF_YEAR.copy()
    rows.loc[::10, ["lat", "lon"]] = 0
    town = Town().load("a", rows).count()
    assert town.total == len(rows)
    assert town.by("region")["unlocated"] == len(rows[::10])
    assert "(10.0%)" in town.said("unlocated")


def test_a_far_default_point_and_swapped_points_do_not_stretch_the_grid():
    rows = HALF_YEAR.copy()
    rows.loc[:400:2, ["lat", "lon"]] = 36.619446395, -91.686565684
    rows.loc[1:41:2, ["lat", "lon"]] = rows.loc[1:41:2, ["lon", "lat"]].to_numpy()
    rows.loc[1001, "lat"] = np.nan
    town, clean = Town().load("a", rows).count(), Town().load("a", HALF_YEAR).count()
    assert town.by("region")["unlocated"] == 201 + 21 + 1
    assert town.by("region").keys() - {"unlocated"} <= clean.by("region").keys()


def test_a_station_house_is_kept_out_of_a_fine_grid_but_not_a_coarse_one():
    station = on_days(pd.date_range("2020-01-01", "2020-06-30").repeat(2), lat=40.71234)
    fine = Town(regions={"grid_km": 0.25}).load("a", joined(HALF_YEAR, station)).count()
    assert fine.total == len(HALF_YEAR) + len(station)
    assert len(station) - 20 <= fine.by("region")["unlocated"] <= len(station)
    coarse = Town().load("a", joined(HALF_YEAR, station)).count()
    assert "unlocated" not in coarse.by("region")
    assert "40.71234" in coarse.said("pile-up")


def test_points_snapped_to_street_corners_are_not_pile_ups():
    snapped = HALF_YEAR.round({"lat": 2, "lon": 2})
    assert not Town(regions={"grid_km": 0.5}).load("a", snapped).count().said("pile-up")


def test_year_typos_and_placeholders_are_set_aside_and_counted():
    typos = on_days(
        ["1015-03-01", "1900-12-31", "1900-12-31", "2002-03-01", "2029-01-01", "9999-12-31"]
    )
    town = Town().load("a", joined(HALF_YEAR, typos)).count()
    assert town.spans() == [("2020-01-01", "2020-06-30")]
    assert town.reasons == {"stray date": 6}
    assert town.one("select count(*) from stored_rows") == len(HALF_YEAR) + 6


def test_late_reports_keep_both_dates_and_recent_days_are_provisional():
    random = np.random.default_rng(0)
    rows = HALF_YEAR.assign(reported_on=HALF_YEAR["occurred_on"])
    late = random.random(len(rows)) < 0.3
    rows.loc[late, "occurred_on"] -= pd.to_timedelta(random.geometric(0.02, late.sum()), "D")
    town = Town().load("a", rows, {"provisional_days": 10}).count()
    assert town.spans() == [("2020-01-01", "2020-06-30")]
    assert (
        town.one("select count(*) from stored_rows where reported_on > occurred_on") == late.sum()
    )
    assert town.one("select provisional_from from count_settings") == DAY("2020-06-21")


def test_a_repeated_record_counts_once_by_its_declared_id():
    rows = HALF_YEAR.assign(incident_id=HALF_YEAR.index.astype(str))
    town = Town().load("a", joined(rows, *[rows[5:6]] * 12)).count()
    assert town.total == len(rows)
    assert town.reasons == {"repeated id": 12}


def test_one_years_file_copied_over_anothers_counts_once_and_is_named():
    town = Town().load("2020.csv", HALF_YEAR).load("2021.csv", HALF_YEAR).count()
    assert town.total == len(HALF_YEAR)
    assert town.said("misnamed file").startswith("2021.csv is named for 2021")


def test_look_alike_rows_and_blank_ids_are_real_crimes():
    rows = HALF_YEAR.assign(incident_id=HALF_YEAR.index.astype(str))
    rows.loc[:99, "incident_id"] = None
    assert Town().load("a", joined(rows, rows[:100])).count().total == len(rows) + 100


def test_missing_and_near_empty_months_are_missing_and_not_zero():
    rows = joined(without(HALF_YEAR, "2020-03-01", "2020-04-30"), on_days(["2020-04-07"] * 2))
    town = Town().load("a", rows).count()
    assert town.spans() == [("2020-01-01", "2020-02-29"), ("2020-05-01", "2020-06-30")]
    assert town.reasons == {"in a nearly empty stretch": 2}
    assert "2020-03-01 to 2020-04-30" in town.said("gap")


def test_missing_months_of_one_force_leave_the_others_covered():
    rows = table("2019-01-01", "2020-12-01", count=900)
    rows.loc[(rows["area"] == "North") & (rows["occurred_on"] >= "2019-07-01"), "count"] = 3
    town = Town().load_table("a", rows).count()
    assert town.spans("region = 'North'") == [("2019-01-01", "2019-06-30")]
    assert town.spans("region = 'South'") == [("2019-01-01", "2020-12-31")]


def test_missing_months_of_one_district_blank_its_cells_unless_it_was_only_renamed():
    rows = incidents("2020-01-01", "2020-06-30", areas=["West", "East"])
    april = (rows["area"] == "West") & (rows["occurred_on"].dt.month == 4)
    town = Town().load("a", rows[~april]).count()
    west = "region in (select region from regions where district = 'West')"
    assert town.spans(west) == [("2020-01-01", "2020-03-31"), ("2020-05-01", "2020-06-30")]
    renamed = Town().load("a", rows.assign(area=rows["area"].mask(april, "New"))).count()
    assert renamed.spans() == [("2020-01-01", "2020-06-30")]


def test_a_swing_in_the_unlocated_share_is_reported_by_month():
    rows = HALF_YEAR.copy()
    rows.loc[between(rows, "2020-05-01", "2020-05-31").index[::5], "lat"] = None
    found = accounts.findings(Town().load("a", rows).count().connection).set_index("kind")
    assert "swings from 0% in 2020-01 to 20% in 2020-05" in found.loc["unlocated", "message"]
    shares = json.loads(found.loc["unlocated", "figures"])["share_by_month"]
    assert shares["2020-05"] == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("files", [1, 2])
def test_lost_coordinates_leave_the_cells_missing_and_the_total_whole(files):
    lost = incidents("2020-07-01", "2020-08-31").assign(lat=np.nan, lon=np.nan)
    parts = [joined(HALF_YEAR, lost)] if files == 1 else [HALF_YEAR, lost]
    town = Town()
    for number, part in enumerate(parts):
        town.load(str(number), part)
    assert town.count().total == len(HALF_YEAR) + len(lost)
    assert town.spans("region <> 'unlocated'") == [("2020-01-01", "2020-06-30")]
    assert "lacks coordinates for 2020-07-01 to 2020-08-31" in town.said("unlocated")


def test_a_change_of_records_system_is_noticed_or_declared():
    rows = joined(HALF_YEAR, incidents("2020-07-01", "2020-12-31", rate=15))
    town = Town(crime={"breaks": [DAY("2020-02-03")]}).load("a", rows).count()
    assert "from 2020-07, and stays there" in town.said("break")
    assert "Recording changed on 2020-02-03" in town.said("break")
    assert not Town().load("a", HALF_YEAR).count().said("break")


def test_two_labels_for_one_offence_are_pointed_out_and_merged_by_the_mapping():
    old = incidents("2020-01-01", "2020-03-31", types=["CRIM SEXUAL ASSAULT", "THEFT"])
    new = incidents("2020-04-01", "2020-06-30", types=["CRIMINAL SEXUAL ASSAULT", "THEFT"])
    town = Town().load("a", joined(old, new)).count()
    assert "may be one offence" in town.said("similar labels")
    town.settings["crime"] = {"mapping": {"crim sexual  assault": "Criminal Sexual Assault"}}
    assert town.count().by("crime_type").keys() == {"Criminal Sexual Assault", "THEFT"}
    assert "does not match 'THEFT'" in town.said("unmatched labels")


def test_anti_social_behaviour_is_left_out_unless_asked_for():
    rows = incidents("2020-01-01", "2020-01-31", types=["Anti-social behaviour", "Burglary"])
    town = Town().load("a", rows).count()
    assert town.by("crime_type").keys() == {"Burglary"}
    assert town.reasons == {"not a crime": len(rows) - town.total}
    town.settings["crime"] = {"keep_non_crime": True}
    assert town.count().total == len(rows)


def test_redrawn_areas_and_unmatched_codes_are_reported(tmp_path):
    ring = [[0.1, 51], [0.2, 51], [0.2, 51.1], [0.1, 51]]
    feature = {
        "properties": {"name": "105"},
        "geometry": {"type": "Polygon", "coordinates": [ring]},
    }
    (tmp_path / "old.geojson").write_text(json.dumps({"features": [feature]}), encoding="utf-8")
    rows = joined(
        table("2020-01-01", "2020-12-01", ["105"]), table("2020-07-01", "2020-12-01", ["116"])
    )
    town = Town(tmp_path, regions={"file": "old.geojson"}).load_table("a", rows).count()
    assert "no polygon for '116'" in town.said("unmatched areas")
    assert "'116'" in town.said("redrawn areas")


def test_a_misspelt_type_gets_a_suggestion():
    with pytest.raises(CrimecastError, match="Did you mean 'Robbery'"):
        Town(crime={"types": "robery"}).load("a", HALF_YEAR).count()
    town = Town(crime={"types": ["robery", "THEFT"]}).load("a", HALF_YEAR).count()
    assert "Did you mean 'Robbery'" in town.said("unmatched labels")
    assert town.by("crime_type").keys() == {"Theft"}


def test_another_citys_boundaries_are_refused(tmp_path):
    ring = [[0.1, 51], [0.2, 51], [0.2, 51.1], [0.1, 51]]
    feature = {"properties": {"name": "A"}, "geometry": {"type": "Polygon", "coordinates": [ring]}}
    (tmp_path / "far.geojson").write_text(json.dumps({"features": [feature]}), encoding="utf-8")
    with pytest.raises(CrimecastError, match="No crime lies in any polygon"):
        Town(tmp_path, regions={"file": "far.geojson"}).load("a", HALF_YEAR[:500]).count()


def test_data_shorter_than_one_period_say_why_nothing_is_counted():
    assert "no whole month" in Town(period="month").load("a", HALF_YEAR[:500]).count().said("gap")
