"""Read CSV and its relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice

from crimecast.errors import CrimecastError
from crimecast.sources.tables.limits import MAX_ROW_BYTES, MEGABYTE
from crimecast.sources.tables.parts import SAMPLE_ROWS, Part, Row, Scan, find_header, name_columns
from crimecast.sources.tables.text_files import TextFile
from crimecast.sql import query

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([,;\t|:^~])', re.IGNORECASE)
_HEAD_BYTES = 4 * MEGABYTE

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))


def read_delimited(file: TextFile) -> list[Part]:
    lines = _first_lines(file)
    if not lines:
        return []
    declared = _SEPARATOR_LINE.match(lines[0])
    separator = declared[1] if declared else max(_SEPARATORS, key=partial(_fit, lines[:200]))
    head = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    above = [[] if _is_remark(row) else row for row in head]
    header = find_header(above)
    if header is None:
        return []
    columns = name_columns(file.name, head[header])
    rows = partial(_rows, file, separator, header, len(columns))
    # DuckDB knows only UTF-8, and skips too much unless each row to skip is one plain line.
    top = "".join(cell for row in head[: header + 1] for cell in row)
    line_ends = {line[len(line.rstrip("\r\n")) :] for line in lines[: header + 1]}
    is_plain = all(head[:header]) and len(line_ends) == 1 and not re.search(r'["\r\n]', top)
    scan = Scan(
        query("reading/scan_csv"),
        {
            "path": literal_path(str(file.path)),
            "separator": separator,
            "skip": header + 1,
            "columns": {f"c{place}": "varchar" for place in range(len(columns))},
        },
    )
    is_utf8 = file.encoding == "utf-8"
    return [
        Part(
            file.name,
            columns,
            list(islice(rows(), min(SAMPLE_ROWS, len(head)))),
            file.size,
            rows,
            partial(_later_rows, file, separator, len(columns), lines),
            scan if is_plain and is_utf8 and len(columns) > 1 else None,
            separator,
            () if is_utf8 else (f"The text was read as {file.encoding}.",),
        )
    ]


def literal_path(path: str) -> str:
    """DuckDB takes a path as a pattern, so "crimes [1].csv" would name "crimes 1.csv"."""
    return re.sub(r"[\[*?]", r"[\g<0>]", path)


def _is_remark(row: Row) -> bool:
    return bool(row) and (row[0].lower().startswith("sep=") or bool(re.match("# .* ", row[0])))


def _first_lines(file: TextFile) -> list[str]:
    lines, size = [], 0
    for line in islice(file.lines(), SAMPLE_ROWS):
        lines.append(line)
        size += len(line)
        if size > _HEAD_BYTES:
            break
    return lines


def _fit(lines: list[str], separator: str) -> tuple[bool, int, int]:
    """The true separator splits most rows alike, the header among them."""
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        widths = [len(row) for row in rows if row]
    except csv.Error:
        widths = []
    split = Counter(width for width in widths if width > 1)
    if not split:
        return False, -len(lines), 0
    width, count = split.most_common(1)[0]
    first = next(index for index, each in enumerate(widths) if each >= width)
    return split.total() >= len(widths) / 2, -first, count


def _rows(file: TextFile, separator: str, header: int, width: int) -> Iterator[Row]:
    reader = csv.reader(file.lines(), delimiter=separator, skipinitialspace=True, strict=True)
    overlong_line, line = None, 0
    short_rows, row = 0, list[str]()
    try:
        for row in islice(reader, header + 1, None):
            line = reader.line_num
            if len(row) > width and any(map(str.strip, row[width:])):
                # Prose below the table is kept whole, as a row that holds no values.
                overlong_line = overlong_line or line
                if not re.match(r"\D{4}", row[0]) or not row[0].strip().count(" "):
                    raise _too_many_cells(file.name, line, width)
                row = [separator.join(row)]
            elif overlong_line and len(row) >= width > 1 and row[1].strip():
                raise _too_many_cells(file.name, overlong_line, width)
            if len(row) == width:
                yield row
            elif any(map(str.strip, row)):
                short_rows += len(row) < width
                yield (row + [""] * width)[:width]
    except csv.Error as error:
        raise CrimecastError(
            f"{file.name} has a stray or unclosed quotation mark after line {line or header + 1}. "
            "Correct it, or export the file again."
        ) from error
    if short_rows == 1 and 1 < len(row) < width and re.fullmatch(r"\S*\d[\d\s:APM]*", row[0]):
        raise CrimecastError(
            f"{file.name} is cut short: its last line has {len(row)} of {width} cells. "
            "Download or export it again."
        )


def _later_rows(
    file: TextFile, separator: str, width: int, first_lines: list[str], wanted: int
) -> list[Row]:
    """A line that is only part of a row with line breaks in it has the wrong width, and is left."""
    start = len("".join(first_lines).encode(file.encoding, errors="replace"))
    left = (file.size - start) * len(first_lines) // start
    lines = file.lines_across(start, min(wanted, left))
    rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines)
    return [row for row in rows if len(row) == width]


def _too_many_cells(name: str, line: int, width: int) -> CrimecastError:
    return CrimecastError(
        f"Line {line} of {name} has more cells than the {width} in its header. "
        "Put quotation marks round any value that holds the separator, or export the file again."
    )
