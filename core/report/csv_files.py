"""Write tables as CSV that a spreadsheet can open safely."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from crimecast.sources.database import connect

if TYPE_CHECKING:  # `crimecast sql` starts sooner without pandas
    import pandas as pd

# Text that a spreadsheet would run as a formula. A signed number, such as area "-1", is not.
_FORMULA = r"^(\s*[=@]|[\t\r]|\s*[+-].*[^0-9.])"


def write_csv(table: "pd.DataFrame | duckdb.DuckDBPyRelation", path: Path) -> None:
    """Write UTF-8 with ISO dates, and a leading ' on any text that looks like a formula.

    Timestamps are written as dates, unless the column's name ends in `_at`.
    """
    if not isinstance(table, duckdb.DuckDBPyRelation):
        with connect() as connection:
            write_csv(connection.from_df(table), path)
        return
    columns = (
        _safe(name, str(kind)).alias(name)
        for name, kind in zip(table.columns, table.types, strict=True)
    )
    table.select(*columns).write_csv(str(path), header=True)


def as_text(cell: object) -> object:
    """The same guard for one cell."""
    return f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell, re.DOTALL) else cell


def _safe(name: str, kind: str) -> duckdb.Expression:
    column = duckdb.ColumnExpression(name)
    if kind.startswith("TIMESTAMP") and not name.endswith("_at"):
        return column.cast(duckdb.sqltype("date"))
    if kind == "VARCHAR" or kind.startswith("ENUM"):
        arguments = map(duckdb.ConstantExpression, (_FORMULA, r"'\1", "s"))
        text = column.cast(duckdb.sqltype("varchar"))
        return duckdb.FunctionExpression("regexp_replace", text, *arguments)
    return column
