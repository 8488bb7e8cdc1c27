"""What a source of features may know about the project."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from crimecast.config.features import Source
from crimecast.errors import CrimecastError
from crimecast.periods import Calendar
from crimecast.project import Project
from crimecast.sources.crime_files import list_files
from crimecast.sources.database import Connection, connect
from crimecast.sources.features.observations import Observations, Part, Window
from crimecast.sources.tables import Table, open_table
from crimecast.sources.tables.limits import check_size
from crimecast.sources.tables.opening import explain_unreadable

Box = tuple[float, float, float, float]  # west, south, east, north
_MONTHS = Calendar("month")


@dataclass(frozen=True)
class Context:
    project: Project
    first_day: date  # of the crime counts
    until: date  # the last day wanted
    box: Box | None  # around the regions; None when they are only names

    @property
    def timezone(self) -> str:
        return self.project.config.timezone

    def digest(self, settings: Source, *more: object) -> str:
        reading = settings.model_dump_json(exclude=settings.NOT_FOR_READING)
        return hashlib.sha256(repr((reading, self.timezone, more)).encode()).hexdigest()

    def files(self, path: str) -> list[Path]:
        if not (resolved := self.project.resolve(path)).exists():
            raise CrimecastError(f"{resolved} does not exist. Correct its path in crimecast.toml.")
        return list_files(resolved)

    def file_parts(
        self, settings: Source, read: Callable[[Path], Observations], *more: object
    ) -> Iterator[Part]:
        """A part for each of a source's files. `more` is whatever else decides how they read."""

        def read_some(file: Path) -> Observations:
            if (found := read(file)).rows.empty:
                raise CrimecastError(f"{file.name} has no row that can be used. Export it again.")
            return found

        folder = self.project.resolve(settings.path or "")
        for file in self.files(settings.path or ""):
            name = file.name if file == folder else file.relative_to(folder).as_posix()
            digest = self.digest(settings, content_digest(file), more)
            yield Part(name, digest, partial(read_some, file))

    def months(self, settings: Source, earliest: date = date.min) -> list[Window]:
        """The calendar months to fetch, newest first, since a forecast needs those most."""
        first = max(settings.start or self.first_day, earliest)
        starts = _MONTHS.between(first, self.until + timedelta(days=1)).tolist()
        return [(start, _MONTHS.shift(start, 1)) for start in reversed(starts)]

    @contextmanager
    def scratch_folder(self) -> Iterator[Path]:
        with TemporaryDirectory(dir=self.project.internal("scratch")) as folder:
            yield Path(folder)

    @contextmanager
    def scratch(self) -> Iterator[Connection]:
        """A database for raw rows, which spills to disk and is gone afterwards."""
        with (
            self.scratch_folder() as folder,
            connect(memory_limit="1GB", temp_directory=str(folder)) as connection,
        ):
            yield connection

    @contextmanager
    def table(self, path: Path, settings: Source) -> Iterator[tuple[Connection, Table]]:
        with self.scratch() as connection, open_table(connection, path, settings) as table:
            yield connection, table


def content_digest(path: Path) -> str:
    with explain_unreadable(path), path.open("rb") as file:
        check_size(path.name, path.stat().st_size)
        return hashlib.file_digest(file, "sha256").hexdigest()
