"""Find a source's files, and tell without parsing whether one has changed."""

import hashlib
from pathlib import Path

from crimecast.config.files import CrimeFile, CrimeSource
from crimecast.config.texts import TextFile
from crimecast.errors import CrimecastError
from crimecast.sources.tables.limits import check_size
from crimecast.sources.tables.opening import explain_unreadable
from crimecast.sources.tables.unpacking import is_table_name

# A data.police.uk download keeps these beside the crimes.
_NOT_CRIMES = ("-outcomes.csv", "-stop-and-search.csv")


def list_files(path: Path) -> list[Path]:
    """The tables in a folder and its subfolders, in name order. A file gives itself."""
    if not path.is_dir():
        return [path]
    files = sorted(
        file
        for file in path.rglob("*")
        if is_table_name(file.relative_to(path).as_posix())
        and file.is_file()
        and not file.name.lower().removesuffix(".gz").endswith(_NOT_CRIMES)
        and not _is_project_output(file, path)
    )
    if not files:
        raise CrimecastError(f"The folder {path} holds no tables, such as CSV or Excel files.")
    return files


def _is_project_output(file: Path, folder: Path) -> bool:
    return any(
        parent.name == "output" and (parent.parent / "crimecast.toml").is_file()
        for parent in file.parents
        if parent.is_relative_to(folder)
    )


def file_digest(path: Path, settings: CrimeFile | TextFile, timezone: str) -> str:
    """A digest of the file's content, a colon, and one of the settings that say how to read it."""
    with explain_unreadable(path), path.open("rb") as file:
        check_size(path.name, path.stat().st_size)
        content = hashlib.file_digest(file, "sha256").hexdigest()
    reading = settings.model_dump(
        exclude={"path", *CrimeSource.model_fields}, exclude_defaults=True
    )
    reading["columns"] = sorted(settings.columns.items())
    how = hashlib.sha256(repr((sorted(reading.items()), timezone)).encode()).hexdigest()
    return f"{content}:{how[:16]}"
