"""One run of a command: its identity, what it has to say, and its row in the warehouse."""

import secrets
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from importlib.metadata import version
from pathlib import Path

from crimecast.project import Project
from crimecast.sources.database import Connection
from crimecast.sql import query


@dataclass
class Run:
    project: Project
    command: str
    run_id: str
    started_at: datetime  # UTC, as the warehouse keeps it
    folder: Path  # where to write its files
    as_of: date | None = None  # the first day of the last period that it used
    summary: list[str] = field(default_factory=list)  # the few lines that the terminal shows
    notes: list[str] = field(default_factory=list)  # caveats, for the terminal and the report

    def note(self, *notes: str) -> None:
        for note in notes:
            if note not in self.notes:
                self.notes.append(note)


def new_run_id(command: str) -> tuple[str, datetime]:
    """An id that sorts by time, and that time."""
    now = datetime.now(UTC).replace(tzinfo=None)
    return f"{now:%Y%m%d-%H%M%S}-{command}-{secrets.token_hex(2)}", now


def record_run(connection: Connection, run: Run) -> None:
    row = {
        "run_id": run.run_id,
        "command": run.command,
        "started_at": run.started_at,
        "as_of": run.as_of,
        "version": version("crimecast"),
        "config": run.project.config.model_dump_json(exclude_defaults=True),
    }
    connection.execute(query("runs/record"), row)
    connection.execute(query("runs/record_notes"), {"run_id": run.run_id, "notes": run.notes})
