import random
import zipfile
from datetime import date, timedelta

import pandas as pd
import pytest

from crimecast.config.files import CrimeFile
from crimecast.errors import CrimecastError
from crimecast.sources.batch import COLUMNS
from crimecast.sources.crime_files import file_digest, list_files, read_crime_file
from crimecast.sources.crime_files.recognition import recognise
from crimecast.sources.database import connect
from crimecast.sources.tables import open_table

DATABASE = connect(threads=1)


def read(path, **settings):
    with DATABASE.cursor() as connection:
        batch = read_crime_file(
            connection, path, "test", "digest", CrimeFile(path="x", **settings), "UTC"
        )
        return batch, connection.execute(f"from {batch.rows}").df()


def cells(rows):
    usable = rows[rows.drop_reason.isna()]
    keys = [usable.occurred_on.dt.strftime("%Y-%m-%d"), "area", "crime_type"]
    return usable.groupby(keys)["count"].sum().to_dict()


@pytest.fixture
def save(tmp_path):
    def save(table):
        path = tmp_path / "crimes.csv"
        text = table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False)
        path.write_text(text, encoding="utf-8")
        return path

    return save


@pytest.mark.parametrize(
    ("name", "total", "located", "label", "count", "first_day"),
    [
        ("nyc/felonies_2014_2015.csv.gz", 191580, 191580, "ROBBERY", 33453, "2014-01-01"),
        ("nyc/complaints_2020_sample.csv.gz", 5999, 5999, "PETIT LARCENY", 1168, "2020-02-02"),
        ("other/chicago_2014_sample.csv", 1160, 1146, "BATTERY", 227, "2014-02-28"),
        ("other/los_angeles_sample.csv", 1000, 1000, "VEHICLE - STOLEN", 104, "2022-01-01"),
        ("other/atlanta_2020_sample.csv", 1854, 1854, "AUTO THEFT", 262, "2015-04-22"),
        ("other/atlanta_2021_sample.csv", 2082, 2082, "AUTO THEFT", 346, "2010-12-11"),
        ("london/street/2023-06-city-of-london-street.csv.gz", 759, 696, "Burglary", 36, "2023-06"),
    ],
)
def test_real_incident_files(shared_data, name, total, located, label, count, first_day):
    batch, rows = read(shared_data / name)
    assert (len(rows), rows.lat.count(), rows.drop_reason.count()) == (total, located, 0)
    assert (rows.crime_type == label).sum() == count
    assert rows.occurred_on.min() == pd.Timestamp(first_day)
    assert batch.grain == ("month" if "london" in name else "day")
    assert rows.incident_id.isna().all()


@pytest.mark.parametrize(
    ("name", "total", "types", "westminster"),
    [
        ("200801_201612.csv", 7003028, 9, 713),
        ("201701_201812.csv", 1663463, 9, 957),
        ("201004_202201.csv.gz", 9357370, 12, 566),
        ("201004_202309.csv.gz", 10822082, 12, 541),
        ("202211_202410.csv", 1853357, 13, 914),
        ("202407_202606.csv", 1841798, 13, 925),
    ],
)
def test_real_count_tables(shared_data, name, total, types, westminster):
    batch, rows = read(shared_data / "london/counts" / f"borough_{name}")
    assert (batch.layout, batch.grain, rows.drop_reason.count()) == ("counts", "month", 0)
    assert (rows["count"].sum(), rows.crime_type.nunique()) == (total, types)
    first = rows[(rows.area == "Westminster") & (rows.occurred_on == rows.occurred_on.min())]
    violence = first[first.crime_type.str.lower() == "violence against the person"]
    assert violence["count"].sum() == westminster


