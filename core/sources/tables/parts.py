"""One sheet, member of a zip, or plain file, and where its header is."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

from crimecast.sources.tables.cells import clean
from crimecast.sources.tables.limits import check_columns

SAMPLE_ROWS = 2000  # from the top
LATER_ROWS = 1000  # from all over the rest, since the top of a sorted file is not typical of it
_MAX_TITLE_ROWS = 50

Row = Sequence[str]


@dataclass(frozen=True)
class Scan:
    """How DuckDB reads a part by itself, with its columns named c0, c1 and so on."""

    query: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Part:
    name: str
    columns: tuple[str, ...]
    sample: Sequence[Row]  # the first rows
    size: int  # in bytes, roughly
    rows: Callable[[], Iterator[Row]] | None  # every row below the header, as wide as it is
    later: Callable[[int], Sequence[Row]]  # about so many rows, evenly spaced, after the sample
    scan: Scan | None = None  # far quicker than `rows`, but only for a tidy file
    separator: str | None = None
    notes: tuple[str, ...] = ()


def evenly_spaced(rows: Callable[[], Iterator[Row]], total: int, wanted: int) -> list[Row]:
    """`Part.later`, for rows whose number is known."""
    if total <= SAMPLE_ROWS:
        return []
    return list(islice(rows(), SAMPLE_ROWS, None, (total - SAMPLE_ROWS) // wanted + 1))


def find_header(rows: Sequence[Row]) -> int | None:
    """The first row, below any titles, that has a name over the columns in use."""
    filled = {
        index: cells
        for index, row in enumerate(rows[: 4 * _MAX_TITLE_ROWS])
        if (cells := {place for place, cell in enumerate(row) if cell.strip()})
    }
    body = [cells for cells in filled.values() if len(cells) > 1]
    if not body:
        return next(iter(filled), None)
    uses = Counter(place for cells in body for place in cells)
    # The first column often has no name: an index, or the corner of a pivot table.
    in_use = {place for place, count in uses.items() if count >= len(body) / 2} - {min(uses)}
    full = [index for index, cells in filled.items() if len(cells & in_use) >= 0.75 * len(in_use)]
    if not full:
        return next(iter(filled))
    with_digits = {index for index in full if any(map(str.isdigit, "".join(rows[index])))}
    # A title can be as wide as a narrow table, but then a row of names follows it.
    if len(with_digits) >= len(full) / 2:
        for index, below in pairwise(full[:10]):
            is_names = index not in with_digits and all(map(clean, rows[index][1:]))
            if is_names and below in with_digits and _only_titles(rows[:index]):
                return index
    return full[0]


def _only_titles(rows: Iterable[Row]) -> bool:
    """Titles start with words. Two rows that start with digits are data."""
    return not any(cell.strip()[:1].isdigit() for row in rows for cell in row[:1])


def name_columns(part_name: str, header: Row) -> tuple[str, ...]:
    """Tidy the headings, and give blank and repeated ones names of their own."""
    check_columns(part_name, len(header))
    seen: Counter[str] = Counter()
    names = []
    for place, heading in enumerate(header, start=1):
        name = " ".join(heading.replace("\ufeff", "").split()) or f"(column {place})"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} (again, column {place})")
    return tuple(names)
