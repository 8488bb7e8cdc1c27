"""The briefing's size, its share of a run's time, and how quickly its controls answer.

New York is a default run on the 2 km grid. The large city is simulated, to reach 3,000 regions
and 300 topics. The browser figures need `chromium` on the PATH.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import tomlkit
import vl_convert
from playwright.sync_api import Page, sync_playwright

import crimecast
from benchmarks import SHARED_DATA
from crimecast.project import Project
from crimecast.report.briefing.contents import Briefing, read_briefing
from crimecast.report.briefing.files import write_briefing
from crimecast.sources.simulated.city import write_city
from crimecast.sources.simulated.plan import CitySize
from crimecast.warehouse.connection import open_snapshot
from crimecast.warehouse.runs import Run


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def new_york(folder: Path) -> None:
    data = SHARED_DATA / "nyc"
    settings = {
        "timezone": "America/New_York",
        "sources": [{"path": str(data / "felonies_2014_2015.csv.gz")}],
        "regions": {"kind": "grid", "file": str(data / "precincts.geojson")},
    }
    (folder / "crimecast.toml").write_text(tomlkit.dumps(settings), encoding="utf-8")


def large_city(folder: Path) -> None:
    write_city(folder, size=CitySize(days=210, incidents_per_day=400, articles_per_day=15))
    path = folder / "crimecast.toml"
    settings = tomlkit.parse(path.read_text(encoding="utf-8")).unwrap()
    settings["regions"] |= {"grid_km": 0.25, "busiest": 3000}
    settings["forecast"] = {"models": ["ccc-count"]}
    settings["topics"] = {"topics": 300, "chains": 1, "iterations": 10}
    path.write_text(tomlkit.dumps(settings), encoding="utf-8")


def rewrite(folder: Path) -> Briefing:
    """Write the last run's three files again, into the project's own folder."""
    project, last = Project.at(folder), crimecast.open_project(folder).runs().iloc[0]
    run = Run(project, "run", last["run_id"], last["started_at"], folder, last["as_of"].date())
    with open_snapshot(project) as connection:
        briefing = read_briefing(connection, run)
    write_briefing(briefing)
    return briefing


def until_drawn(page: Page, action: Callable[[], object]) -> float:
    drawn = "!document.querySelector('[aria-busy]')"
    return seconds(lambda: (action(), page.wait_for_function(drawn)))


def browse(path: Path) -> list[str]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        actions = [
            lambda: page.goto(path.as_uri()),
            lambda: page.select_option("#map-type", index=1),
            lambda: page.select_option("#map-region", index=1),
        ]
        if b'id="topic-search"' in path.read_bytes():
            actions.append(lambda: page.fill("#topic-search", "court"))
        return [*(f"{until_drawn(page, action):.1f} s" for action in actions), "–"][:4]


def measure(name: str, make: Callable[[Path], None], folder: Path) -> None:
    make(folder)
    command = [sys.executable, "-m", "crimecast.cli", "run", "--project", str(folder)]
    whole = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    briefing = rewrite(folder)
    report = seconds(lambda: rewrite(folder))
    figures = [
        f"{len(briefing.outlook.regions):,}",
        str(len(briefing.topics.table) if briefing.topics else 0),
        f"{(folder / 'report.html').stat().st_size / 1e6:.1f} MB",
        f"{report:.1f} s, {report / whole:.1%} of {whole:.0f} s",
        *browse(folder / "report.html"),
    ]
    print(f"| {name} | {' | '.join(figures)} |", flush=True)


def main() -> None:
    print("| City | Regions | Topics | Page | Writing | Opening | New map | New region | Search |")
    print("|---" * 9 + "|")
    for name, make in (("New York", new_york), ("Simulated", large_city)):
        with tempfile.TemporaryDirectory() as folder:
            measure(name, make, Path(folder))
    once = seconds(vl_convert.javascript_bundle)
    print(f"\nA machine's first report also bundles the charting library, in {once:.1f} s.")


if __name__ == "__main__":
    main()
