"""Which stored sources crimecast.toml still lists."""

from datetime import datetime
from pathlib import PurePath

from crimecast.config.connectors import Connector
from crimecast.config.files import CrimeFile
from crimecast.config.schema import Config
from crimecast.sources.database import Connection
from crimecast.sql import query

SourceSettings = CrimeFile | Connector


def file_source_name(entry: CrimeFile, inside: PurePath) -> str:
    """A file's path as the project names it, so that the project's folder can move."""
    return (PurePath(entry.path) / inside).as_posix()


def settings_for(name: str, config: Config) -> SourceSettings | None:
    """The connector of that name, or else the closest path that holds the file."""
    files = []
    for entry in config.sources:
        if not isinstance(entry, CrimeFile):
            if entry.name == name:
                return entry
        elif PurePath(name).is_relative_to(entry.path):
            files.append(entry)
    return max(files, key=lambda entry: len(PurePath(entry.path).parts), default=None)


def latest_loads(connection: Connection, known_at: datetime = datetime.max) -> dict[str, int]:
    found = connection.execute(query("crimes/latest_loads"), {"known_at": known_at})
    return dict(found.fetchall())


def counting_sources(
    connection: Connection, config: Config, known_at: datetime = datetime.max
) -> dict[str, SourceSettings]:
    """The settings of each stored source that is still listed."""
    listed = {name: settings_for(name, config) for name in latest_loads(connection, known_at)}
    return {name: entry for name, entry in listed.items() if entry is not None}
