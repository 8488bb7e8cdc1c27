"""Chains and fits on disk, as NumPy archives. Unlike a pickle, loading one runs no code."""

import json
import zipfile
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from scipy import sparse

from crimecast.errors import CrimecastError
from crimecast.models.topics.chain import Chain, start_chain
from crimecast.models.topics.data import TopicData
from crimecast.models.topics.diagnostics import Convergence
from crimecast.models.topics.draws import Draws, Record
from crimecast.models.topics.dynamics import Dynamics, Tuning
from crimecast.models.topics.result import ChainEnd, TopicFit
from crimecast.models.topics.settings import Settings
from crimecast.models.topics.words import Words

_STORED = (Chain, ChainEnd, Convergence, Draws, Dynamics, Record, Settings, TopicFit, Tuning, Words)
_CLASSES = {stored.__name__: stored for stored in _STORED}
_UNREADABLE = (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile)


def save_chain(chain: Chain, path: Path) -> None:
    _save(chain, Path(path))


def resume_chain(data: TopicData, settings: Settings, index: int, path: Path) -> Chain:
    """The chain saved at `path` if it is whole and belongs to this fit; otherwise a new one."""
    try:
        chain = _load(path, Chain)
    except _UNREADABLE:
        return start_chain(data, settings, index)
    if (chain.fingerprint, chain.settings, chain.index) == (data.fingerprint, settings, index):
        return chain
    return start_chain(data, settings, index)


def save_fit(fit: TopicFit, path: Path) -> None:
    _save(fit, Path(path))


def load_fit(path: Path) -> TopicFit:
    try:
        return _load(path, TopicFit)
    except _UNREADABLE as error:
        raise CrimecastError(
            f"The stored topic fit {path} is missing or damaged. Run `crimecast topics` again."
        ) from error


def _save(value: Chain | TopicFit, path: Path) -> None:
    arrays: list[Any] = []
    outline = json.dumps(_outline(value, arrays))
    path.parent.mkdir(parents=True, exist_ok=True)
    # A kill in mid-write leaves the previous file whole.
    unfinished = path.with_name(f"{path.name}.{uuid4().hex}.part")
    try:
        with unfinished.open("wb") as file:
            np.savez(file, *arrays, outline=outline)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _load(path: Path, expected: type) -> Any:
    with Path(path).open("rb") as file, np.load(file) as archive:
        value = _rebuild(json.loads(str(archive["outline"])), archive)
    if not isinstance(value, expected):
        raise TypeError(f"{path} does not hold a {expected.__name__}")
    return value


def _outline(value: Any, arrays: list[Any]) -> Any:
    """A value as JSON, with each array replaced by its place in `arrays`."""
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return ["array", len(arrays) - 1]
    if sparse.issparse(value):
        parts = (value.data, value.indices, value.indptr), value.shape
        return ["sparse", _outline(parts, arrays)]
    if isinstance(value, list):  # of draws, all one shape
        return ["draws", _outline(np.array(value), arrays)]
    if isinstance(value, tuple):
        return ["tuple", [_outline(item, arrays) for item in value]]
    if is_dataclass(value):
        members = {part.name: _outline(getattr(value, part.name), arrays) for part in fields(value)}
        return [type(value).__name__, members]
    return value


def _rebuild(outline: Any, archive: Any) -> Any:
    match outline:
        case ["array", place]:
            return archive[f"arr_{place}"]
        case ["sparse", parts]:
            return sparse.csr_array(*_rebuild(parts, archive))
        case ["draws", stacked]:
            return list(_rebuild(stacked, archive))
        case ["tuple", items]:
            return tuple(_rebuild(item, archive) for item in items)
        case [name, members]:
            return _CLASSES[name](**{key: _rebuild(part, archive) for key, part in members.items()})
    return outline
