"""Crime forecasts by place and type, and the news themes that move with them."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crimecast.notebook import Results


def open_project(folder: str | Path = ".") -> "Results":
    """Read a project's counts, forecasts, scores and topics as DataFrames."""
    from crimecast.notebook import Results  # the command line starts sooner without pandas

    return Results(folder)
