"""Finished work, kept on disk under a fingerprint of all that it depends on."""

import dataclasses
import hashlib
import pickle
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

import crimecast
from crimecast.project import Project


def fingerprint(*inputs: Any) -> str:
    """Equal for equal inputs and code, in any process."""
    digest = hashlib.sha256(_code_digest())
    for part in _parts(inputs):
        digest.update(part)
    return digest.hexdigest()[:32]


class Cache:
    def __init__(self, project: Project) -> None:
        self._folder = project.internal("cache")

    def get(self, key: str) -> Any | None:
        path = self._folder / key
        try:
            result = pickle.loads(path.read_bytes())
        except (FileNotFoundError, EOFError, pickle.UnpicklingError):  # a power cut can tear one
            return None
        path.touch()
        return result

    def put(self, key: str, result: Any) -> None:
        unfinished = self._folder / f"{key}.{uuid.uuid4().hex}"
        try:
            unfinished.write_bytes(pickle.dumps(result, protocol=5))
            unfinished.replace(self._folder / key)
        finally:
            unfinished.unlink(missing_ok=True)

    def discard(self, key: str) -> None:
        (self._folder / key).unlink(missing_ok=True)

    def prune(self, unused_days: int) -> None:
        cutoff = time.time() - unused_days * 86_400
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):  # another command may just have removed it
                if path.stat().st_mtime < cutoff:
                    path.unlink()


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray) and value.dtype != object:
        yield f"{value.dtype}{value.shape}".encode()
        yield np.ascontiguousarray(value).reshape(-1).view(np.uint8)
    elif sparse.issparse(value):
        rows = value.tocsr()
        yield from _parts((rows.shape, rows.indptr, rows.indices, rows.data))
    elif isinstance(value, partial):
        yield from _parts((value.func, value.args, value.keywords))
    elif callable(value):
        yield f"{value.__module__}.{value.__qualname__}".encode()
    elif dataclasses.is_dataclass(value):
        fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
        yield from _parts((type(value), fields))
    elif isinstance(value, dict):
        yield from _parts(list(value.items()))
    elif isinstance(value, set | frozenset):
        yield from _parts(sorted(value))
    elif isinstance(value, list | tuple | np.ndarray):
        yield f"[{len(value)}".encode()
        for item in value:
            yield from _parts(item)
    else:
        yield f"{value!r},".encode()


@cache
def _code_digest() -> bytes:
    """An upgrade must not be served results that older code computed."""
    root = Path(crimecast.__file__).parent
    digest = hashlib.sha256()
    for pattern in ("*.py", "tensors/**/*.py", "models/**/*.py", "evaluation/**/*.py"):
        for path in sorted(root.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.digest()