def made_up(kind, row):
    """A simulated cell. One row's cells agree with each other."""
    draw = random.Random(row)
    day, offence, area = (
        date(2023, 1, 1) + timedelta(draw.randrange(200)),
        row % 6,
        draw.randrange(5),
    )
    lat, lon = 40.7 + draw.random() / 10, -73.9 - draw.random() / 10
    return {
        "day": day, "time": f"{day} {row % 24}:{row % 60:02}", "later": day + timedelta(row % 9),
        "year": day.year, "month": day.month, "month name": f"{day:%B}", "dom": day.day,
        "weekday": f"{day:%A}", "id": 45000 + row, "code": 100 + offence, "one": 1,
        "broad": ["Theft", "Assault"][offence % 2],
        "fine": ["Shoplifting", "Simple", "Bike theft", "Aggravated assault", "Of mail", "Other"][
            offence
        ],
        "foreign": ["Diebstahl", "Raub"][offence % 2], "premises": ["Street", "Shop"][area % 2],
        "area": ["Ash", "Birch", "Cedar", "Elm", "Fir"][area], "number": area + 1,
        "age": 20 + row % 40,
        "lat": lat, "lon": lon, "pair": f"1 Main St\n({lat}, {lon})", "wkt": f"POINT ({lon} {lat})",
        "x": 990000 + row, "y": 200000 + row,
    }[kind]  # fmt: skip


def incidents(columns):
    kinds = dict(column.split(":")[:2] for column in columns.split(", "))
    return {name: [made_up(kind, row) for row in range(150)] for name, kind in kinds.items()}


# Each column is heading:content, and then the role that it should be given.
@pytest.mark.parametrize(
    "columns",
    [
        "Report Datetime:later:reported, Incident Date:day:date, Incident Year:year, Row ID:id, "
        "Incident Code:code, Incident Subcategory:fine, Incident Category:broad:type, "
        "Police District:area:region, Point:wkt:point",
        "OFFENSE_CODE:code, OFFENSE_DESCRIPTION:fine, OFFENSE_CODE_GROUP:broad:type, YEAR:year, "
        "MONTH:month, OCCURRED_ON_DATE:time:date, Lat:lat:lat, Long:lon:lon, Location:pair",
        "offense_type_id:fine, offense_category_id:broad:type, last_occurrence_date:later, "
        "first_occurrence_date:time:date, geo_x:x, geo_y:y, geo_lon:lon:lon, geo_lat:lat:lat, "
        "district_id:number:region, victim_count:one",
        "TYPE:broad:type, YEAR:year:year, MONTH:month:month, DAY:dom:day, HOOD:area:region",
        "X:lon:lon, Y:lat:lat, REPORTDATE:later:reported, OCCURDATE:day:date, "
        "PREMISES_TYPE:premises, MCI_CATEGORY:broad:type, OFFENCE:fine",
        "Year:year:year, Month:month name:month, Day:weekday, Crime:broad:type, Where:pair:point",
        "Tatzeit:time:date, Delikt:foreign:type, Bezirk:area:region",
        "when:day:date, what:broad:type, Victim Age:age, Beat:number:region, Value:code",
        "Date:day:date, Updated On:time, Offense:code:type, lat:lat:lat, lng:lon:lon",
        "Date:day:date, Type:broad:type, Ward:area:region, Severity:code, Case No:id",
    ],
    ids=lambda columns: columns[:24],
)
def test_roles_in_layouts_that_no_sample_has(save, columns):
    pieces = [column.split(":") for column in columns.split(", ")]
    with open_table(DATABASE, save(incidents(columns))) as table:
        layout = recognise(table, CrimeFile(path="x"))
    assert layout.columns == {piece[2]: piece[0] for piece in pieces if len(piece) == 3}
    assert layout.shape == "incidents"


@pytest.mark.parametrize(
    "columns", ["Date:day, Where:pair", "Date:day, geom:wkt", "Date:day, X:lon, Y:lat"]
)
def test_points_in_any_form(save, columns):
    batch, rows = read(save(incidents(columns)))
    assert sorted(zip(rows.lat, rows.lon, strict=True)) == sorted(
        (made_up("lat", row), made_up("lon", row)) for row in range(150)
    )
    assert list(rows) == list(COLUMNS)
    assert set(rows.crime_type) == {"All crime"}
    assert "one type" in batch.notes[0]


