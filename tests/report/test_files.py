import json
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
import shapely

from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.report.briefing.comovement import correlations
from crimecast.report.briefing.equity import audit
from crimecast.report.briefing.quality import without_folders
from tests.projects import read
from tests.report.towns import FORMULA, IMAGE


def sheet(finished, name):
    return pd.read_excel(finished.folder / "report.xlsx", name, header=3, engine="openpyxl")


def test_every_sheet_is_stamped_and_holds_no_formula_or_link(town):
    book = openpyxl.load_workbook(town[1].folder / "report.xlsx")
    assert {"CompStat", "Alerts", "Track record", "Topics", "Equity audit"} < set(book.sheetnames)
    for page in book:
        assert page["A1"].value.startswith("SIMULATED")
        assert f"12 Mar 2024. Run {town[1].run_id}" in page["A1"].value
    cells = [cell for page in book for row in page.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells if cell.value == FORMULA} == {"s"}
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert book["City forecast"]["A5"].value == datetime(2024, 3, 13)


def test_compstat_in_the_workbook_keeps_unlocated_crimes_and_leaves_out_provisional_days(town):
    rows, finished = town
    table = sheet(finished, "CompStat").set_index(["Area", "Crime type"])
    spans = {
        "Week: 3–9 Mar 2024": ("2024-03-03", "2024-03-09"),
        "Last year: 5–11 Mar 2023": ("2023-03-05", "2023-03-11"),
        "Year to date: 1 Jan – 9 Mar 2024": ("2024-01-01", "2024-03-09"),
        "Last year: 1 Jan – 9 Mar 2023": ("2023-01-01", "2023-03-09"),
    }
    for heading, ends in spans.items():
        inside = rows[rows["date"].between(*ends)]
        counts = inside.groupby(["district", "offence"]).size()
        assert table.loc[counts.index, heading].tolist() == counts.tolist()
        assert table.at[("Whole city", "All types"), heading] == len(inside)


def test_a_year_that_is_not_covered_is_an_empty_cell(village):
    table = sheet(village, "CompStat")
    assert table["Month: Apr 2024"].iloc[0] == 29 + 30 + 31
    assert table.filter(like="Last year").isna().all(axis=None)


def test_the_map_file_and_the_workbook_agree_with_the_totals(town):
    finished = town[1]
    features = json.loads((finished.folder / "regions.geojson").read_bytes())["features"]
    mapped = pd.DataFrame(each["properties"] for each in features).set_index("region")
    totals = read(finished, "totals").query("level == 'region' and periods == 7")
    week = totals.query("crime_type == 'all'").set_index("area").loc[mapped.index]
    assert mapped["mean"].tolist() == pytest.approx(week["mean"].tolist(), abs=1e-5)
    assert mapped["q90"].tolist() == week["q90"].tolist()
    assert mapped.filter(like="mean: ").sum(axis=1).tolist() == pytest.approx(
        mapped["mean"].tolist(), abs=1e-4
    )
    stamps = mapped[["run_id", "as_of", "simulated"]].drop_duplicates().to_numpy().tolist()
    assert stamps == [[finished.run_id, "2024-03-12", True]]
    assert all(shapely.geometry.shape(each["geometry"]).exterior.is_ccw for each in features)
    listed = sheet(finished, "Region forecast").query("`Crime type` == 'All types'")
    assert listed["Expected"].head(len(week)).tolist() == pytest.approx(week["mean"].tolist())


def test_the_audit_reaches_the_workbook_and_the_residents_stay_out_of_the_warehouse(town):
    table = sheet(town[1], "Equity audit").set_index("Group")
    assert table["Residents"].to_dict() == pytest.approx({"Renters": 900, FORMULA: 800})
    assert table.at["Renters", "In a hot spot now"] > table.at[FORMULA, "In a hot spot now"]
    assert b"Renters" not in town[1].project.warehouse_path.read_bytes()


def audit_of(folder, residents):
    (folder / "crimecast.toml").write_text('[report]\npopulation = "residents.csv"')
    (folder / "residents.csv").write_text(residents, encoding="utf-8")
    regions = pd.DataFrame({"region": ["1", "2", IMAGE], "label": "", "district": None})
    scores = regions[["region"]].assign(
        hot_spot_rate=[0.5, 0.1, 0], mae=[4, 2, 9], coverage_80=0.8, expected=[30, 10, 1]
    )
    return audit(Project.at(folder), regions, pd.Series(["1"]), scores.assign(observed=[20, 10, 1]))


def test_the_audit_weights_each_region_by_where_a_group_lives(tmp_path):
    made = audit_of(
        tmp_path, 'Beat,Name,A,B\n001,Old Town,"3,000",0\n2,Docks,"1,000",500\n9,,1,1\n'
    )
    table = made.table.set_index("group")
    assert table["hot_spot_now"].to_dict() == {"A": 0.75, "B": 0}
    assert table["hot_spot_rate"].tolist() == pytest.approx([0.4, 0.1])
    assert table["mae"].tolist() == [3.5, 2]
    assert table["bias"].tolist() == pytest.approx([25 / 17.5 - 1, 0])
    assert len(made.notes) == 2  # the unknown beat, and the region with no residents given


@pytest.mark.parametrize(
    ("residents", "cause"),
    [
        ("beat,A,B\n1,0.25,0.75\n2,0.5,0.5\n", "not shares"),
        ("beat,group,people\n1,A,30\n1,B,40\n", "several rows for '1'"),
        ("beat,A\nx,30\ny,40\n", "No column"),
    ],
)
def test_a_table_of_residents_that_would_mislead_is_refused(tmp_path, residents, cause):
    with pytest.raises(CrimecastError, match=cause):
        audit_of(tmp_path, residents)


def test_types_correlate_by_shared_shocks_and_not_by_sharing_busy_places():
    random = np.random.default_rng(0)
    rates = np.repeat(random.uniform(2, 60, (40, 1, 1)), 3, axis=1) * np.ones(52)
    rates[:, :2] *= random.gamma(10, 0.1, (40, 1, 52))
    counts = random.poisson(rates).astype(float)
    counts[0, 1, :30] = np.nan
    table = correlations(counts, ["a", "b", "c"])
    assert table.at["a", "b"] > 0.6
    assert abs(table.at["a", "c"]) < 0.07


def test_folders_are_left_out_of_what_is_sent():
    shorten = without_folders(["C:/Users/Ann Lee/a.csv", "table /srv/b.csv", "2024/c.csv"])
    assert shorten("C:/Users/Ann Lee/a.csv, /srv/b.csv, 2024/c.csv") == "a.csv, b.csv, 2024/c.csv"
