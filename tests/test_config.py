from pathlib import Path

import pytest

from crimecast.config.document import parse_config, read_config
from crimecast.errors import CrimecastError
from crimecast.tensors.holidays import local_holidays


def parse(text):
    return parse_config(text, Path("crimecast.toml"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[regions]\ngridkm = 2", "regions: unknown key 'gridkm'. Did you mean 'grid_km'"),
        ("[forcast]", "Did you mean 'forecast'"),
        ('[[sources]]\npth = "a.csv"', "Did you mean 'path'"),
        ('timezone = "America/New York"', "Did you mean 'America/New_York'"),
        ("[regions]\ngrid_km = -1", "regions.grid_km"),
        ("period = day", "not valid TOML.*line 1"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(CrimecastError, match=message):
        parse(text)


def test_settings_as_people_type_them(tmp_path):
    path = tmp_path / "crimecast.toml"
    path.write_bytes(b'\xef\xbb\xbfperiod = "Week"\r\n[crime]\r\ntypes = "Robbery"\r\n')
    config = read_config(path)
    assert (config.period, config.crime.types) == ("week", ("Robbery",))


def test_holidays_follow_the_time_zone_unless_they_are_set():
    def days(text):
        return {f"{day:%m-%d}" for day in local_holidays(parse(text), range(2024, 2025))}

    assert "07-04" in days('timezone = "America/Chicago"')
    assert "08-26" in days('timezone = "Europe/London"')
    assert "07-14" in days('timezone = "America/Chicago"\nholidays = "fr"')
    assert days("") == set()
    with pytest.raises(CrimecastError, match="No holidays are known for 'XX'"):
        days('holidays = "XX"')
