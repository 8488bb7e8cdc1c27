"""Read a crime file once through, to say what it holds."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from crimecast.config.files import CrimeFile
from crimecast.sources.crime_files.reading import Reading, read_rows
from crimecast.sources.database import connect
from crimecast.sql import query


@dataclass(frozen=True)
class Survey:
    path: Path
    settings: CrimeFile
    reading: Reading
    crimes: int
    first_day: date
    last_day: date
    types: list[str]
    centre: tuple[float, float] | None  # longitude and latitude
    dropped: dict[str, int]  # rows, by reason

    def lines(self) -> list[str]:
        layout = self.reading.layout
        types = "1 type" if len(self.types) == 1 else f"{len(self.types):,} types"
        crimes = "1 crime" if self.crimes == 1 else f"{self.crimes:,} crimes"
        dropped = ", ".join(f"{rows:,} ({reason})" for reason, rows in self.dropped.items())
        return [
            f"{self.path.name}: {layout.shape} by {self.reading.grain}, {crimes} "
            f"of {types}, {self.first_day} to {self.last_day}",
            f"  {layout.describe()}",
            *([f"  Rows set aside: {dropped}"] if dropped else []),
            *(f"  {note}" for note in self.reading.notes),
        ]


def survey(path: Path, settings: CrimeFile, timezone: str) -> Survey:
    with connect() as connection:
        reading = read_rows(connection, path, settings, timezone)
        [(crimes, first_day, last_day, types, lon, lat)], dropped = (
            connection.execute(query(f"reading/{name}").format(rows=reading.rows)).fetchall()
            for name in ("survey", "dropped")
        )
    centre = None if lon is None else (lon, lat)
    return Survey(
        path, settings, reading, crimes, first_day, last_day, types, centre, dict(dropped)
    )
