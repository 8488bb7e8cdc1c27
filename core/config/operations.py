"""Settings for unattended runs."""

from typing import Annotated, Literal

from pydantic import PositiveInt

from crimecast.config.connectors import EnvName
from crimecast.config.section import AnyCase, Section

Event = Literal["failure", "stale", "alert"]


class Schedules(Section):
    """Cron expressions in the city's time zone. An empty one turns that schedule off."""

    refresh: str = "0 6 * * *"
    evaluate: str = "0 5 * * 1"
    topics: str = "0 3 2 * *"


class Compute(Section):
    workers: PositiveInt | None = None
    """How many fits run at once. Left out: one for each core, or each thread of the cluster."""
    dask_address: str | None = None
    """A Dask scheduler to send the fits to, such as "tcp://10.0.0.5:8786"."""


class Notify(Section):
    webhook_env: EnvName = "CRIMECAST_WEBHOOK_URL"
    """The environment variable that holds the webhook's address. Unset, nobody is told."""
    on: tuple[Annotated[Event, AnyCase], ...] = ("failure", "stale", "alert")


class Retention(Section):
    outputs: PositiveInt = 30
    """How many run folders to keep in output/. The warehouse keeps every forecast."""
    cache_days: PositiveInt = 45
    """How long to keep finished fits and checkpoints that nothing has used."""
