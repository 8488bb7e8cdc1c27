"""Open the warehouse, one writer at a time, and publish its copy for readers."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from filelock import FileLock

from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.sources.database import Connection, connect
from crimecast.sql import migrations, query


@contextmanager
def open_warehouse(project: Project) -> Iterator[Connection]:
    """Wait for the warehouse, then run the block as one transaction.

    Other commands wait meanwhile, so fetch and fit outside it. It must not be nested.
    """
    with _lock(project):
        _migrate(project)
        with connect(project.warehouse_path) as connection:
            connection.begin()
            yield connection  # on an error, closing rolls back
            connection.commit()


@contextmanager
def open_snapshot(project: Project, **settings: Any) -> Iterator[Connection]:
    """Read the warehouse as the last finished command left it. Blocks nobody."""
    if not project.snapshot_path.is_file():
        raise CrimecastError(f"{project.folder} has no data yet. Run `crimecast ingest` first.")
    with connect(project.snapshot_path, read_only=True, **settings) as connection:
        _version(connection)
        yield connection


def refresh_snapshot(project: Project) -> None:
    partial = project.snapshot_path.with_suffix(".partial")
    with _lock(project):
        _checkpoint(project)
        shutil.copyfile(project.warehouse_path, partial)
        partial.replace(project.snapshot_path)


def _lock(project: Project) -> FileLock:
    return FileLock(project.internal("locks") / "warehouse.lock")


def _checkpoint(project: Project) -> None:
    """Fold in the log that a killed writer left, so that the file alone is whole."""
    with connect(project.warehouse_path) as connection:
        connection.execute("checkpoint")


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


def _migrate(project: Project) -> None:
    with connect(project.warehouse_path) as connection:
        version = _version(connection)
    if version == len(migrations()):
        return
    if version:
        _checkpoint(project)
        shutil.copyfile(project.warehouse_path, project.folder / f"backup-format-{version}.duckdb")
    with connect(project.warehouse_path) as connection:
        connection.begin()
        for number, name in enumerate(migrations()[version:], start=version + 1):
            connection.execute(query(name))
            connection.execute(query("schema/record_version"), {"version": number})
        connection.commit()
