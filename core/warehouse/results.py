"""Store forecasts and what is derived from them. Rows are only ever added."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

import duckdb
import pandas as pd

from crimecast.sources.database import Connection
from crimecast.sql import query

Kind = Literal["issued", "backfill", "backtest"]
Role = Literal["published", "alternative", "baseline"]


@dataclass(frozen=True)
class ForecastSet:
    set_id: str  # a fingerprint of the forecasts, so that a rerun stores none twice
    model: str
    role: Role
    kind: Kind
    scheme: str
    data_cutoff: date
    settings: dict[int, dict[str, Any]]  # by horizon


def store_forecasts(
    connection: Connection, run_id: str, forecasts: ForecastSet, rows: Iterable[pd.DataFrame]
) -> None:
    set_id = forecasts.set_id
    if not connection.execute(query("forecasts/set_exists"), {"set_id": set_id}).fetchall():
        labels = {"set_id": set_id, "kind": forecasts.kind, "model": forecasts.model}
        for table in rows:
            append(connection, "forecasts", table, run_id=run_id, **labels)
    row = vars(forecasts) | {"run_id": run_id, "settings": json.dumps(forecasts.settings)}
    connection.execute(query("forecasts/record_set"), row)


def append(connection: Connection, table: str, rows: pd.DataFrame, **constants: str) -> None:
    """Add the columns of `rows` that the table has, with the same `constants` on every row."""
    if rows.empty:
        return
    columns = (
        duckdb.ConstantExpression(constants[name])
        if name in constants
        else duckdb.ColumnExpression(name)
        for name in connection.table(table).columns
    )
    connection.from_df(rows).select(*columns).insert_into(table)


def forecasts_of_run(connection: Connection, run_id: str) -> duckdb.DuckDBPyRelation:
    return connection.sql(query("forecasts/of_run"), params={"run_id": run_id})
