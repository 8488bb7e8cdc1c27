"""How a plain function becomes a Prefect task."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from prefect import Task, task
from prefect.cache_policies import NO_CACHE

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def step(run_name: str) -> Callable[[Callable[Arguments, Result]], Task[Arguments, Result]]:
    """`run_name` is what the UI shows, and may use the arguments: "fit {job.name}".

    Prefect's own cache is off, as hashing a panel for it costs more than many fits do.
    """
    return task(task_run_name=run_name, cache_policy=NO_CACHE, persist_result=False)
