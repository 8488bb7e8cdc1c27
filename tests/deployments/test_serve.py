"""`crimecast serve`, for real: its server, its schedules, its API and its UI."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from tests.projects import incidents, make_project

SETTINGS = """
[forecast]
models = ["ccc-count"]
[schedules]
refresh = "* * * * *"
evaluate = ""
topics = ""
"""


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return result


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_serve_runs_schedules_takes_requests_and_shows_them(tmp_path):
    project = make_project(tmp_path, incidents(days=60), SETTINGS)
    environment = {name: value for name, value in os.environ.items() if "PREFECT" not in name}
    environment["PREFECT_RUNNER_POLL_FREQUENCY"] = "2"

    def command(*words):
        return [sys.executable, "-m", "crimecast.cli", *words, "--project", project]

    subprocess.run(command("ingest"), env=environment, check=True)  # with no server up
    serving = subprocess.Popen(
        command("serve", "--port", "0"), env=environment, stdout=subprocess.PIPE, text=True
    )
    try:
        addresses = (re.search(r"http://127.0.0.1:(\d+)", line) for line in serving.stdout)
        address = next(filter(None, addresses))
        ui = address[0]

        def post(path, **body):
            reply = requests.post(f"{ui}/api/{path}", json=body, timeout=60)
            reply.raise_for_status()
            return reply.json()

        def finished(flow):
            ended = {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}}
            return post("flow_runs/filter", flows={"name": {"any_": [flow]}}, flow_runs=ended)

        wait_for(lambda: len(post("deployments/filter")) == 4)
        deployed = {each["name"]: each for each in post("deployments/filter")}
        assert (
            deployed["daily-refresh"]["schedules"][0]["schedule"]["timezone"] == "America/Chicago"
        )
        form = deployed["backfill"]["parameter_openapi_schema"]["properties"]
        assert form["first_day"]["format"] == "date"
        assert form["first_day"]["description"] == "The first day to redo."

        dates = {"first_day": "2024-02-20", "last_day": "2024-02-21"}
        post(f"deployments/{deployed['backfill']['id']}/create_flow_run", parameters=dates)
        assert wait_for(lambda: finished("backfill"))[0]["state_name"] == "Completed"
        scheduled = wait_for(lambda: finished("run"))[0]
        assert (scheduled["auto_scheduled"], scheduled["state_name"]) == (True, "Completed")
        post(f"deployments/{deployed['daily-refresh']['id']}/pause_deployment")

        # 03:00 UTC on the 16th is still the 15th in Chicago, so the 14th is the last whole day.
        slot = {"type": "SCHEDULED", "state_details": {"scheduled_time": "2024-02-16T03:00:00Z"}}
        late = post(f"deployments/{deployed['daily-refresh']['id']}/create_flow_run", state=slot)
        wait_for(lambda: late["id"] in {each["id"] for each in finished("run")})
        as_of = command("sql", "select min(as_of) from runs where command = 'run'")
        assert "2024-02-14" in subprocess.check_output(as_of, text=True)

        subprocess.run(command("ingest"), env=environment, check=True)
        assert len(finished("ingest")) == 2

        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.route(re.compile(r"^(?!http://127\.0\.0\.1:)"), lambda route: route.abort())
            page.goto(f"{ui}/v2/runs")
            name = page.get_by_text("backfill 2024-02-20 to 2024-02-21").first
            expect(name).to_be_visible(timeout=60_000)

        serving.send_signal(signal.SIGINT)
        serving.wait(60)
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", int(address[1])))
    finally:
        serving.terminate()
        serving.wait(60)
