"""Read the saved replies of services."""

import gzip
import json
from pathlib import Path
from typing import Any

from crimecast.errors import CrimecastError

MAX_DOCUMENT_BYTES = 256 * 2**20


def json_document(path: Path) -> Any:
    """The content of a .json or .geojson file, perhaps gzipped. None for any other file."""
    name = path.name.lower()
    if not name.removesuffix(".gz").endswith((".json", ".geojson")):
        return None
    with gzip.open(path) if name.endswith(".gz") else path.open("rb") as file:
        content = file.read(MAX_DOCUMENT_BYTES + 1)
    if len(content) > MAX_DOCUMENT_BYTES:
        raise CrimecastError(
            f"{path.name} holds over {MAX_DOCUMENT_BYTES // 2**20} MiB of JSON. Split it into a "
            "folder of smaller files."
        )
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise CrimecastError(
            f"{path.name} is not whole JSON ({error}). Save it again, as UTF-8."
        ) from error
