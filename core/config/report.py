"""Settings for the briefing."""

from pydantic import field_validator

from crimecast.config.files import TableFile
from crimecast.config.section import Labels


class Report(TableFile):
    population: str | None = None
    """A table of residents, with a row for each region or district and a column for each group.
    It serves only the equity audit, and is never a predictor."""
    groups: Labels = ()
    """The columns to audit. Left out: every column of numbers."""

    @field_validator("population")
    @classmethod
    def _portable(cls, path: str | None) -> str | None:
        return path and path.replace("\\", "/")
