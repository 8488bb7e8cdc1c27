"""A sweep of 200 CCC fits: in a plain loop, and as Prefect tasks on one worker and on two."""

import os
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.cities import new_york
from crimecast.deployments.server import any_server
from crimecast.evaluation.rolling import Choice, fit_block
from crimecast.models import ccc
from crimecast.project import Project

TASKS = 200
ORIGINS_EACH = 7  # as when parameters are chosen


def sweep() -> list[partial]:
    panel = new_york(2.0, "day", None).until(300)
    origins = np.arange(panel.periods - ORIGINS_EACH, panel.periods)
    base = ccc.default_grid(panel)[1]
    choices = [
        Choice("ccc", (1,), replace(base, cross_type=float(strength)))
        for strength in np.geomspace(0.01, 0.1, TASKS)
    ]
    return [partial(fit_block, panel, choice, origins) for choice in choices]


def as_tasks(folder: Path, work: list[partial], workers: int) -> float:
    from prefect import flow

    from crimecast.tasks.jobs import Job, fan_out

    @flow
    def timed_sweep() -> float:
        began = time.perf_counter()
        fan_out(Project.at(folder), "Sweep", [Job(f"fit {n}", each) for n, each in enumerate(work)])
        return time.perf_counter() - began

    folder.mkdir()
    (folder / "crimecast.toml").write_text(f"[compute]\nworkers = {workers}", encoding="utf-8")
    return timed_sweep()


def main() -> None:
    os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "CRITICAL"
    work = sweep()
    work[0]()  # loads the compiled kernels
    began = time.perf_counter()
    for each in work:
        each()
    plain = time.perf_counter() - began
    with tempfile.TemporaryDirectory() as name, any_server(Project.at(name)) as wait_until_ready:
        wait_until_ready()
        one, two = (as_tasks(Path(name) / str(workers), work, workers) for workers in (1, 2))
        from crimecast.flows.lifecycle import send_remaining_logs

        send_remaining_logs()
    print(f"| {TASKS} tasks of {ORIGINS_EACH} origins, New York | Seconds | |\n|---|---:|---|")
    print(f"| A plain loop | {plain:.1f} | |")
    print(f"| Tasks on one worker | {one:.1f} | {one / plain - 1:+.1%} for orchestration |")
    print(f"| Tasks on two workers | {two:.1f} | {one / two:.2f} times as fast as one |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
