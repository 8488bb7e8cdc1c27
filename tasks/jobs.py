"""Fan work out as one task each, and keep whatever finishes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from prefect.futures import PrefectFuture, as_completed
from prefect.task_runners import ThreadPoolTaskRunner

from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.tasks.processors import processors
from crimecast.tasks.progress import progress_bar
from crimecast.tasks.step import step
from crimecast.warehouse.cache import Cache, fingerprint

Result = TypeVar("Result")


@dataclass(frozen=True)
class Job(Generic[Result]):
    """Work that takes arrays and returns a result, so that it can run on any machine."""

    name: str  # shown in the UI and in errors: name the model, its parameters and its dates
    work: partial[Result]  # of a module-level function; Prefect does not look inside a partial
    keep: bool = True  # whether to store the result, so that the same work is never done twice


def fan_out(project: Project, title: str, jobs: Sequence[Job[Result]]) -> list[Result]:
    """Run the jobs not already done, and return every result in order.

    If any fail, the rest still finish and are kept, and the error names those that failed.
    """
    cache = Cache(project)
    keys = [fingerprint(job.work) if job.keep else None for job in jobs]
    results: list[Any] = [cache.get(key) if key else None for key in keys]
    waiting = [index for index, result in enumerate(results) if result is None]
    if not waiting:
        return results

    failures: list[tuple[str, Exception]] = []
    with (
        progress_bar(title) as progress,
        processors(project.config.compute, len(waiting)) as (count_at_once, compute),
        ThreadPoolTaskRunner[Any](max_workers=count_at_once) as runner,
    ):
        futures: dict[PrefectFuture[Any], int] = {
            runner.submit(train, {"job": jobs[index], "compute": compute}): index
            for index in waiting
        }
        for done, future in enumerate(as_completed(list(futures)), start=1):
            index = futures[future]
            try:
                results[index] = future.result()
            except Exception as error:
                failures.append((jobs[index].name, error))
            else:
                if key := keys[index]:
                    cache.put(key, results[index])
            progress(done, len(waiting))
    if failures:
        raise _failure(failures, len(jobs)) from failures[0][1]
    return results


@step("{job.name}")
def train(job: Job[Result], compute: Callable[[partial[Result]], Result]) -> Result:
    return compute(job.work)


def _failure(failures: list[tuple[str, Exception]], jobs: int) -> CrimecastError:
    named = "\n".join(f"  {name}: {error or type(error).__name__}" for name, error in failures[:5])
    return CrimecastError(
        f"{len(failures)} of {jobs} tasks failed:\n{named}\n"
        "The finished fits are kept, so a rerun repeats only those that failed."
    )
