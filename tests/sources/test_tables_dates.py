from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crimecast.errors import CrimecastError
from crimecast.sources.database import connect
from crimecast.sources.tables import Day, open_table
from crimecast.sources.tables.dates import parse_dates

FORMATS = [
    "%Y-%m-%d", "%Y/%m/%d %H:%M", "%Y%m%d", "%Y%m%d%H%M%S", "%Y-%m-%dT%H:%M:%S.%f", "%m%d%Y",
    "%m/%d/%Y %I:%M:%S %p", "%d/%m/%Y", "%d.%m.%y", "%m/%d/%y %H:%M", "%d-%b-%y", "%B %d, %Y",
    "%A, %d %B %Y", "%d%b%Y:%H:%M:%S", "%a %b %d %H:%M:%S %Y", "%Y %b %d %I:%M:%S %p", "%y%m%d",
    "%d.%m.%Y %H.%M", "%m/%d/%Y %H%M", "%H:%M %d/%m/%Y", "%d/%m/%Y %I %p",
]  # fmt: skip
MOMENTS = st.datetimes(datetime(1995, 1, 1), datetime(2035, 1, 1))


def read(*texts, **options):
    days = parse_dates(texts, label="the test", **options).days
    return [str(days[text]) if text in days else None for text in texts]


@pytest.mark.parametrize("spelling", FORMATS)
@settings(max_examples=8)
@given(MOMENTS)
def test_what_strftime_writes_is_read_back(spelling, start):
    moments = [start + timedelta(hours=31 * step) for step in range(60)]
    texts = [moment.strftime(spelling) for moment in moments]
    assert read(*texts) == [str(moment.date()) for moment in moments]


@pytest.mark.parametrize(
    "expected",
    [
        {"1012015": "2015-01-01", "12312015": "2015-12-31"},
        {"201501": "2015-01-01", "201502.0": "2015-02-01", "201,503": "2015-03-01"},
        {"Jan-24": "2024-01-01", "Feb-24": "2024-02-01", "2024M03": "2024-03-01"},
        {"Jan-05": None, "Jan-12": None, "Jan-19": None},
        {"45292": "2024-01-01", "45293.99": "2024-01-02"},
        {"2024-W02": "2024-01-08", "3rd März 2024": "2024-03-03"},
        {"2024-02-03": "2024-02-03", "04/02/2024": "2024-02-04", "13/02/2024": "2024-02-13"},
        {"2024-02-30": None, "Total": None, "2024": None, "1015-03-02": "1015-03-02"},
        {f"{month:02}/01/2024": f"2024-{month:02}-01" for month in (11, 12)}
        | {f"{month:02}/01/2025": f"2025-{month:02}-01" for month in (1, 2, 3)},
    ],
    ids=lambda expected: next(iter(expected)),
)
def test_columns_as_people_write_them(expected):
    assert read(*expected) == list(expected.values())


@pytest.mark.parametrize(
    "texts", [["01/02/2024", "05/03/2024"], [f"{month:02}/01/2024" for month in range(1, 13)]]
)
def test_a_truly_ambiguous_column_asks_and_names_a_value(texts):
    with pytest.raises(CrimecastError, match=r"'0[12]/0[12]/2024' in the test .*date_order"):
        read(*texts)
    assert read(*texts, order="dmy") != read(*texts, order="mdy")


def test_opposite_orders_in_one_column_are_refused():
    with pytest.raises(CrimecastError, match="opposite order"):
        read("13/01/2024", "14/01/2024", "01/15/2024", "02/03/2024")
    with pytest.raises(CrimecastError, match="opposite order"):
        read("13/01/2024", "02/03/2024", order="mdy")


def test_a_zoned_time_keeps_its_day_until_the_city_has_a_zone():
    assert read("2024-01-01T23:30:00-06:00") == ["2024-01-01"]
    assert read("2024-01-02T05:30:00Z", timezone="America/Chicago") == ["2024-01-01"]
    assert read("1704173400000", timezone="America/Chicago") == ["2024-01-01"]
    assert "`timezone`" in parse_dates(["2024-01-02T05:30:00Z"], label="").notes[0]


def test_midnight_throughout_is_a_plain_date():
    assert read("2024-01-02T00:00:00Z", timezone="America/Chicago") == ["2024-01-02"]


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Kathmandu"])
def test_a_file_of_zoned_times_agrees_with_zoneinfo(tmp_path, zone):
    offsets = [UTC, timezone(timedelta(hours=-6)), timezone(timedelta(hours=5, minutes=30))]
    start = datetime(2024, 3, 8, tzinfo=UTC)
    moments = [(start + timedelta(minutes=7 * n)).astimezone(offsets[n % 3]) for n in range(900)]
    path = tmp_path / "times.csv"
    path.write_text("at,n\n" + "".join(f"{each.isoformat()},1\n" for each in moments))
    with connect() as connection, open_table(connection, path) as table:
        rows = table.load({"day": Day("at", zone)})
        days = [day for (day,) in connection.execute(f"select day from {rows}").fetchall()]
    assert sorted(days) == [each.astimezone(ZoneInfo(zone)).date() for each in moments]


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(
    [*"0129/-.:, TZ+²٣", "00", "13", "31", "2024", "9999", "0001", "Jan", "pm", "W", "23:59"]
), max_size=12).map("".join), max_size=4))  # fmt: skip
def test_any_text_is_a_date_or_is_not(texts):
    with suppress(CrimecastError):
        days = parse_dates(texts, label="", timezone="Asia/Tokyo").days
        assert all(text in texts and isinstance(day, date) for text, day in days.items())
