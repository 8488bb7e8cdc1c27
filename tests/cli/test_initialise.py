import json
import subprocess
import sys

import pytest

from crimecast.cli.initialise import add_files, initialise
from crimecast.config.presets import PRESETS
from crimecast.errors import CrimecastError
from crimecast.project import Project

INCIDENTS = """Date,Offense,Level,Latitude,Longitude
2024-01-14T03:00:00Z,Theft,Low,41.88,-87.63
2024-01-15T18:00:00Z,Robbery,High,41.89,-87.64
2024-01-16T18:00:00Z,Robbery,High,0,0
"""
WEEKLY = "Week,Area,Count\n2024-01-07,Ash,3\n2024-01-14,Ash,4\n2024-01-21,Ash,5\n"


@pytest.fixture
def project(tmp_path):
    return Project.at(tmp_path / "lakeside")


@pytest.fixture
def save(tmp_path):
    def save(name="crimes.csv", text=INCIDENTS):
        path = tmp_path / "données" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return save


def test_a_new_project_knows_its_city_and_columns(project, save):
    lines = initialise(project, [save()])
    [source] = project.config.sources
    assert (project.config.name, project.config.timezone) == ("Lakeside", "America/Chicago")
    assert source.path == "../données/crimes.csv"
    assert source.columns == {
        "date": "Date", "type": "Offense", "lat": "Latitude", "lon": "Longitude"
    }  # fmt: skip
    assert "3 crimes of 2 types, 2024-01-13 to 2024-01-16" in lines[0]


def test_options_become_settings(project, save):
    texts = save("news.jsonl", '{"date": "2024-01-15", "text": "A made-up story of a theft."}')
    options = {"grid_km": 0.5, "period": "week", "types": ["high"], "texts": [texts]}
    initialise(project, [save()], columns={"type": "level"}, **options)
    config = project.config
    assert (config.regions.grid_km, config.period, config.crime.types) == (0.5, "week", ("high",))
    assert project.resolve(config.texts[0].path) == texts
    assert config.sources[0].columns["type"] == "Level"


def test_boundaries_give_the_time_zone_of_a_table_without_points(project, save):
    ring = [[-0.2, 51.4], [0.1, 51.4], [0.1, 51.6], [-0.2, 51.4]]
    shape = {"properties": {"name": "Ash"}, "geometry": {"type": "Polygon", "coordinates": [ring]}}
    regions = save("areas.geojson", json.dumps({"features": [shape]}))
    initialise(project, [save(text=WEEKLY)], regions=regions)
    assert project.config.timezone == "Europe/London"
    assert project.resolve(project.config.regions.file) == regions


def test_weekly_counts_set_the_start_of_the_week(project, save):
    initialise(project, [save(text=WEEKLY)])
    assert project.config.week_start == "sunday"


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "empty"),
        (WEEKLY, {"period": "day"}, "dated by week"),
        (WEEKLY, {"grid_km": 1}, "needs coordinates"),
        (INCIDENTS, {"grid_km": -1}, "grid_km"),
        (INCIDENTS, {"types": ["Robery"]}, "Did you mean 'Robbery'"),
        (INCIDENTS, {"columns": {"data": "Date"}}, "Did you mean 'date'"),
        (INCIDENTS, {"regions": "absent.geojson"}, "no file"),
    ],
)
def test_a_refusal_writes_nothing(project, save, text, options, cause):
    with pytest.raises(CrimecastError, match=cause):
        initialise(project, [save(text=text)], **options)
    assert not project.folder.exists()


def test_adding_keeps_what_the_user_wrote(project, save):
    initialise(project, [save()], columns={"type": "Level"})
    text = project.config_path.read_text(encoding="utf-8").replace("America/Chicago", "Asia/Tokyo")
    project.config_path.write_text(edited := f"# Mine\n{text}# Also mine\n", encoding="utf-8")
    with pytest.raises(CrimecastError):
        add_files(project, [save("good.csv"), save("bad.csv", "")])
    add_files(project, [save()])
    assert project.config_path.read_text(encoding="utf-8") == edited

    add_files(project, [save("later.csv"), save("later.csv"), save("weekly.csv", WEEKLY)])
    assert project.config_path.read_text(encoding="utf-8").startswith(edited)
    _, later, weekly = project.config.sources
    assert (later.columns["type"], weekly.columns["count"]) == ("Level", "Count")


def test_running_again_applies_only_the_options_given(project, save):
    initialise(project, [save()], grid_km=3)
    initialise(project, [], period="month", columns={"type": "Level"})
    [source] = project.config.sources
    assert (project.config.regions.grid_km, project.config.period) == (3, "month")
    assert (source.columns["type"], source.columns["date"]) == ("Level", "Date")


def test_a_folder_is_one_source(project, save):
    file = save()
    initialise(project, [save("weekly.csv", WEEKLY).parent])
    add_files(project, [file])
    assert [source.path for source in project.config.sources] == ["../données"]


@pytest.mark.parametrize("preset", PRESETS)
def test_files_take_the_place_of_a_presets_connectors(tmp_path, project, save, preset):
    initialise(live := Project.at(tmp_path / "live"), [], preset=preset)
    initialise(project, [save()], preset=preset)
    assert "file" not in {source.kind for source in live.config.sources}
    assert [source.kind for source in project.config.sources] == ["file"]
    assert project.config.model_dump(exclude={"sources"}) == live.config.model_dump(
        exclude={"sources"}
    )


def test_prefect_is_not_imported():
    check = "import sys, crimecast.cli.initialise; sys.exit('prefect' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
