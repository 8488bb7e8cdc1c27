"""Take the plain files out of gzip and zip files, within the limits."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile
from typing import IO

from crimecast.errors import CrimecastError
from crimecast.sources.tables import limits
from crimecast.sources.tables.scratch import Scratch

TABLE_ENDINGS = {
    ".csv", ".tsv", ".tab", ".psv", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet",
    ".json", ".jsonl", ".ndjson", ".geojson", ".gz", ".zip",
}  # fmt: skip
_WORKBOOK_MEMBERS = frozenset({"[Content_Types].xml", "content.xml"})
_MAX_NESTING = 3


def is_table_name(name: str) -> bool:
    """False for notes, hidden files, and the lock files that Excel leaves beside a workbook."""
    path = PurePosixPath(name.lower())
    hidden = any(step.startswith((".", "~$", "__macosx")) for step in path.parts)
    is_note = path.stem in ("readme", "license", "licence", "notes")
    return path.suffix in TABLE_ENDINGS and not hidden and not is_note


def first_bytes(path: Path, count: int = 8) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


class Unpacker:
    """Unpacks one file into a scratch folder, and counts all that comes out of it."""

    def __init__(self, path: Path, scratch: Scratch) -> None:
        self._path = path
        self._scratch = scratch
        self._packed = path.stat().st_size
        self._unpacked = 0

    def files(self) -> list[tuple[str, Path]]:
        """The name and place of each plain file. One that is not packed gives itself."""
        limits.check_size(self._path.name, self._packed)
        try:
            return list(self._unpack(self._path.name, self._path, 0))
        except (zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, RuntimeError) as error:
            raise CrimecastError(
                f"{self._path.name} is cut short, damaged or locked ({error}). "
                "Download it again, or unpack it yourself."
            ) from error

    def _unpack(self, name: str, path: Path, depth: int) -> Iterator[tuple[str, Path]]:
        start = first_bytes(path)
        if depth < _MAX_NESTING and start.startswith(b"\x1f\x8b"):
            with path.open("rb") as packed, gzip.open(packed) as stream:
                copy = self._copy(stream, packed)
            yield from self._unpack(name, copy, depth + 1)
        elif start.startswith(b"PK\x03\x04"):
            yield from self._unzip(name, path, depth)
        else:
            yield name, path

    def _unzip(self, name: str, path: Path, depth: int) -> Iterator[tuple[str, Path]]:
        with zipfile.ZipFile(path) as archive:
            declared = sum(member.file_size for member in archive.infolist())
            limits.check_expansion(self._path.name, self._packed, self._unpacked + declared)
            if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
                limits.check_size(name, declared, limits.MAX_IN_MEMORY_BYTES)
                yield name, path
                return
            members = sorted(filter(is_table_name, archive.namelist()))
            if not members or len(members) > limits.MAX_MEMBERS or depth >= _MAX_NESTING:
                raise CrimecastError(
                    f"{name} must hold from 1 to {limits.MAX_MEMBERS:,} tables, such as CSV or "
                    f"Excel files, packed at most {_MAX_NESTING} deep. It holds {len(members):,}."
                )
            for member in members:
                with archive.open(member) as stream:
                    yield from self._unpack(member, self._copy(stream), depth + 1)

    def _copy(self, stream: IO[bytes] | gzip.GzipFile, packed: IO[bytes] | None = None) -> Path:
        with NamedTemporaryFile(dir=self._scratch.folder, delete=False) as copy:
            while block := stream.read(limits.MEGABYTE):
                self._unpacked += len(block)
                limits.check_expansion(self._path.name, self._packed, self._unpacked)
                copy.write(block)
                if packed:  # gzip declares no size, so judge it by what it has given so far
                    limits.check_expansion(self._path.name, packed.tell(), copy.tell())
        return Path(copy.name)
