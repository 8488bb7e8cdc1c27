import csv
import gzip
import io
import json
import tempfile
import zipfile
from contextlib import suppress
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crimecast.config.files import TableFile
from crimecast.errors import CrimecastError
from crimecast.sources.database import connect
from crimecast.sources.tables import Day, Degrees, Label, Number, Text, limits, open_table

HEADER = ["Date", "Place", "Latitude"]
ROWS = [
    ["2024-01-30", "Café “Nord”", "51.5"],
    ["2024-01-31", "Quay, East", "51.25"],
    ["2024-02-01", "Mill\nLane", ""],
]
EXPECTED = [
    (date(2024, 1, 30), "Café “Nord”", 51.5),
    (date(2024, 1, 31), "Quay, East", 51.25),
    (date(2024, 2, 1), "Mill\nLane", None),
]
FIELDS = {"day": Day("date"), "text": Text("place"), "lat": Degrees("latitude")}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    """Loads bytes as the warehouse does: inside a transaction."""
    path = tmp_path_factory.mktemp("tables") / "crimes [1].csv"
    database = connect(threads=1)

    def load(content, fields=FIELDS, **settings):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with database.cursor() as connection:
            connection.begin()
            with open_table(connection, path, TableFile(**settings)) as table:
                rows = table.load(fields)
            return connection.execute(f"select {', '.join(fields)} from {rows}").fetchall()

    return load


def written(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["About this workbook"])
    book.active.append(["It is made up."])
    sheet = book.create_sheet("Data")
    for row in (["Crimes"], [], HEADER):
        sheet.append(row)
    for day, place, lat in EXPECTED:
        sheet.append([datetime(day.year, day.month, day.day, 23, 30), place, lat])
    book.save(content := io.BytesIO())
    return content.getvalue()


def geojson():
    features = [
        {
            "type": "Feature",
            "properties": {"Date": str(day), "Place": place},
            "geometry": lat and {"type": "Point", "coordinates": [-0.1, lat]},
        }
        for day, place, lat in EXPECTED
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, indent=1)


