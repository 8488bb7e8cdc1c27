"""How files that share dates, types or ground combine."""

import numpy as np
import pandas as pd
import pytest

from crimecast.errors import CrimecastError
from tests.warehouse.town import Town, between, incidents, joined, on_days, table, without

SPRING = incidents("2020-01-01", "2020-04-30", areas=["1", "2", "3", "4"])
POINTS = SPRING.drop(columns="area")
NAMES = SPRING.drop(columns=["lat", "lon"])


def both(first, second, **settings):
    return Town(**settings).load("first", first).load("second", second).count()


@pytest.mark.parametrize("rows", [POINTS, NAMES])
def test_the_file_that_ends_later_wins_whichever_is_added_first(rows):
    later = rows.sample(frac=0.8, random_state=0).pipe(between, "2020-03-01", "2020-04-30")
    earlier = between(rows, "2020-01-01", "2020-03-31")
    town = both(later, earlier)
    assert town.total == len(later) + len(between(rows, "2020-01-01", "2020-02-29"))
    assert town.ledger.loc["second", "rows_duplicate"] == len(
        between(rows, "2020-03-01", "2020-03-31")
    )
    assert "first wins over second for 2020-03-01 to 2020-03-31" in town.said("overlap")


def test_a_tie_goes_to_the_later_file_and_priority_reverses_it():
    redrawn = incidents("2020-01-01", "2020-04-30", seed=1)
    town = both(POINTS, redrawn)
    assert town.total == len(redrawn)
    town.sources["first"] = {"priority": 1}
    assert town.count().total == len(POINTS)


def test_a_copy_under_another_name_changes_no_count():
    rows = joined(SPRING, on_days(["1999-01-01", "2020-02-02"], lat=0.0, lon=0.0))
    alone = Town().load("a", rows).count()
    assert both(rows, rows).state()["counts"] == alone.state()["counts"]


def test_stray_rows_of_the_winner_replace_nothing():
    later = joined(incidents("2020-05-01", "2020-08-31"), POINTS[::200])
    town = both(POINTS, later)
    assert town.ledger.loc["first", "rows_loaded"] == len(POINTS)
    assert town.reasons == {"stray date": len(POINTS[::200])}


def test_the_loser_fills_a_hole_in_the_winner():
    town = both(POINTS, without(POINTS, "2020-03-01", "2020-03-20"))
    assert town.total == len(POINTS)
    assert town.spans() == [("2020-01-01", "2020-04-30")]


def test_files_of_different_types_add_up_and_cover_only_their_own():
    arson = incidents("2020-03-01", "2020-05-31", types=["Arson"], seed=1)
    town = both(POINTS, arson)
    assert town.total == len(POINTS) + len(arson)
    assert town.spans("crime_type = 'Arson'") == [("2020-03-01", "2020-05-31")]
    assert town.spans("crime_type = 'Theft'") == [("2020-01-01", "2020-04-30")]


def test_files_of_different_offences_add_up_when_a_mapping_merges_them():
    petit = incidents("2020-01-01", "2020-04-30", types=["Petit larceny"], seed=1)
    town = both(POINTS, petit, crime={"mapping": {"Petit larceny": "Theft"}})
    assert town.total == len(POINTS) + len(petit)


@pytest.mark.parametrize(("rows", "step"), [(POINTS, 1), (POINTS, 40), (SPRING, 1), (NAMES, 40)])
def test_neighbouring_districts_add_up(rows, step):
    west = SPRING["area"] < "3"
    assert both(rows[west][::step], rows[~west][::step]).reasons == {}


def test_a_district_covers_only_its_own_ground():
    east = incidents("2020-01-01", "2020-06-30", west=-73.9, seed=1)
    town = both(POINTS, east)
    furthest = "region = (select arg_{}(region, x_km) from regions)"
    assert town.spans(furthest.format("min")) == [("2020-01-01", "2020-04-30")]
    assert town.spans(furthest.format("max")) == [("2020-01-01", "2020-06-30")]


def test_a_forces_few_crimes_next_door_do_not_replace_its_neighbours():
    east = SPRING["area"] > "2"
    spill = SPRING.index % 60 == 0
    assert both(SPRING[east ^ spill], SPRING[~east ^ spill]).total == len(SPRING)


@pytest.mark.parametrize(("rows", "slack"), [(SPRING, 0), (NAMES, 0), (POINTS, 0.003)])
def test_a_corrected_district_replaces_only_its_part_of_the_city(rows, slack):
    assert both(rows, rows[SPRING["area"] == "2"]).total == pytest.approx(len(rows), rel=slack)


@pytest.mark.parametrize("rows", [POINTS, NAMES])
@pytest.mark.parametrize("share", [0.1, 0.9, "whole"])
def test_files_cut_on_a_shared_day_add_up_to_the_whole(rows, share):
    day = between(rows, "2020-03-04", "2020-03-04").index
    stop, start = (day[-1] + 1, day[0]) if share == "whole" else [day[int(len(day) * share)]] * 2
    town = both(rows[:stop], rows[start:], period="week")
    assert town.spans() == [("2020-01-06", "2020-04-26")]
    assert town.total == len(between(rows, "2020-01-06", "2020-04-26"))


def test_sparse_yearly_files_join_without_a_gap():
    murders = incidents("2018-01-01", "2020-12-31", rate=0.2, types=["Murder"])
    town = Town(period="month")
    for year, rows in murders.groupby(murders["occurred_on"].dt.year):
        town.load(str(year), rows)
    [(start, last)] = town.count().spans()
    assert start <= "2018-02-01"
    assert last >= "2020-11-30"


