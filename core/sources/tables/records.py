"""Read JSON Lines, JSON lists and GeoJSON points."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from crimecast.errors import CrimecastError
from crimecast.sources.tables import limits
from crimecast.sources.tables.cells import as_text
from crimecast.sources.tables.parts import SAMPLE_ROWS, Part, Row, evenly_spaced, name_columns
from crimecast.sources.tables.text_files import TextFile, not_a_table

Record = dict[str, Any]

_ANOTHER_LINE = re.compile(r"\s*\{[^\n]*\}[ \t]*\n\s*\{")


def looks_like_json(start: str) -> bool:
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*[\[{\]])', start))


def read_records(file: TextFile) -> list[Part]:
    records: Callable[[], Iterator[Record]]
    if _ANOTHER_LINE.match(file.read(limits.MAX_ROW_BYTES)):
        records = partial(_line_records, file)
    else:
        records = partial(iter, _document_records(file))
    # Exports leave out the keys of empty values, so any record may bring a new one.
    keys: dict[str, None] = {}
    total = 0
    for record in records():
        total += 1
        keys.update(dict.fromkeys(record))
        limits.check_columns(file.name, len(keys))

    def rows() -> Iterator[Row]:
        return ([as_text(record.get(key)) for key in keys] for record in records())

    columns = name_columns(file.name, list(keys))
    later = partial(evenly_spaced, rows, total)
    return [Part(file.name, columns, list(islice(rows(), SAMPLE_ROWS)), file.size, rows, later)]


def _line_records(file: TextFile) -> Iterator[Record]:
    for number, line in enumerate(file.lines(), start=1):
        if line.strip():
            yield _flatten(file.name, _parse(file.name, line, number))


def _document_records(file: TextFile) -> list[Record]:
    limits.check_size(file.name, file.size, limits.MAX_IN_MEMORY_BYTES)
    document = _parse(file.name, file.read(), 1)
    if isinstance(document, dict):
        wrappers = ("features", "data", "results", "records", "rows", "items", "articles")
        lists = (document[key] for key in wrappers if isinstance(document.get(key), list))
        document = next(lists, [document])
    return [_flatten(file.name, record) for record in document]


def _parse(name: str, text: str, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise CrimecastError(
            f"Line {line} of {name} is not valid JSON, or the file is cut short. Export it again."
        ) from error


def _flatten(name: str, record: Any) -> Record:
    """Lift nested values to columns named like `location.latitude`."""
    if not isinstance(record, dict):
        raise not_a_table(name)
    if record.get("type") == "Feature":
        record = _feature(name, record)
    elif isinstance(record.get("attributes"), dict):
        record = record["attributes"] | {"geometry": record.get("geometry")}
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict) and "coordinates" not in value:
            flat.update({f"{key}.{inner}": each for inner, each in value.items()})
        else:
            flat[key] = value
    return flat


def _feature(name: str, feature: Record) -> Record:
    properties = feature.get("properties")
    record = dict(properties) if isinstance(properties, dict) else {}
    match feature.get("geometry"):
        case {"type": "Point", "coordinates": [lon, lat, *_]}:
            return record | {"longitude": lon, "latitude": lat}
        case {"type": "MultiPoint", "coordinates": [[lon, lat, *_]]}:
            return record | {"longitude": lon, "latitude": lat}
        case {"type": shape, "coordinates": [_, *_]}:
            raise CrimecastError(
                f"{name} holds {shape} shapes, where a table needs points. "
                "To use boundaries as regions, give them with --regions."
            )
    return record
