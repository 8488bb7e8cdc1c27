"""The commands as a user types them, in this process so that they share one Prefect server."""

import os
import socket
import subprocess
import sys
from io import StringIO

import pandas as pd
import pytest

from crimecast.cli import main
from tests.projects import ask, incidents

pytestmark = pytest.mark.usefixtures("prefect_server")


@pytest.fixture
def crimecast(monkeypatch, capsys):
    """Returns the exit status, which is the message when there is one, and what was printed."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["crimecast", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code, capsys.readouterr().out

    return call


@pytest.fixture
def project(tmp_path, crimecast):
    rows = incidents(days=60).replace("Theft", "=1+1")
    rows[~rows["date"].between("2024-01-20", "2024-01-29")].to_csv(tmp_path / "a.csv", index=False)
    assert crimecast("init", tmp_path / "a.csv", "--project", tmp_path / "town")[0] == 0
    assert crimecast("ingest", "--project", tmp_path / "town")[0] == 0
    return tmp_path / "town"


def test_the_new_york_file_goes_to_a_forecast_in_one_command(crimecast, shared_data, tmp_path):
    status, printed = crimecast(
        "run", shared_data / "nyc" / "felonies_2014_2015.csv.gz", "--project", tmp_path
    )
    assert status == 0
    assert "191,580 loaded" in printed
    latest = tmp_path / "output" / "latest"
    assert pd.read_csv(latest / "counts.csv").groupby("crime_type")["count"].sum().to_dict() == {
        "BURGLARY": 31_799,
        "FELONY ASSAULT": 40_429,
        "GRAND LARCENY": 85_899,
        "ROBBERY": 33_453,
    }
    week = pd.read_csv(latest / "forecasts.csv").query("model == 'ccc-count' and horizon <= 7")
    assert 1300 < week["mean"].sum() < 2100
    assert (latest / "report.html").stat().st_size < 5e6


def test_status_shows_the_span_the_gap_and_the_run(crimecast, project):
    printed = crimecast("status", "--project", project)[1]
    assert "2024-01-01 to 2024-02-29" in printed
    assert "Gaps\n  2024-01-20 to 2024-01-29" in printed
    assert "ingest" in printed


def test_sql_reads_but_cannot_write(crimecast, project, tmp_path):
    printed = crimecast("sql", "select distinct crime_type from counts", "--project", project)[1]
    assert set(pd.read_csv(StringIO(printed))["crime_type"]) == {"Burglary", "Robbery", "'=1+1"}
    for change in ("delete from counts", f"copy counts to '{tmp_path / 'stolen.csv'}'"):
        assert "read-only" in crimecast("sql", change, "--project", project)[0]
    assert not (tmp_path / "stolen.csv").exists()
    assert "empty" in crimecast("sql", " -- a comment", "--project", project)[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"offence,latitude,longitude\nTheft,41.9,-87.7\nTheft,41.8,-87.7\n", "date"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 20, "table"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(crimecast, project, tmp_path, content, cause):
    def state():
        return ask(project, "from counts order by all"), (project / "crimecast.toml").read_text()

    before = state()
    (tmp_path / "bad.csv").write_bytes(content)
    message = crimecast("run", tmp_path / "bad.csv", "--project", project)[0]
    assert "bad.csv" in message
    assert cause in message.removeprefix(f"Error: {tmp_path}")
    assert state() == before


def test_too_short_a_history_is_named_and_loads_nothing(crimecast, tmp_path):
    incidents(days=4).to_csv(tmp_path / "short.csv", index=False)
    message = crimecast("run", tmp_path / "short.csv", "--project", tmp_path / "town")[0]
    assert "needs 14 days" in message
    assert ask(tmp_path / "town", "select count(*) from counts") == [(0,)]


def test_a_refused_first_file_leaves_no_trace_in_the_next(crimecast, tmp_path):
    town = tmp_path / "town"
    incidents(days=4).to_csv(tmp_path / "short.csv", index=False)
    assert "No source was added" in crimecast("run", tmp_path / "short.csv", "--project", town)[0]
    assert not (town / "crimecast.toml").exists()


def test_a_loaded_file_stays_when_a_later_step_fails(crimecast, project, tmp_path, monkeypatch):
    monkeypatch.setattr("crimecast.flows.run.tune_for", lambda *_: {}["horizon"])
    incidents(start="2024-03-01", days=20).to_csv(tmp_path / "march.csv", index=False)
    message = crimecast("run", tmp_path / "march.csv", "--project", project)[0]
    assert "Unexpected KeyError: 'horizon'" in message
    assert "KeyError" in (project / ".crimecast" / "logs" / "prefect.log").read_text()
    assert "march.csv" in (project / "crimecast.toml").read_text()


def test_a_path_that_the_databases_would_misread_is_refused(crimecast, tmp_path):
    assert "cannot hold a '?'" in crimecast("demo", "--project", tmp_path / "why?" / "town")[0]
    assert not list(tmp_path.iterdir())


def test_a_dead_server_is_named(crimecast, project, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PREFECT_API_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/api")
        assert "PREFECT_API_URL" in crimecast("ingest", "--project", project)[0]


def test_output_survives_a_narrow_encoding_and_a_closed_pipe(project):
    def start(*words):
        return subprocess.Popen(
            [sys.executable, "-m", "crimecast.cli", *words, "--project", project],
            env=os.environ | {"PYTHONIOENCODING": "ascii"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    settings = project / "crimecast.toml"
    settings.write_text(settings.read_text().replace('"Town"', '"Łódź"'), encoding="utf-8")
    assert start("status").communicate()[0].startswith(b"??d?")
    with start("sql", "select chr(233) as name from range(1000000)") as query:
        assert query.stdout.read(8) == "name\né\n".encode()
        query.stdout.close()
        assert query.stderr.read() == b""


def test_quick_commands_do_not_import_prefect(project):
    script = (
        "import sys\nfrom crimecast.cli.commands import app\n"
        "for words in (['--help'], ['status'], ['sql', 'select 1'], ['init', '../a.csv']):\n"
        "    app(words, result_action='return_value')\n"
        "assert 'prefect' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=project, check=True)