def test_projected_points_match_the_publishers_degrees(shared_data):
    path = shared_data / "nyc/complaints_2020_sample.csv.gz"
    _, published = read(path)
    _, rows = read(path, crs="EPSG:2263", columns={"x": "x_coord_cd", "y": "y_coord_cd"})
    for axis in ("lat", "lon"):
        assert sorted(rows[axis]) == pytest.approx(sorted(published[axis]), abs=1e-4)


MONTHS = pd.date_range("2023-01-01", periods=14, freq="MS")
LONG = pd.DataFrame(
    [
        (month, area, kind, random.Random(f"{month}{area}{kind}").randrange(1500))
        for month in MONTHS
        for area in ("District 1", "District 2", "Old Town")
        for kind in ("Burglary", "Violent crime")
    ],
    columns=["Month", "Area", "Offence", "Count"],
)


def spread(index, columns, table=LONG, **options):
    pivot = table.pivot_table("Count", index, columns, aggfunc="sum", **options)
    return pivot.reset_index()


def dated(spelling):
    return LONG.assign(Month=LONG.Month.dt.strftime(spelling))


CITY = LONG.groupby(["Month", "Offence"], as_index=False).Count.sum()
COUNT_TABLES = {
    "long": LONG,
    "unknown headings": LONG.set_axis(["Periode", "Stadtteil", "Art", "Fälle"], axis=1),
    "month ends": LONG.assign(Month=LONG.Month + pd.offsets.MonthEnd()),
    "month first": dated("%m/%d/%Y"),
    "year and month": dated("%b").assign(Year=LONG.Month.dt.year),
    "thousands": LONG.assign(Count=LONG.Count.map("{:,}".format)),
    "with centres": LONG.assign(Lat=51.5, Lon=-0.1).rename(columns={"Count": "Total"}),
    "subtotals": pd.concat([CITY.assign(Area="Total"), LONG]),
    "unlabelled totals": pd.concat([LONG, CITY.assign(Area="Rivertown")]),
    "wide": spread(["Area", "Offence"], "Month", dated("%b-%y")),
    "wide with margins": spread(["Area", "Offence"], "Month", dated("%Y%m"), margins=True),
    "months by year": spread(
        ["Year", "Area", "Offence"], "Month", dated("%b").assign(Year=LONG.Month.dt.year)
    ),
    "types across": spread(["Month", "Area"], "Offence", margins=True, margins_name="Total"),
    "areas across": spread(["Month", "Offence"], "Area"),
}


@pytest.mark.parametrize("name", COUNT_TABLES)
def test_every_layout_of_counts_gives_the_same_cells(save, name):
    batch, rows = read(save(COUNT_TABLES[name]))
    assert (batch.layout, batch.grain) == ("counts", "month")
    assert cells(rows) == dated("%Y-%m-%d").set_index(["Month", "Area", "Offence"]).Count.to_dict()


def test_dates_down_the_side_with_no_labels(save):
    _, by_area = read(save(spread("Month", "Area")))
    _, by_type = read(save(spread("Month", "Offence")))
    assert by_area.groupby("area")["count"].sum().to_dict() == dict(
        LONG.groupby("Area").Count.sum()
    )
    assert set(by_type.crime_type) == set(LONG.Offence)
    assert set(by_type.area) == {"All areas"}


def test_a_blank_or_withheld_count_is_not_zero(save):
    _, rows = read(save("Area,Type,2024-01,2024-02\nAsh,All crime,0,\nElm,All crime,<5,7\n"))
    assert cells(rows) == {
        ("2024-01-01", "Ash", "All crime"): 0,
        ("2024-02-01", "Elm", "All crime"): 7,
    }
    assert list(rows.drop_reason.dropna()) == ["blank count"] * 2


def test_weeks_are_dated_by_their_first_day(save):
    batch, rows = read(save("Week ending,Crimes\n2024-01-07,3\n2024-01-14,4\n2024-01-21,5\n"))
    assert (batch.grain, rows.occurred_on.min()) == ("week", pd.Timestamp("2024-01-01"))


