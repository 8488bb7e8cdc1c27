"""What goes wrong when nobody is watching."""

import errno
import multiprocessing
import random
import subprocess
import sys
import time
from datetime import date

import duckdb
import pandas as pd
import pytest
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import ArtifactFilter

from crimecast.errors import CrimecastError
from crimecast.flows.ingest import ingest
from crimecast.flows.run import run
from crimecast.sql import migrations, query
from tests.fakes.cities import preset_city
from tests.fakes.server import FakeService
from tests.projects import ask, call_flow, incidents, make_project, read

pytestmark = pytest.mark.usefixtures("prefect_server")

COUNT_ONLY = '[forecast]\nmodels = ["ccc-count"]\nhorizon = 7'


@pytest.fixture(scope="module")
def start():
    """Start a flow in a process of its own, with the imports already done."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["crimecast.flows.run", "crimecast.flows.backfill"])

    def start_flow(*arguments):
        process = context.Process(target=call_flow, args=arguments)
        process.start()
        return process

    return start_flow


def states(project):
    with get_client(sync_client=True) as client:
        runs = client.read_flow_runs()
    return [each.state_name for each in runs if each.parameters.get("project") == project]


def test_runs_killed_at_many_points_end_as_a_clean_run_does(tmp_path, start):
    rows = incidents(days=60)
    clean = run(make_project(tmp_path / "clean", rows, COUNT_ONLY))
    first = start("run", make_project(tmp_path / "killed", rows.iloc[:1000], COUNT_ONLY))
    began = time.monotonic()
    first.join()
    whole_run, project = time.monotonic() - began, str(tmp_path / "killed")
    files = {path.name for path in (tmp_path / "killed" / "output" / "latest").iterdir()}

    chance = random.Random(0)
    for tenth in range(10):
        make_project(tmp_path / "killed", rows.iloc[: 1100 + 80 * tenth], COUNT_ONLY)
        process = start("run", project)
        process.join(whole_run * (tenth + chance.random()) / 10)
        process.kill()
        process.join()
        assert ask(project, "select sum(count) >= 900 from counts") == [(True,)]
        if (latest := tmp_path / "killed" / "output" / "latest").exists():
            assert files <= {path.name for path in latest.iterdir()}

    finished = run(make_project(tmp_path / "killed", rows, COUNT_ONLY))
    for name in ("counts", "forecasts"):
        pd.testing.assert_frame_equal(read(finished, name), read(clean, name))
    assert "Crashed" in states(project)
    assert "Running" not in states(project)
    assert not any((tmp_path / "killed" / ".crimecast" / "drafts").iterdir())


def test_a_backfill_and_a_run_at_once_both_succeed(tmp_path, start):
    project = make_project(tmp_path, incidents(days=60), COUNT_ONLY)
    both = [start("run", project), start("backfill", project, date(2024, 2, 20), date(2024, 2, 21))]
    for process in both:
        process.join()
    assert [process.exitcode for process in both] == [0, 0]
    assert ask(project, "select sum(count) from counts") == [(len(incidents(days=60)),)]
    assert ask(project, "select command from runs order by 1") == [("backfill",), ("run",)]


@pytest.mark.parametrize("opened", ["snapshot.duckdb", "warehouse.duckdb"])
def test_an_open_notebook_blocks_nothing(tmp_path, opened):
    ingest(make_project(tmp_path, incidents(days=20)))
    script = f"import duckdb; held = duckdb.connect('{opened}', read_only=True); print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", script], cwd=tmp_path, **pipes) as notebook:
        notebook.stdout.readline()
        project = make_project(tmp_path, incidents(days=30))
        ingest(project)
        notebook.communicate(b"\n")
    assert ask(project, "select max(date) from counts") == [(date(2024, 1, 30),)]


def test_a_full_disk_keeps_the_last_results_and_the_next_run_finishes(tmp_path, monkeypatch):
    def fill_up(source, target):
        target.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = read(ingest(make_project(tmp_path, incidents(days=20))), "counts")
    project = make_project(tmp_path, incidents(days=30))
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr("shutil.copyfile", fill_up)
        ingest(project)
    assert pd.read_csv(tmp_path / "output" / "latest" / "counts.csv").equals(before)
    duckdb.connect(tmp_path / "snapshot.duckdb", read_only=True).close()
    assert read(ingest(project), "counts")["date"].max() == "2024-01-30"


def test_a_newer_warehouse_is_refused_and_an_older_one_is_backed_up(tmp_path, monkeypatch):
    project, now = make_project(tmp_path, incidents(days=20)), migrations()
    ingest(project)
    with monkeypatch.context() as patch:
        texts = {"next": "create table added (n integer)"}
        patch.setattr("crimecast.warehouse.connection.migrations", lambda: [*now, "next"])
        patch.setattr("crimecast.warehouse.connection.query", lambda n: texts.get(n) or query(n))
        ingest(project)
    assert ask(project, "select count(*) from added") == [(0,)]
    with duckdb.connect(tmp_path / f"backup-format-{len(now)}.duckdb", read_only=True) as backup:
        assert backup.execute("from counts").fetchall() == ask(project, "from counts")
    with pytest.raises(CrimecastError, match="from a newer crimecast"):
        ingest(project)


def test_old_outputs_are_pruned_but_not_a_users_own_folder(tmp_path):
    project = make_project(tmp_path, incidents(days=20), "[retention]\noutputs = 1")
    (tmp_path / "output" / "2023 notes").mkdir(parents=True)
    last = [ingest(project) for _ in range(2)][-1]
    left = {path.name for path in (tmp_path / "output").iterdir()}
    assert left == {"2023 notes", "latest", last.run_id}


def test_a_corrected_export_is_listed_as_revisions(tmp_path):
    rows = incidents(days=20)
    ingest(make_project(tmp_path, rows))
    revisions = read(ingest(make_project(tmp_path, rows.drop(index=100))), "revisions")
    assert revisions[["date", "change"]].values.tolist() == [[f"{rows['date'][100]:%F}", -1]]


class Webhook(FakeService):
    def respond(self, request):
        return {}


def test_a_failure_reaches_the_webhook(tmp_path, serve, monkeypatch):
    hook = serve(Webhook())
    monkeypatch.setenv("CRIMECAST_WEBHOOK_URL", hook.url)
    with pytest.raises(CrimecastError):
        run(make_project(tmp_path, incidents(days=5)))
    [request] = hook.requests
    assert request.json()["event"] == "failure"
    assert "history is too short" in request.json()["text"]


def test_a_stalled_feed_stops_the_forecast_and_notifies(tmp_path, serve, monkeypatch):
    hook = serve(Webhook())
    monkeypatch.setenv("CRIMECAST_WEBHOOK_URL", hook.url)
    city = preset_city(tmp_path, "chicago", serve, last_day=date(2024, 5, 1), features=False)
    with pytest.raises(CrimecastError, match="stale"):
        run(str(city.project.folder))
    assert [request.json()["event"] for request in hook.requests] == ["stale"]


@pytest.mark.parametrize("preset", ["nyc", "london"])
def test_a_preset_runs_from_its_services_to_a_forecast(tmp_path, serve, preset):
    finished = run(str(preset_city(tmp_path, preset, serve).project.folder))
    assert not [note for note in finished.notes if "failed" in note]
    assert set(read(finished, "ingest")["holds"]) == {"crimes", "features"}
    assert read(finished, "forecasts").query("model == 'ccc-count'")["mean"].gt(0).all()


def test_the_ui_gets_tables_in_which_labels_stay_text(tmp_path):
    rows = incidents(days=90).replace("Robbery", "[x](http://a.example)")
    surge = rows[(rows["date"] >= "2024-03-24") & rows["offence"].str.startswith("[")]
    finished = run(make_project(tmp_path, pd.concat([rows, surge, surge]), COUNT_ONLY))
    with get_client(sync_client=True) as client:
        found = client.read_artifacts(artifact_filter=ArtifactFilter(type={"any_": ["markdown"]}))
    tables = {each.key: each.data for each in found if each.description == finished.run_id}
    assert set(tables) == {"row-ledger", "freshness", "scores", "alerts"}
    assert r"\[x\]\(http\:\/\/a\.example\)" in tables["alerts"]
