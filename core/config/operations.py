"""Settings for unattended runs."""

from pydantic import PositiveInt

from crimecast.config.section import Section


class Compute(Section):
    workers: PositiveInt | None = None
    """How many fits run at once. Left out: one for each core."""


class Retention(Section):
    outputs: PositiveInt = 30
    """How many run folders to keep in output/. The warehouse keeps every forecast."""
    cache_days: PositiveInt = 45
    """How long to keep finished fits and checkpoints that nothing has used."""
