"""Load the project's crime files, reading only those that have changed."""

from crimecast.config.files import CrimeFile
from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.sources.crime_files import file_digest, list_files, read_crime_file
from crimecast.sources.database import Connection
from crimecast.warehouse.crimes.source_names import counting_sources, file_source_name, settings_for
from crimecast.warehouse.loads import is_loaded, load_batch


def load_files(connection: Connection, project: Project) -> list[str]:
    """Load what is new, and return notes on files that have gone."""
    config = project.config
    stored = counting_sources(connection, config)
    present = set()
    for entry in config.sources:
        if not isinstance(entry, CrimeFile):
            continue
        root = project.resolve(entry.path)
        if not root.exists():
            if entry not in stored.values():
                raise CrimecastError(f"{root} does not exist. Correct its path in crimecast.toml.")
            continue
        for path in list_files(root):
            name = file_source_name(entry, path.relative_to(root))
            if settings_for(name, config) is not entry:  # also listed alone, with its own settings
                continue
            present.add(name)
            digest = file_digest(path, entry, config.timezone)
            if is_loaded(connection, name, digest):
                continue
            batch = read_crime_file(connection, path, name, digest, entry, config.timezone)
            load_batch(connection, batch, content=digest.partition(":")[0])
            if isinstance(batch.rows, str):
                connection.execute(f"drop table {batch.rows}")
    gone = [
        name
        for name, entry in stored.items()
        if isinstance(entry, CrimeFile) and name not in present
    ]
    if not gone:
        return []
    more = f" and {len(gone) - 3} more" if len(gone) > 3 else ""
    return [f"No longer found: {', '.join(gone[:3])}{more}. The rows loaded earlier still count."]