def test_a_quiet_cell_or_rare_type_absent_from_one_months_file_is_zero():
    rows = joined(POINTS, on_days(["2020-01-10", "2020-04-10"], crime_type="Murder"))
    town = Town(regions={"grid_km": 0.25})
    for month, part in rows.groupby(rows["occurred_on"].dt.month):
        town.load(str(month), part)
    assert town.count().spans() == [("2020-01-01", "2020-04-30")]


def test_an_id_that_moves_to_a_later_file_counts_once_but_serial_numbers_do_not_collide():
    first, second = (
        between(POINTS, "2020-01-01", "2020-02-29"),
        between(POINTS, "2020-03-01", "2020-04-30"),
    )
    moved = first[:1].assign(occurred_on=pd.Timestamp("2020-03-09"))
    with_ids = [
        part.assign(incident_id=part.index.astype(str))
        for part in (first, pd.concat([second, moved]))
    ]
    assert both(*with_ids).total == len(POINTS)
    serial = [part.assign(incident_id=np.arange(len(part)).astype(str)) for part in (first, second)]
    assert both(*serial).total == len(POINTS)


def test_a_blank_cell_is_missing_unless_another_release_fills_it():
    rows = table("2020-01-01", "2020-12-01").astype({"count": float})
    rows.loc[(rows["area"] == "North") & (rows["occurred_on"] == "2020-03-01"), "count"] = None
    town = Town().load_table("new", rows).count()
    assert town.spans("region = 'North'") == [
        ("2020-01-01", "2020-02-29"),
        ("2020-04-01", "2020-12-31"),
    ]
    assert town.reasons == {"blank count": 1}
    town.load_table("next", table("2021-01-01", "2021-06-01")).count()
    assert len(town.spans("region = 'North'")) == 2
    town.load_table("old", table("2020-01-01", "2020-06-01", count=90)).count()
    assert town.total == 35 * 100 + 90
    assert town.spans() == [("2020-01-01", "2021-06-30")]


def test_a_total_with_one_blank_part_is_missing():
    rows = table("2020-01-01", "2020-06-01", ["North"]).astype({"count": float})
    town = Town().load_table("a", joined(rows, rows.assign(count=[1, None, 1, 1, 1, 1]))).count()
    assert town.total == 5 * 101


def test_half_a_month_of_incidents_does_not_replace_a_monthly_count():
    later = between(NAMES, "2020-02-15", "2020-04-30")
    monthly = table("2019-01-01", "2020-03-01", ["1", "2", "3", "4"], ["Theft", "Robbery"])
    by_month = Town().load_table("old", monthly).load("new", later).count().by("date")
    assert by_month["2020-02-01"] == 800
    assert by_month["2020-03-01"] == len(between(later, "2020-03-01", "2020-03-31"))


def test_different_category_schemes_are_refused_but_different_selections_are_not():
    old = ["Robbery", "Drugs", "Fraud", "Damage", "Theft and handling"]
    new = ["Robbery", "Drug offences", "Vehicle", "Arson and damage", "Theft"]
    town = Town().load_table("old", table("2015-01-01", "2015-12-01", types=old))
    with pytest.raises(CrimecastError, match="old and new use different category schemes"):
        town.load_table("new", table("2020-01-01", "2020-12-01", types=new)).count()
    del town.sources["new"]
    others = table("2015-01-01", "2015-12-01", types=["Robbery", "Murder", "Rape", "Burglary"])
    assert len(town.load_table("more", others).count().by("crime_type")) == 8


def test_the_same_crimes_by_ward_and_by_borough_are_refused():
    town = Town().load_table("boroughs", table("2020-01-01", "2020-06-01", count=400))
    with pytest.raises(CrimecastError, match="same crimes at two levels"):
        town.load_table("wards", table("2020-01-01", "2020-06-01", list("ABCDEFGH"))).count()


RELEASE = table("2020-01-01", "2020-06-01", list("ABCD"), ["Theft", "Drugs", "Fraud"])
NEXT_RELEASE = table("2020-05-01", "2020-09-01", list("ABCD"), ["Theft", "Drugs", "Fraud"], 105)


@pytest.mark.parametrize(
    ("later", "gone"),
    [
        (NEXT_RELEASE.replace("Fraud", "Deception"), "crime_type = 'Fraud'"),
        (NEXT_RELEASE.replace("Fraud", "Theft"), "crime_type = 'Fraud'"),
        (NEXT_RELEASE.replace("D", "E"), "region = 'D'"),
    ],
    ids=["renamed type", "merged type", "renamed area"],
)
def test_a_later_release_wins_outright_and_what_it_lacks_is_missing(later, gone):
    town = Town().load_table("old", RELEASE).load_table("new", later).count()
    assert town.by("date")["2020-06-01"] == 12 * 105
    assert town.spans(gone) == [("2020-01-01", "2020-04-30")]
    assert "no longer lists" in town.said("overlap")


def test_a_later_table_of_only_some_types_leaves_the_others_counted():
    later = NEXT_RELEASE[NEXT_RELEASE["crime_type"] != "Fraud"]
    town = Town().load_table("old", RELEASE).load_table("new", later).count()
    assert town.by("date")["2020-06-01"] == 8 * 105 + 4 * 100


@pytest.mark.parametrize(("dropped", "shared_days"), [([], 3), (["lat", "lon"], 1)])
def test_a_small_corrected_export_replaces_the_days_that_it_shares(dropped, shared_days):
    old = incidents("2020-01-01", "2020-01-10", rate=4, areas=["A"]).drop(columns=dropped)
    first = pd.Timestamp("2020-01-11") - pd.Timedelta(days=shared_days)
    new = incidents(first, "2020-01-20", rate=2, seed=1, areas=["A"]).drop(columns=dropped)
    assert both(old, new).total == (old["occurred_on"] < first).sum() + len(new)
