"""Read the sheets of Excel and OpenDocument workbooks."""

from functools import partial
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from crimecast.errors import CrimecastError
from crimecast.sources.tables import limits
from crimecast.sources.tables.cells import as_text
from crimecast.sources.tables.parts import (
    SAMPLE_ROWS,
    Part,
    evenly_spaced,
    find_header,
    name_columns,
)


def read_workbook(name: str, path: Path) -> list[Part]:
    limits.check_size(name, path.stat().st_size, limits.MAX_IN_MEMORY_BYTES)
    has_merges = not name.lower().endswith(".ods")  # calamine cannot tell them there
    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
            sheets = [
                _read_sheet(workbook.get_sheet_by_name(sheet.name, load_merged_cells=has_merges))
                for sheet in workbook.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            ]
    except CalamineError as error:
        raise CrimecastError(
            f"{name} is not a table that can be opened ({error}). "
            "Save it as a workbook with no password, or as CSV."
        ) from error
    return [sheet for sheet in sheets if sheet]


def _read_sheet(sheet: CalamineSheet) -> Part | None:
    if sheet.total_height * sheet.total_width > limits.MAX_CELLS:
        raise CrimecastError(
            f"The sheet '{sheet.name}' has more than {limits.MAX_CELLS:,} cells, which is the "
            "limit. Save it as CSV."
        )
    rows = [list(map(as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    # A label merged down several rows belongs to each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    header = find_header(rows)
    if header is None:
        return None
    body = [row for row in rows[header + 1 :] if any(row)]
    columns = name_columns(sheet.name, rows[header])
    size = 8 * len(body) * len(columns)
    every_row = partial(iter, body)
    later = partial(evenly_spaced, every_row, len(body))
    return Part(sheet.name, columns, body[:SAMPLE_ROWS], size, every_row, later)
