"""Rerun a paper's experiments on the project's data."""

from datetime import date
from typing import Literal

from prefect import flow

from crimecast.errors import CrimecastError
from crimecast.flows.study_ccc import study_ccc
from crimecast.flows.study_topics import study_topics
from crimecast.warehouse.runs import Run


@flow(name="study", flow_run_name="study {paper}")
def study(
    project: str,
    paper: Literal["ccc", "topics"],
    quick: bool = False,
    first_day: date | None = None,
    last_day: date | None = None,
    every: int | None = None,
    sweep_every: int | None = None,
    crime_type: str | None = None,
    topics: list[int] | None = None,
    masks: int | None = None,
    iterations: int | None = None,
) -> Run:
    """Rerun a paper's experiments on the project's data."""
    for_ccc = {"from": first_day, "to": last_day, "every": every, "sweep-every": sweep_every}
    for_topics = {
        "crime-type": crime_type,
        "topics": topics,
        "masks": masks,
        "iterations": iterations,
    }
    for option, value in (for_topics if paper == "ccc" else for_ccc).items():
        if value is not None:
            raise CrimecastError(f"--{option} is not an option of `study {paper}`. Leave it out.")
    if paper == "topics":
        return study_topics(project, quick, crime_type, topics, masks, iterations)
    return study_ccc(project, quick, first_day, last_day, every, sweep_every)
