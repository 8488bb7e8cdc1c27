"""Read a text file's lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from crimecast.errors import CrimecastError
from crimecast.sources.tables.limits import MAX_ROW_BYTES, MEGABYTE

_ENCODINGS = ["utf-8", "windows-1252"]  # what portals and Excel write, if not UTF-16


@dataclass(frozen=True)
class TextFile:
    name: str
    path: Path
    encoding: str

    @classmethod
    def at(cls, name: str, path: Path, encoding: str | None) -> "TextFile":
        if encoding:
            return cls(name, path, encoding)
        found = UnicodeDammit(_telling_block(path), user_encodings=_ENCODINGS).original_encoding
        return cls(name, path, found or "utf-8")

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def lines(self) -> Iterator[str]:
        try:
            with self.path.open(encoding=self.encoding, newline="") as file:
                while line := file.readline(MAX_ROW_BYTES):
                    if len(line) == MAX_ROW_BYTES:
                        raise CrimecastError(
                            f"{self.name} has a line longer than {MAX_ROW_BYTES // MEGABYTE} MB, "
                            "which is the limit. Check that it is a table with a line to a row."
                        )
                    yield line.removeprefix("\ufeff")
        except UnicodeError as error:
            raise self._undecodable() from error

    def lines_across(self, start: int, count: int) -> list[str]:
        """Whole lines from evenly spaced places after a byte."""
        found = []
        length = self.size - start
        with self.path.open(encoding=self.encoding, errors="replace") as file:
            for step in range(count):
                file.seek((start + length * step // count) // 2 * 2)  # even, for UTF-16
                file.readline(MAX_ROW_BYTES)
                found.append(file.readline(MAX_ROW_BYTES // 2))
        return [line for line in found if line.endswith("\n") and "\0" not in line]

    def read(self, characters: int = -1) -> str:
        try:
            with self.path.open(encoding=self.encoding) as file:
                return file.read(characters).removeprefix("\ufeff")
        except UnicodeError as error:
            raise self._undecodable() from error

    def _undecodable(self) -> CrimecastError:
        return CrimecastError(
            f"{self.name} is not a table, or not {self.encoding} text throughout. "
            'Save it as UTF-8, or set `encoding`, such as "cp1252", in crimecast.toml.'
        )


def not_a_table(name: str) -> CrimecastError:
    return CrimecastError(
        f"{name} is not a table. Give a CSV, TSV, Excel, Parquet, JSON Lines or GeoJSON file. "
        "If it is one, save it as UTF-8, or set `encoding` beside its path in crimecast.toml."
    )


def _telling_block(path: Path) -> bytes:
    """The first stretch of a file that is not plain ASCII, so that a large one is never held."""
    with path.open("rb") as file:
        while block := file.read(MEGABYTE):
            if not block.isascii():
                for _ in range(1000):  # on to the end of a character
                    block += b"" if block[-1:].isascii() else file.read(2)
                return block
    return b"plain ASCII"
