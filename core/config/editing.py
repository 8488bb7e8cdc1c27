"""Change crimecast.toml, keeping its comments and its order."""

import os
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import AoT, InlineTable

from crimecast.config.document import parse_config
from crimecast.config.schema import Config
from crimecast.errors import CrimecastError

_MAX_STEPS_UP = 2


def template_text() -> str:
    return files(__package__).joinpath("template.toml").read_text(encoding="utf-8")


class ConfigEditor:
    """Holds changes until `save`, so that a failure leaves the file as it was."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        parse_config(text, path)
        self.document: Any = tomlkit.parse(text if text.endswith("\n") else f"{text}\n")

    @property
    def config(self) -> Config:
        return parse_config(self.document.as_string(), self.path)

    def set(self, table: str, key: str, value: Any) -> None:
        self.document.setdefault(table, tomlkit.table())[key] = value

    def fill_from(self, text: str) -> None:
        """Take from another document whatever this one leaves unset."""
        for key, value in tomlkit.parse(text).items():
            if key not in self.document:
                self.document[key] = value
            elif isinstance(value, Mapping):
                for inner in value:
                    self.document[key].setdefault(inner, value[inner])

    def append(self, array: str, entry: Mapping[str, Any]) -> None:
        """Add a table to an array such as [[sources]]."""
        entries = self.document.setdefault(array, tomlkit.aot())
        if not isinstance(entries, AoT):
            entries.append(_inline(entry))
            return
        entries.append(tomlkit.table())
        entries[-1].trivia.indent = "\n"
        self.update(array, len(entries) - 1, entry)

    def update(self, array: str, index: int, entry: Mapping[str, Any]) -> None:
        table = self.document[array][index]
        for key, value in entry.items():
            if not isinstance(value, Mapping):
                table[key] = value
            elif key in table:
                for dropped in table[key].keys() - value.keys():
                    del table[key][dropped]
                table[key].update(value)
            else:
                table[key] = _inline(value)

    def spell(self, path: Path) -> str:
        """A path as crimecast.toml holds it: relative if it would move with the project."""
        whole = path.expanduser().resolve()
        for steps_up, folder in enumerate(self.path.parents):
            if steps_up <= _MAX_STEPS_UP and folder.name and whole.is_relative_to(folder):
                return Path(*[os.pardir] * steps_up, whole.relative_to(folder)).as_posix()
        return whole.as_posix()

    def save(self) -> None:
        text = self.document.as_string()
        parse_config(text, self.path)
        partial = self.path.with_suffix(f".{os.getpid()}.partial")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_text(text, encoding="utf-8")
            partial.replace(self.path)
        except OSError as error:
            raise CrimecastError(
                f"{self.path} could not be written: {error.strerror}. "
                "Name another folder with --project."
            ) from error


def _inline(entry: Mapping[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    for key, value in entry.items():
        table[key] = _inline(value) if isinstance(value, Mapping) else value
    return table
