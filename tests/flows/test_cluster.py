import threading
import time
from datetime import date

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from crimecast.flows.backtest import backtest
from tests.projects import incidents, make_project, read

pytestmark = pytest.mark.usefixtures("prefect_server")

RANGE = date(2024, 3, 25), date(2024, 4, 3)


def kill_a_busy_worker(cluster, killed):
    """Kill -9 one of the two processes that this test started, as soon as it has work."""
    for _ in range(6000):
        for nanny in list(cluster.workers.values()):
            state = cluster.scheduler.workers.get(nanny.worker_address)
            if state and state.processing:
                nanny.process.process._process.kill()
                killed.append(nanny.pid)
                return
        time.sleep(0.01)


def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(tmp_path):
    rows = incidents(days=100)
    local = backtest(make_project(tmp_path / "local", rows), *RANGE)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        LocalCluster(**options, dashboard_address="127.0.0.1:0") as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        killed = []
        threading.Thread(target=kill_a_busy_worker, args=(cluster, killed), daemon=True).start()
        settings = f'[compute]\ndask_address = "{cluster.scheduler_address}"'
        remote = backtest(make_project(tmp_path / "remote", rows, settings), *RANGE)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert killed
    assert sum(done.values()) > 5
    for name in ("forecasts", "scores"):
        pd.testing.assert_frame_equal(read(remote, name), read(local, name), rtol=1e-9, atol=1e-12)