def test_places_that_share_a_name_keep_their_codes(save):
    text = "WardName,WardCode,Borough,202401,202402\nAbbey,E1,Ash,1,2\nAbbey,E2,Elm,3,4\n"
    _, rows = read(save(text + "Mill,E3,Elm,5,6\n"))
    assert set(zip(rows.area, rows.area_code, strict=True)) == {
        ("Abbey", "E1"), ("Abbey", "E2"), ("Mill", "E3")
    }  # fmt: skip


def test_every_row_is_accounted_for(save):
    days = ["2024-01-13", "2024-01-13", "", "1015-01-13", "2024-02-31", "2024-01-14"]
    batch, rows = read(save({"Date reported": days, "Type": [*["Theft"] * 5, ""], "Beat": "A"}))
    assert sorted(rows.drop_reason.dropna()) == ["impossible date", "no date", "unreadable date"]
    assert cells(rows) == {("2024-01-13", "A", "Theft"): 2, ("2024-01-14", "A", "Unspecified"): 1}
    assert batch.dates_mean == "reported"


def test_sheets_add_up_unless_they_count_the_same_dates_again(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "counts.xlsx") as book:
        early, late = LONG[LONG.Month < "2024"], LONG[LONG.Month >= "2024"]
        early.set_index(["Area", "Offence", "Month"]).sort_index().to_excel(book, sheet_name="2023")
        late.rename(columns={"Area": "Zone"}).to_excel(book, sheet_name="2024", index=False)
        by_city = CITY[:20].assign(City="Rivertown")
        by_city.to_excel(book, sheet_name="Summary", index=False)
    batch, rows = read(path)
    assert cells(rows) == dated("%Y-%m-%d").set_index(["Month", "Area", "Offence"]).Count.to_dict()
    assert "Summary" in batch.notes[-1]


def test_a_police_archive_gives_only_its_crimes(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "archive.zip", "w") as archive:
        archive.writestr("01-street.csv", "Month,LSOA name,Crime type\n2024-01,Ash,Drugs\n")
        archive.writestr(
            "02-street.csv", "Month,LSOA name,Crime type,Context\n2024-02,Ash,Drugs,\n"
        )
        archive.writestr(
            "01-outcomes.csv", "Month,LSOA name,Outcome type\n" + "2024-01,A,Fine\n" * 9
        )
        archive.writestr("01-stops.csv", "Type,Date,Ward\n" + "Person search,2024-01-05,Ash\n" * 9)
    batch, rows = read(path)
    assert cells(rows) == {("2024-01-01", "Ash", "Drugs"): 1, ("2024-02-01", "Ash", "Drugs"): 1}
    assert "01-stops.csv" in batch.notes[-1]


