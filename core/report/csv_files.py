"""Write tables as CSV that a spreadsheet can open safely."""

from pathlib import Path

import duckdb
import pandas as pd

from crimecast.sources.database import connect

# Text that a spreadsheet would run as a formula. A signed number, such as area "-1", is not.
_FORMULA = r"^(\s*[=@]|[\t\r]|\s*[+-].*[^0-9.])"


def write_csv(table: pd.DataFrame | duckdb.DuckDBPyRelation, path: Path) -> None:
    """Write UTF-8 with ISO dates, and a leading ' on any text that looks like a formula.

    A frame's timestamps are written as dates, unless the column's name ends in `_at`.
    """
    if isinstance(table, pd.DataFrame):
        with connect() as connection:
            write_csv(connection.from_df(table), path)
        return
    columns = (
        _safe(name, str(kind)).alias(name)
        for name, kind in zip(table.columns, table.types, strict=True)
    )
    table.select(*columns).write_csv(str(path), header=True)


def _safe(name: str, kind: str) -> duckdb.Expression:
    column = duckdb.ColumnExpression(name)
    if kind.startswith("TIMESTAMP") and not name.endswith("_at"):
        return column.cast(duckdb.sqltype("date"))
    if kind == "VARCHAR" or kind.startswith("ENUM"):
        arguments = map(duckdb.ConstantExpression, (_FORMULA, r"'\1", "s"))
        text = column.cast(duckdb.sqltype("varchar"))
        return duckdb.FunctionExpression("regexp_replace", text, *arguments)
    return column
