"""The manual's examples work, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from pydantic import BaseModel

from crimecast.cli.commands import app
from crimecast.config.document import parse_config
from crimecast.config.schema import Config
from crimecast.project import Project
from crimecast.tensors.build import read_panel
from crimecast.warehouse.connection import open_snapshot
from tests.planted_topics import planted_city
from tests.projects import incidents

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```(?:{language})\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh|bash|console")).replace("\\\n", " ")
    found = re.findall(r"^(?:\$ |uv run )?crimecast (.*)", lines, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in found]


@every_page
def test_settings_and_commands_are_valid(page):
    for block in blocks(page, "toml"):
        parse_config(block, page)
    for words in commands(page):
        app.parse_args(words, exit_on_error=False)


@every_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in titles
            ]


def test_every_setting_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    defaults = [field.default for field in Config.model_fields.values()]
    sections = [Config, *(type(each) for each in defaults if isinstance(each, BaseModel))]
    keys = {key for section in sections for key in section.model_fields}
    assert not [key for key in keys if not re.search(rf"[`\[\n]{key}( =|[`\]])", manual)]


def test_the_tutorial_runs_and_so_does_the_python_on_its_project(
    tmp_path, monkeypatch, prefect_server
):
    monkeypatch.chdir(tmp_path)
    rows = incidents(days=182)
    rows[rows["date"] < "2024-06-01"].to_csv("incidents.csv", index=False)
    rows[rows["date"] >= "2024-05-25"].to_csv("june.csv", index=False)
    for words in commands(ROOT / "docs" / "tutorial.md"):
        app(words, result_action="return_value", exit_on_error=False)
    briefing = tmp_path / "town" / "output" / "briefing"
    assert {"report.html", "track_record.csv"} <= {path.name for path in briefing.iterdir()}

    town, city = Project.at("town"), planted_city(0, periods=12, articles_per_period=4)
    with open_snapshot(town) as connection:
        given = {"panel": read_panel(connection, town.config)}
    given |= {name: getattr(city, name) for name in ("word_counts", "article_periods", "counts")}
    for page in PAGES:
        exec("".join(blocks(page, "python")), dict(given))
