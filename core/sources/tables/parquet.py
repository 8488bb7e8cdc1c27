"""Read Parquet files."""

from pathlib import Path

import duckdb

from crimecast.errors import CrimecastError
from crimecast.sources.database import Connection
from crimecast.sources.tables.delimited import literal_path
from crimecast.sources.tables.parts import SAMPLE_ROWS, Part, Row, Scan, name_columns
from crimecast.sql import query


def read_parquet(connection: Connection, name: str, path: Path) -> list[Part]:
    parameters = {"path": literal_path(str(path))}
    as_text = query("reading/scan_parquet")

    def fetch(statement: str, **values: int) -> tuple[list[str], list[Row]]:
        try:
            cursor = connection.cursor().execute(statement, parameters | values)
            rows: list[Row] = [[cell or "" for cell in row] for row in cursor.fetchall()]
        except duckdb.Error as error:
            raise CrimecastError(f"{name} is a damaged Parquet file. Export it again.") from error
        return [column[0] for column in cursor.description], rows

    def later(wanted: int) -> list[Row]:
        return fetch(query("reading/later_parquet_rows"), first=SAMPLE_ROWS, wanted=wanted)[1]

    headings, sample = fetch(f"from ({as_text}) limit {SAMPLE_ROWS}")
    columns = name_columns(name, headings)
    numbered = ", ".join(f"c{place}" for place in range(len(columns)))
    scan = Scan(f"from ({as_text}) as file({numbered})", parameters)
    return [Part(name, columns, sample, path.stat().st_size, None, later, scan)]