RECORDS = [{key: cell for key, cell in zip(HEADER, row, strict=True) if cell} for row in ROWS]
SAVINGS = {
    "plain": written(),
    "windows line ends": written(lineterminator="\r\n"),
    "line break in the first row": written([HEADER, *ROWS[::-1]], lineterminator="\r\n"),
    "mixed line ends": written([HEADER, ROWS[0]], lineterminator="\r\n") + written(ROWS[1:]),
    "bom and quotes": written(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "cp1252": written().encode("cp1252"),
    "utf-16 tabs": written(delimiter="\t").encode("utf-16"),
    "semicolons and decimal commas": written(delimiter=";").replace("51.", "51,"),
    "sep line": "sep=|\n" + written(delimiter="|"),
    "title": "Crimes in 2024\n\n" + written(),
    "title with a quotation mark": 'Knives over 3" long\r\n' + written(lineterminator="\r\n"),
    "title with another line end": "Crimes\r\n" + written(),
    "old mac line ends": written(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "padded title": "Crimes in 2024,,\n,,\n" + written(),
    "title with commas": "Crimes, all areas, 2024\n" + written(),
    "export details": "Exported:,2024-03-01\nBy:,records\n" + written(),
    "padded header": written([[" DATE ", "place ", " Latitude"], *ROWS]),
    "disguised null": written().replace('Lane",', 'Lane", (null) '),
    "extra separators": written([HEADER, *([*row, ""] for row in ROWS)]),
    "gzip": gzip.compress(written().encode()),
    "zip of months": zipped(
        {
            "2024/01.csv": written([HEADER, *ROWS[:2]]),
            "2024/02.csv": written([HEADER[::-1], ROWS[2][::-1]]),
            "__MACOSX/._01.csv": "\0\0",
            "README.txt": "Made up.",
        }
    ),
    "excel": workbook(),
    "json lines": "\n".join(map(json.dumps, RECORDS[::-1])),
    "json list": json.dumps(RECORDS),
    "geojson": geojson(),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_way_of_saving_gives_the_same_rows(load, saving):
    assert sorted(load(SAVINGS[saving])) == EXPECTED


def test_parquet_keeps_its_time_zones(load, tmp_path):
    path = tmp_path / "made.parquet"
    connect().execute(f"copy (select timestamptz '2024-01-02 03:30:00+00' as at) to '{path}'")
    fields = {"day": Day("at", "America/Chicago")}
    assert load(path.read_bytes(), fields) == [(date(2024, 1, 1),)]


def test_a_footer_is_a_row_without_values(load):
    rows = load(written() + "\nSource: the police, the courts, the city, and others\n")
    assert set(rows) == {*EXPECTED, (None, None, None)}


def test_the_encoding_is_found_far_down_a_file(load):
    text = "n,place\n" + "1,some plain words to fill the line\n" * 40_000 + "2,Café\n"
    assert ("Café",) in load(text.encode("cp1252"), {"place": Text("place")})


@pytest.mark.parametrize(("label", "encoding"), [("−73", None), ("Łódź", "cp1250")])
def test_text_is_not_garbled(load, label, encoding):
    content = ("n,place\n" + f"1,{label}\n" * 50).encode(encoding or "utf-8")
    assert set(load(content, {"place": Text("place")}, encoding=encoding)) == {(label,)}


def test_labels_that_look_alike_are_one(load):
    spellings = ["Côte Nord", "Co\u0302te Nord", "Côte\u00a0 Nord ", "Côte Nord.", "25", "25.0"]
    content = written([["n", "area"], *enumerate(spellings)])
    assert set(load(content, {"area": Label("area")})) == {("Côte Nord",), ("25",)}


@pytest.mark.parametrize(
    ("cells", "whole", "expected"),
    [
        (["1,234", "12"], True, [12, 1234]),
        (["1.234", "12"], True, [12, 1234]),
        (["5.000", "12.000"], True, [5, 12]),
        (["1\u00a0234", "1'200", "3.0", "1E3"], True, [3, 1000, 1200, 1234]),
        (["1.234", "0,5", "1.234.567,25"], False, [0.5, 1234, 1234567.25]),
        (["1,234", "0.5", "−2"], False, [-2, 0.5, 1234]),
    ],
)
def test_a_column_shows_its_own_decimal_mark(load, cells, whole, expected):
    content = written([["row", "n"], *enumerate(cells)], delimiter=";")
    assert sorted(n for (n,) in load(content, {"n": Number("n", whole)})) == expected


def test_an_ambiguous_number_asks_for_a_setting(load):
    content, fields = "row;n\n1;1.234\n2;7\n", {"n": Number("n")}
    with pytest.raises(CrimecastError, match=r"1\.234.*decimal"):
        load(content, fields)
    assert sorted(load(content, fields, decimal=",")) == [(7,), (1234,)]


def test_a_fraction_is_never_rounded_to_a_count(load):
    content = "row,n\n" + "1,2\n" * 3000 + "2,2.6\n"
    assert set(load(content, {"n": Number("n", whole=True)})) == {(2,), (None,)}


def test_one_late_date_decides_the_order_of_all(load):
    content = "n,date\n" + "1,01/02/2024\n" * 5000 + "2,13/02/2024\n"
    assert set(load(content, {"day": Day("date")})) == {(date(2024, 2, 1),), (date(2024, 2, 13),)}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (written([HEADER]), "no rows"),
        (b"%PDF-1.7\nsome, words\nand, more\n", "not a table"),
        (b"<!DOCTYPE html>\n<p>Log in, please</p>\n", "not a table"),
        (bytes(range(256)) * 8, "not a table"),
        (gzip.compress(written().encode())[:-12], "cut short"),
        (b"PAR1 and then nothing", "damaged"),
        (zipped({"photo.png": "x"}), "holds 0"),
        ('{"Date": 1}\n{"Date": \n', "Line 2"),
        (written() + "2024-02-02,Quay, West,51.5\n", "Line 6 .* more cells"),
        (written() + '2024-02-02,"Quay,51.5\n2024-02-03,Mill,51.5\n', "quotation mark"),
        (written() + "2024-02-02,Qu", "cut short"),
        (written().replace("Latitude", "Latitud"), "Did you mean 'Latitud'"),
        (written([HEADER, *[["31 Smarch 2024", "Quay", "1"]] * 9, *ROWS]), "Smarch"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(CrimecastError, match=cause):
        load(content)


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a.csv": content})])
def test_a_file_that_unpacks_without_end_is_refused(load, monkeypatch, pack):
    monkeypatch.setattr(limits, "ANY_EXPANSION_BYTES", limits.MEGABYTE)
    with pytest.raises(CrimecastError, match="times its size"):
        load(pack(b"0,0\n" * limits.MEGABYTE))


def test_the_limits_on_a_row(load):
    with pytest.raises(CrimecastError, match="line longer"):
        load("a" * (limits.MAX_ROW_BYTES + 1))
    with pytest.raises(CrimecastError, match="columns, which is the limit"):
        load(("a," * limits.MAX_COLUMNS + "a\n") * 2)


@given(st.lists(st.sampled_from(["\n", "\r\n", "\r"]), min_size=6, max_size=6), st.booleans())
def test_no_mixture_of_line_ends_loses_a_row(load, ends, titled):
    lines = ["Crimes"] * titled + ["n,place", "1,a", "2,b", "3,c", "4,d"]
    content = "".join(line + end for line, end in zip(lines, ends, strict=False))
    rows = load(content, {"n": Text("n"), "place": Text("place")})
    assert sorted(rows) == list(zip("1234", "abcd", strict=True))


def test_no_copy_is_left_behind(load, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert len(load(SAVINGS["zip of months"])) == 3
    with pytest.raises(CrimecastError):
        load(SAVINGS["gzip"], {"day": Day("absent")})
    assert not list(tmp_path.iterdir())


@given(
    st.lists(st.text('ab ,;|\t"\né€'), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_text_survives_any_dialect(load, texts, separator, line_end, encoding):
    rows = [[str(number), f"<{text}>", "x"] for number, text in enumerate(texts)]
    content = written([["n", "text", "more"], *rows], delimiter=separator, lineterminator=line_end)
    loaded = load(content.encode(encoding), {"n": Text("n"), "text": Text("text")})
    assert sorted(loaded) == [(number, text) for number, text, _ in rows]


@given(st.sampled_from(sorted(SAVINGS)), st.floats(0, 1), st.binary(max_size=4), st.integers(0, 9))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(load, saving, where, junk, lost):
    content = SAVINGS[saving]
    content = content.encode() if isinstance(content, str) else content
    place = int(where * len(content))
    with suppress(CrimecastError):
        assert len(load(content[:place] + junk + content[place + lost :])) <= len(ROWS) + 3
