"""Write report.xlsx. Numbers and dates are real ones, and text is never a formula or a link."""

from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from crimecast.report.briefing.contents import Briefing
from crimecast.report.briefing.sheets import DATE, TEXT, Sheet, sheets

_HEADER_ROW = 3
_EXCEL_EPOCH = pd.Timestamp("1899-12-30")
_WIDEST = 90


def write_workbook(briefing: Briefing, path: Path) -> None:
    mark = "SIMULATED DATA. " if briefing.config.simulated else ""
    with Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"title": f"{mark}Crime briefing", "comments": briefing.stamp})
        for sheet in sheets(briefing):
            page = book.add_worksheet(sheet.name)
            title = book.add_format({"bold": True, "font_size": 14})
            page.write_string(0, 0, f"{mark}{sheet.name}. {briefing.stamp}", title)
            page.write_string(1, 0, sheet.caption, book.add_format({"font_color": "#5a6572"}))
            _write_table(book, page, sheet)
            page.freeze_panes(_HEADER_ROW + 1, 0)
            page.set_landscape()
            page.fit_to_pages(1, 0)
            page.repeat_rows(0, _HEADER_ROW)


def _write_table(book: Workbook, page: Worksheet, sheet: Sheet) -> None:
    table = sheet.table.reset_index(drop=True)
    heading = {"bold": True, "text_wrap": True, "valign": "top", "bg_color": "#e8edf2", "bottom": 1}
    page.set_row(_HEADER_ROW, 48 if len(sheet.columns) > 8 else 32)
    for column, (name, title, number_format) in enumerate(sheet.columns):
        values, is_text = table[name].dropna(), number_format == TEXT
        longest = max(map(len, map(str, values.unique())), default=0) if is_text else 0
        if number_format == DATE:
            values = (pd.to_datetime(values) - _EXCEL_EPOCH).dt.days
        style = book.add_format(
            {"num_format": number_format, "valign": "top", "text_wrap": longest > _WIDEST}
        )
        page.set_column(column, column, min(max(longest + 2, 13), _WIDEST))
        page.write_string(_HEADER_ROW, column, title, book.add_format(heading))
        write = page.write_string if is_text else page.write_number
        for row, value in values.astype(str if is_text else float).items():
            write(_HEADER_ROW + 1 + row, column, value, style)
    page.autofilter(_HEADER_ROW, 0, _HEADER_ROW + len(table), len(sheet.columns) - 1)
