"""A project's folder, and where each thing lives in it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from crimecast.config.document import read_config
from crimecast.config.schema import Config
from crimecast.errors import CrimecastError


@dataclass(frozen=True)
class Project:
    folder: Path

    @classmethod
    def at(cls, folder: str | Path) -> "Project":
        whole = Path(folder).expanduser().resolve()
        if any("?" in part for part in whole.parts[1:]):  # the databases read it as a URL's query
            raise CrimecastError(f"A project's path cannot hold a '?'. Rename or move {whole}.")
        return cls(whole)

    @cached_property
    def config(self) -> Config:
        if not self.config_path.is_file():
            raise CrimecastError(
                f"{self.folder} has no crimecast.toml. Make one with `crimecast init FILE`, "
                "or name another folder with --project."
            )
        return read_config(self.config_path)

    @property
    def config_path(self) -> Path:
        return self.folder / "crimecast.toml"

    @property
    def warehouse_path(self) -> Path:
        return self.folder / "warehouse.duckdb"

    @property
    def snapshot_path(self) -> Path:
        return self.folder / "snapshot.duckdb"

    @property
    def output(self) -> Path:
        return self.folder / "output"

    def internal(self, name: str) -> Path:
        """A folder for working files, such as "cache", "locks" or "logs". Made if absent."""
        folder = self.folder / ".crimecast" / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def resolve(self, path: str) -> Path:
        """A path from crimecast.toml, which is relative to the project."""
        return (self.folder / Path(path).expanduser()).resolve()
