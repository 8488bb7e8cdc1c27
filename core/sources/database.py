"""Open DuckDB with the settings that every stage needs."""

from pathlib import Path
from typing import Any

import duckdb

Connection = duckdb.DuckDBPyConnection


def connect(path: Path | None = None, *, read_only: bool = False, **settings: Any) -> Connection:
    """Open a database, in memory by default, that downloads nothing and prints nothing."""
    config = {"autoinstall_known_extensions": False, **settings}
    connection = duckdb.connect(str(path or ":memory:"), read_only=read_only, config=config)
    connection.execute("set enable_progress_bar = false")
    connection.execute("set TimeZone = 'UTC'")
    return connection
