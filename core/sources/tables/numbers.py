"""Decide whether a column's decimal mark is a point or a comma."""

import re
from typing import TYPE_CHECKING

from crimecast.errors import CrimecastError

if TYPE_CHECKING:
    from crimecast.sources.tables.table import Table


def _with_marks(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}"
    return rf"[+-]?(\d*|{grouped})([{decimal}]\d*)?([eE][+-]?\d+)?"


# A number that fits only one of these shows its decimal mark. 1,234 and 1.234 fit both.
PATTERNS = {"with_point": _with_marks(".", ","), "with_comma": _with_marks(",", ".")}


def decimal_mark(examples: dict[str, str], table: "Table", *, label: str, whole: bool) -> str:
    """The mark for numbers such as 1.234, given an example of each spelling in their column.

    The spellings are "plain", "point" and "comma", and "either ." and "either ,".
    """
    unsure = {mark: examples[f"either {mark}"] for mark in ".," if f"either {mark}" in examples}
    if table.settings.decimal or not unsure:
        return table.settings.decimal or "."
    shown = {mark for mark, name in ((".", "point"), (",", "comma")) if name in examples}
    if not shown and whole and len(unsure) == 1:
        [(mark, example)] = unsure.items()
        # Counts have no fractions, though a column may be formatted as 5.000 throughout.
        is_padded = "plain" not in examples and example.endswith("000")
        return mark if is_padded else {".": ",", ",": "."}[mark]
    shown = shown or _shown_nearby(table)
    if len(shown) == 1:
        return shown.pop()
    separator = table.parts[0].separator
    if not shown and (separator == "," or (separator != ";" and "," not in unsure)):
        return "."
    raise CrimecastError(
        f"'{next(iter(unsure.values()))}' in {label} could have a decimal mark or a thousands "
        'separator. Set `decimal = "."` or `decimal = ","` beside its path in crimecast.toml.'
    )


def _shown_nearby(table: "Table") -> set[str]:
    shown = set()
    for text in {text for column in table.sample.values() for text in column[:200] if text}:
        point, comma = (bool(re.fullmatch(pattern, text)) for pattern in PATTERNS.values())
        if point != comma:
            shown.add("." if point else ",")
    return shown
