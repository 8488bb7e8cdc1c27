"""Add the files of `run FILE` as sources, and take them back if the warehouse refuses them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from crimecast.cli.terminal import show
from crimecast.errors import CrimecastError
from crimecast.project import Project


@contextmanager
def adding(project: Project, files: Sequence[Path]) -> Iterator[None]:
    if not files:
        yield
        return
    from crimecast.cli.initialise import add_files

    lock = FileLock(project.internal("locks") / "settings.lock")
    with lock:
        before = _settings(project)
        lines = add_files(project, files)
        after = _settings(project)
    show(*lines)
    try:
        yield
    except CrimecastError as error:
        with lock:
            # What another command has written meanwhile must not be undone.
            if before == after or _settings(project) != after or _is_loaded(project):
                raise
            if before is None:
                project.config_path.unlink()
            else:
                project.config_path.write_bytes(before)
        raise CrimecastError(
            f"{error}\nNo source was added. To add one and edit its settings before a run, use "
            "`crimecast init FILE`."
        ) from error


def _settings(project: Project) -> bytes | None:
    return project.config_path.read_bytes() if project.config_path.exists() else None


def _is_loaded(project: Project) -> bool:
    """Files load all together or not at all, so the last one added speaks for the rest."""
    from crimecast.warehouse.connection import open_warehouse
    from crimecast.warehouse.crimes.source_names import counting_sources

    try:
        with open_warehouse(project) as connection:
            loaded = counting_sources(connection, project.config).values()
    except CrimecastError:
        return False
    return project.config.sources[-1] in loaded
