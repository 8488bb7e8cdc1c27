"""One thing to know about the data's quality."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Finding:
    kind: str
    source: str | None
    message: str
    figures: dict[str, Any] = field(default_factory=dict)
    day: int | None = None  # the first that it concerns


def listing(names: list[str], most: int = 8) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f"'{name}'" for name in names[:most]) + more
