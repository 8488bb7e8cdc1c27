"""Tell a file's format from its content, and gather its parts into tables."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from crimecast.config.files import TableFile
from crimecast.errors import CrimecastError
from crimecast.sources.database import Connection
from crimecast.sources.tables.cells import name_key
from crimecast.sources.tables.delimited import read_delimited
from crimecast.sources.tables.parquet import read_parquet
from crimecast.sources.tables.parts import Part
from crimecast.sources.tables.records import looks_like_json, read_records
from crimecast.sources.tables.scratch import Scratch
from crimecast.sources.tables.table import Table
from crimecast.sources.tables.text_files import TextFile, not_a_table
from crimecast.sources.tables.unpacking import Unpacker, first_bytes
from crimecast.sources.tables.workbooks import read_workbook

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


@contextmanager
def open_table(
    connection: Connection, path: Path, settings: TableFile | None = None
) -> Iterator[Table]:
    """The main table in a file. Sheets or members with the same columns are read as one."""
    with open_tables(connection, path, settings) as (largest, *others):
        largest.notes += left_out(others)
        yield largest


@contextmanager
def open_tables(
    connection: Connection, path: Path, settings: TableFile | None = None
) -> Iterator[list[Table]]:
    """Every table in a file, largest first. Temporary copies are removed on leaving."""
    settings = settings or TableFile()
    with Scratch() as scratch:
        with explain_unreadable(path):
            parts = [
                part
                for name, file in Unpacker(path, scratch).files()
                for part in _read_parts(connection, name, file, settings)
            ]
        alike: dict[frozenset[str], list[Part]] = {}
        for part in _chosen(path.name, parts, settings.sheet):
            alike.setdefault(frozenset(map(name_key, part.columns)), []).append(part)
        groups = sorted(alike.values(), key=lambda group: -sum(part.size for part in group))
        yield [Table(connection, path.name, group, settings, scratch) for group in groups]


@contextmanager
def explain_unreadable(path: Path) -> Iterator[None]:
    if not path.is_file():
        raise CrimecastError(f"There is no file at {path}. Check the path.")
    try:
        yield
    except csv.Error as error:
        raise not_a_table(path.name) from error
    except OSError as error:
        raise CrimecastError(
            f"{path} could not be read: {error.strerror or error}. "
            "If another program has it open, close it there."
        ) from error


def left_out(tables: list[Table]) -> list[str]:
    """A note that names the sheets or members that were not read."""
    names = [part.name for table in tables for part in table.parts]
    if not names:
        return []
    shown = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
    return [f"Left out, as the columns differ: {shown}. Set `sheet` to choose another."]


def _read_parts(connection: Connection, name: str, path: Path, settings: TableFile) -> list[Part]:
    start = first_bytes(path)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(name, path)
    if start.startswith(b"PAR1"):
        return read_parquet(connection, name, path)
    file = TextFile.at(name, path, settings.encoding)
    opening = file.read(1000)
    is_binary = len(_CONTROL.findall(opening)) > 0.02 * len(opening)
    if is_binary or opening.lstrip().lower().startswith(("%pdf", "<!", "<?xml", "<html")):
        raise not_a_table(name)
    return read_records(file) if looks_like_json(opening) else read_delimited(file)


def _chosen(name: str, parts: list[Part], pattern: str | None) -> list[Part]:
    if not parts:
        raise CrimecastError(f"{name} is empty. Export it again.")
    filled = [part for part in parts if any(cell.strip() for row in part.sample for cell in row)]
    if not filled:
        raise CrimecastError(
            f"{name} is empty or not a table: it has no rows below its first. Export it again."
        )
    wanted = (pattern or "*").lower()
    chosen = [
        part
        for part in filled
        if part.name.lower() == wanted or fnmatchcase(part.name.lower(), wanted)
    ]
    if not chosen:
        names = ", ".join(part.name for part in filled[:20])
        raise CrimecastError(f"{name} has no sheet '{pattern}'. Set `sheet` to one of: {names}.")
    return chosen
