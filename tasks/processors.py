"""Where a fit's arithmetic happens: on a thread, in a process, or on a Dask cluster.

The Prefect task stays here in each case and only its arrays travel, so workers need no disk in
common, no warehouse and no route to the Prefect server.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import loky

from crimecast.arrays import on_one_thread
from crimecast.config.operations import Compute
from crimecast.errors import CrimecastError

_CONNECT_SECONDS = 30
# Threads queue for the interpreter between array operations. Processes do not, but each takes
# seconds to start, which only a long sweep repays.
_JOBS_FOR_PROCESSES = 20
_IDLE_SECONDS = 20  # after which a process ends, even if its parent was killed


class Processors(NamedTuple):
    count_at_once: int
    compute: Callable[[partial[Any]], Any]


@contextmanager
def processors(settings: Compute, jobs: int) -> Iterator[Processors]:
    if settings.dask_address is None:
        yield _local(settings.workers or loky.cpu_count(), jobs)
        return
    with _connect(settings.dask_address) as client, warnings.catch_warnings():
        # Dask suggests scattering large arrays, but those would be lost with a killed worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        yield Processors(
            settings.workers or sum(client.nthreads().values()),
            lambda work: client.submit(on_one_thread, work, pure=False).result(),
        )


def _local(workers: int, jobs: int) -> Processors:
    if workers == 1 or jobs < max(_JOBS_FOR_PROCESSES, 4 * workers):
        return Processors(workers, lambda work: work())
    # A large panel is no leak, and a restarted process would have to compile everything again.
    settings = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e12", "OPENBLAS_NUM_THREADS": "1"}
    pool = loky.get_reusable_executor(workers, timeout=_IDLE_SECONDS, env=settings)
    # One task more than there are processes, so that none idles while Prefect keeps its books.
    return Processors(workers + 1, lambda work: pool.submit(on_one_thread, work).result())


def _connect(address: str) -> Any:
    try:
        from prefect_dask import PrefectDaskClient
    except ImportError:
        raise CrimecastError(
            'To use `dask_address`, install the extra from the checkout: pip install ".[dask]"'
        ) from None
    try:
        client = PrefectDaskClient(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise CrimecastError(
            f"No Dask worker answers at {address}: {error}. Start the cluster, or remove "
            "`dask_address` from crimecast.toml to fit on this machine."
        ) from None
    return client
