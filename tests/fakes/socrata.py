"""A Socrata portal. DuckDB runs the queries, so a wrong query gives a wrong answer."""

import re
from datetime import datetime

import duckdb
import pandas as pd

from tests.fakes.server import FakeService, Reply

_MACROS = """
create macro date_trunc_ym(moment) as date_trunc('month', moment)::timestamp;
create macro date_trunc_ymd(moment) as date_trunc('day', moment)::timestamp;
"""
_TOKENS = re.compile(r"('(?:[^']|'')*')|`([^`]*)`|(:id\b|:updated_at\b)")


class FakeSocrata(FakeService):
    """`datasets` maps each id to a frame, which tests may replace or edit between requests."""

    def __init__(self, datasets, token=None):
        super().__init__()
        self.datasets, self.token = datasets, token
        self.withdrawn = set()
        self.updated_at = "2026-01-01T00:00:00.000Z"  # a full replace restamps every row
        self.rows_sent = 0
        self.faults += [_error(202, "still computing"), _error(429, "throttled")]
        self._database = duckdb.connect(config={"threads": 1})
        self._database.execute(_MACROS)

    def respond(self, request):
        match = re.fullmatch(r"/resource/(.+)\.json|/api/v3/views/(.+)/query\.json", request.path)
        dataset = match and (match[1] or match[2])
        token = request.headers.get("x-app-token")
        if dataset in self.withdrawn or (token and token != self.token):
            return _error(403, "permission_denied")
        if dataset not in self.datasets:
            return _error(404, "dataset.missing")
        if match[2] and not token:
            return _error(403, "authentication_required")
        query, limit, offset = _soda_3(request.json()) if match[2] else _soda_2(request.params)
        # The first clause that follows the select list is where the table belongs.
        query = re.sub(r" (?=WHERE |GROUP BY |ORDER BY )|$", " FROM dataset ", query, count=1)
        query = _TOKENS.sub(lambda found: found[1] or f'"{found[2] or found[3]}"', query)
        table = self.datasets[dataset].reset_index(drop=True).rename_axis(":id").reset_index()
        table[":updated_at"] = self.updated_at
        cursor = self._database.cursor()
        cursor.register("dataset", table.sample(frac=1, random_state=len(self.requests)))
        try:
            rows = cursor.execute(f"{query} LIMIT {limit} OFFSET {offset}").fetchall()
        except duckdb.Error as error:
            return _error(400, "soql.analyzer.typechecker.no-such-column", str(error))
        names = [column[0] for column in cursor.description]
        self.rows_sent += len(rows)
        return [
            {name: _encode(cell) for name, cell in zip(names, row, strict=True) if pd.notna(cell)}
            for row in rows
        ]


def _soda_2(params):
    query = f"SELECT {params.get('$select', '*')}"
    for name, words in {"$where": "WHERE", "$group": "GROUP BY", "$order": "ORDER BY"}.items():
        query += f" {words} {params[name]}" if name in params else ""
    return query, int(params.get("$limit", 1000)), int(params.get("$offset", 0))


def _soda_3(body):
    size = body["page"]["pageSize"]
    return body["query"], size, (body["page"]["pageNumber"] - 1) * size


def _encode(cell):
    if isinstance(cell, datetime):
        return cell.isoformat(timespec="milliseconds")
    return cell if isinstance(cell, bool | dict) else str(cell)


def _error(status, code, message=""):
    return Reply({"code": code, "error": True, "message": message}, status)
