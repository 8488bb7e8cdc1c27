"""Open the warehouse, one writer at a time, and publish its copy for readers."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock

from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.sources.database import Connection, connect
from crimecast.sql import migrations, query

_DISK_ERRORS = (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException)


@contextmanager
def open_warehouse(project: Project) -> Iterator[Connection]:
    """Wait for the warehouse, then run the block as one transaction.

    Other commands wait meanwhile, so fetch and fit outside it. It must not be nested.
    """
    with _lock(project), _explaining_disk_errors(), _connect(project) as connection:
        connection.begin()
        yield connection  # on an error, closing rolls back
        connection.commit()


@contextmanager
def open_snapshot(project: Project, **settings: Any) -> Iterator[Connection]:
    """Read the warehouse as the last finished command left it. Blocks nobody."""
    if not project.snapshot_path.is_file():
        raise CrimecastError(f"{project.folder} has no data yet. Run `crimecast ingest` first.")
    with (
        _explaining_disk_errors(),
        connect(project.snapshot_path, read_only=True, **settings) as connection,
    ):
        if _version(connection) < len(migrations()):
            raise CrimecastError("This project has an older format. Run `crimecast ingest` once.")
        yield connection


def refresh_snapshot(project: Project) -> bool:
    """False if a reader holds the old one on a system, such as Windows, that then keeps it."""
    with _lock(project), _explaining_disk_errors():
        _checkpoint(project.warehouse_path)
        try:
            _copy(project.warehouse_path, project.snapshot_path)
        except PermissionError:
            return False
    # A notebook that opened the old one for writing may have left a log, which no longer fits.
    Path(f"{project.snapshot_path}.wal").unlink(missing_ok=True)
    return True


def _lock(project: Project) -> FileLock:
    return FileLock(project.internal("locks") / "warehouse.lock")


@contextmanager
def _explaining_disk_errors() -> Iterator[None]:
    try:
        yield
    except _DISK_ERRORS as error:
        raise CrimecastError(
            f"{error}\nNothing is lost. If the disk is full, make room; if another program has "
            "the file open, close it and open snapshot.duckdb read-only instead. Then run again."
        ) from error


def _connect(project: Project) -> Connection:
    """Open the warehouse for writing, in the current format."""
    path = project.warehouse_path
    try:
        connection = connect(path)
    except duckdb.IOException:
        # Perhaps a notebook is reading it. If so, leave it that file and carry on with a copy.
        connect(path, read_only=True).close()
        _copy(path, path)
        connection = connect(path)
    try:
        version = _version(connection)
    except CrimecastError:
        connection.close()
        raise
    if version == len(migrations()):
        return connection
    connection.close()
    _migrate(project, version)
    return connect(path)


def _migrate(project: Project, version: int) -> None:
    if version:
        _checkpoint(project.warehouse_path)
        _copy(project.warehouse_path, project.folder / f"backup-format-{version}.duckdb")
    with connect(project.warehouse_path) as connection:
        connection.begin()
        for number, name in enumerate(migrations()[version:], start=version + 1):
            connection.execute(query(name))
            connection.execute(query("schema/record_version"), {"version": number})
        connection.commit()


def _checkpoint(path: Path) -> None:
    """Fold in the log that a killed writer left, so that the file alone is whole."""
    if Path(f"{path}.wal").exists():
        with connect(path) as connection:
            connection.execute("checkpoint")


def _copy(source: Path, target: Path) -> None:
    """The target is never seen half written."""
    unfinished = target.with_suffix(".unfinished")
    try:
        shutil.copyfile(source, unfinished)
        with unfinished.open("rb+") as file:
            os.fsync(file.fileno())
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def _version(connection: Connection) -> int:
    if not connection.execute(query("schema/has_version")).fetchall():
        return 0
    [(version,)] = connection.execute(query("schema/version")).fetchall()
    if version > len(migrations()):
        raise CrimecastError(
            f"This warehouse has format {version}, from a newer crimecast; this one reads up to "
            f"format {len(migrations())}. Upgrade crimecast. Nothing was changed."
        )
    return version