@pytest.mark.parametrize(
    ("table", "settings", "cause"),
    [
        (incidents("Case:id, Offense:broad, Lat:lat, Lon:lon"), {}, "no date column"),
        (incidents("Date:area, Offense:broad"), {}, "no dates that can be read"),
        (incidents("Date:day, Offense:broad, Latitude:lat"), {}, "no longitude"),
        (incidents("Date:day, Offense:broad, X:x, Y:y"), {}, "--crs"),
        (incidents("Date:day, Offense:broad, X:x, Y:y"), {"crs": "EPSG:0"}, "not a known"),
        (incidents("Date:day, Offense:broad, X:x, Y:y"), {"crs": "EPSG:4326"}, "outside"),
        (incidents("Date:day, Offense:broad, A:lat, B:lon"), {}, "--column lat=NAME"),
        (incidents("Date:day, Sorte:foreign, Lat:lat, Lon:lon"), {}, "'Sorte'.*--column type"),
        (incidents("Date:day, A:x, B:y"), {"columns": {"lat": "A", "lon": "B"}}, "in degrees"),
        (incidents("Date:day, Offense:broad"), {"columns": {"type": "Ofense"}}, "mean 'Offense'"),
        (incidents("Date:day, Offense:broad, Lat:lon, Lon:lat"), {}, "swapped"),
        ("2024-01-01,Theft\n2024-01-02,Theft\n", {}, "no header"),
        ("Dear reader\nthis is a letter\n", {}, "not a table"),
        ("Area,2021,2022\nAsh,1,2\n", {}, "years"),
        ("Date,Count\n2024-01-01,1\n2024-04-01,1\n2024-07-01,1\n", {}, "91 days apart"),
        (LONG.assign(Count=LONG.Count / 7), {}, "whole numbers"),
        (pd.concat([LONG.assign(Measure="Crimes"), LONG.assign(Measure="Solved")]), {}, "measures"),
        (LONG.assign(Area=LONG.Area.where(LONG.index % 2 == 0)), {}, "pivot table"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(save, table, settings, cause):
    with pytest.raises(CrimecastError, match=cause):
        read(save(table), **settings)


def test_the_digest_follows_content_and_reading_but_not_names(save, tmp_path):
    path = save(LONG)
    digest = file_digest(path, CrimeFile(path="x"), "UTC")
    moved = path.rename(tmp_path / "moved.csv")
    assert file_digest(moved, CrimeFile(path="other", priority=2), "UTC") == digest
    assert file_digest(moved, CrimeFile(path="x", date_order="dmy"), "UTC") != digest
    assert file_digest(moved, CrimeFile(path="x"), "Asia/Tokyo") != digest
    assert file_digest(save(LONG[1:]), CrimeFile(path="x"), "UTC") != digest


def test_a_folder_gives_only_its_tables(tmp_path):
    names = "b.CSV 2023/a.csv.gz ~$b.xlsx .hidden/c.csv notes.md crimecast.toml output/counts.csv"
    for name in names.split():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list_files(tmp_path) == [tmp_path / "2023/a.csv.gz", tmp_path / "b.CSV"]


@pytest.mark.parametrize("spelling", ["{}", "W{:02}"])
def test_a_year_and_a_week_number(save, spelling):
    weeks = [(2020, 52), (2020, 53), (2021, 1)]
    lines = [f"{year},{spelling.format(week)},North,Theft,7\n" for year, week in weeks]
    batch, rows = read(save("Year,Week,District,Type,Count\n" + "".join(lines)))
    assert batch.grain == "week"
    assert cells(rows) == {
        (day, "North", "Theft"): 7 for day in ("2020-12-21", "2020-12-28", "2021-01-04")
    }


@pytest.mark.parametrize("form", ["utf-8", "utf-16", "jsonl", "parquet"])
def test_roles_are_judged_from_all_over_a_sorted_file(tmp_path, form):
    later = 600
    frame = pd.DataFrame(
        {
            "Date": [f"2024-01-{row % 28 + 1:02} {row % 24}:30" for row in range(2100 + later)],
            "Offense": ["Arson"] * 2100 + ["Theft from auto", "Shoplifting"] * (later // 2),
            "Category": ["Damage"] * 2100 + ["Theft"] * later,
            "Precinct": [None] * 2100 + ["North"] * later,
            "Location": [None] * 2100 + ["(40.7123, -73.9456)"] * later,
        }
    )
    path = tmp_path / "crimes"
    if form == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    elif form == "parquet":
        DATABASE.from_df(frame).write_parquet(str(path))
    else:
        frame.to_csv(path, index=False, encoding=form)
    _, rows = read(path)
    assert set(rows.crime_type) == {"Damage", "Theft"}
    assert (rows.lat == 40.7123).sum() == (rows.area == "North").sum() == later


def test_a_few_incidents_on_like_dates_keep_their_days(save):
    lines = [f"2024-0{month}-15,Theft,North\n" for month in range(1, 7)]
    batch, rows = read(save("date,type,district\n" + "".join(lines)))
    assert (batch.grain, set(rows.occurred_on.dt.day)) == ("day", {15})


@pytest.mark.parametrize("heading", ["Loss", "Case"])
def test_a_number_beside_one_crime_a_day_is_not_its_count(save, heading):
    lines = [f"2024-01-{day:02},Theft,North,{day * 70}\n" for day in range(1, 21)]
    _, rows = read(save(f"date,type,district,{heading}\n" + "".join(lines)))
    assert rows["count"].sum() == 20
