"""An open table, and the one scan that loads chosen columns from it."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, islice, zip_longest
from typing import Any
from uuid import uuid4

import duckdb

from crimecast.config.files import TableFile
from crimecast.config.section import suggestion
from crimecast.errors import CrimecastError
from crimecast.sources.database import Connection
from crimecast.sources.tables.cells import clean, name_key
from crimecast.sources.tables.delimited import literal_path
from crimecast.sources.tables.fields import Field
from crimecast.sources.tables.parts import LATER_ROWS, SAMPLE_ROWS, Part, Row, Scan
from crimecast.sources.tables.scratch import Scratch
from crimecast.sources.tables.staging import Staging, open_staging
from crimecast.sql import query

# The two columns that a field may name when `load` stacks columns.
HEADING, CELL = "(heading)", "(cell)"


@dataclass(eq=False)
class Table:
    connection: Connection
    name: str
    parts: list[Part]
    settings: TableFile
    scratch: Scratch

    def __post_init__(self) -> None:
        self.columns = self.parts[0].columns
        self.notes = list(dict.fromkeys(note for part in self.parts for note in part.notes))
        if len(self.parts) > 1:
            first, *_, last = (part.name for part in self.parts)
            self.notes.append(f"{len(self.parts)} parts were read as one, '{first}' to '{last}'.")

    @cached_property
    def sample(self) -> dict[str, list[str | None]]:
        """Each column's first values, then some later ones, cleaned and from every part alike."""
        share = LATER_ROWS // len(self.parts) + 1
        first = self._mixed([part.sample for part in self.parts])
        later = self._mixed([part.later(share) for part in self.parts])
        columns = zip(*islice(first, SAMPLE_ROWS), *islice(later, 2 * LATER_ROWS), strict=True)
        cleaned = cache(clean)
        return {
            name: list(map(cleaned, cells))
            for name, cells in zip(self.columns, columns, strict=True)
        }

    def _mixed(self, rows_by_part: list[Sequence[Row]]) -> Iterator[Row]:
        """A row from each part in turn, with its cells in the table's order."""
        ordered = []
        for part, rows in zip(self.parts, rows_by_part, strict=True):
            places = _places(part, self.columns)
            ordered.append([[row[place] for place in places] for row in rows])
        return (row for row in chain.from_iterable(zip_longest(*ordered)) if row and any(row))

    def find(self, *names: str) -> str | None:
        """The first of these that is a column, whatever its case, spaces and punctuation."""
        by_key = {name_key(column): column for column in reversed(self.columns)}
        found = (name if name in self.columns else by_key.get(name_key(name)) for name in names)
        return next(filter(None, found), None)

    def require(self, name: str) -> str:
        if column := self.find(name):
            return column
        hint = suggestion(name, [column[:40] for column in self.columns[:200]])
        raise CrimecastError(f"{self.name} has no column '{name}'. {hint}")

    def load(
        self,
        fields: Mapping[str, Field],
        *,
        stack: Sequence[str] = (),
        then: str = "from typed",
        parameters: Mapping[str, Any] | None = None,
    ) -> str:
        """Load fields into a temporary table, which the caller drops, and return its name.

        The columns in `stack` become a row for each cell, as HEADING and CELL. `then` is a query
        over `typed` that gives the table its last shape.
        """
        loaded = f"loaded_{uuid4().hex}"
        with open_staging(self) as staging:
            self._stage(staging, fields, stack)
            values = [field.convert(staging, name) for name, field in fields.items()]
            typed = f"select {', '.join(values)} from {staging.rows} {' '.join(staging.joins)}"
            self.connection.execute(
                f"create temp table {loaded} as with typed as ({typed})\n{then}", parameters
            ).fetchall()
        return loaded

    def _stage(self, staging: Staging, fields: Mapping[str, Field], stack: Sequence[str]) -> None:
        named = dict.fromkeys(name for field in fields.values() for name in field.columns)
        kept = [name for name in named if name not in (HEADING, CELL)]
        wanted = [*map(self.require, kept), *stack]
        aliases = {name: f"v{place}" for place, name in enumerate(kept)}
        aliases |= {HEADING: "heading", CELL: "cell"}
        staged = ", ".join(
            field.stage(self, name, [aliases[column] for column in field.columns])
            for name, field in fields.items()
        )
        statement = f"create table {staging.rows} as"
        for part in self.parts:
            places = _places(part, wanted)
            try:
                scan = part.scan or self._tidy_copy(part, places)
                _scan(staging, f"{statement} select {staged}", scan, places, stack)
            except (duckdb.InvalidInputException, duckdb.IOException) as error:
                if not (part.rows and part.scan):
                    raise CrimecastError(f"{part.name} is damaged. Export it again.") from error
                # Ragged rows, a footer or mixed line ends: put right what can be, row by row.
                scan = self._tidy_copy(part, places)
                _scan(staging, f"{statement} select {staged}", scan, places, stack)
            statement = f"insert into {staging.rows}"

    def _tidy_copy(self, part: Part, places: list[int]) -> Scan:
        """Write only the wanted columns as plain CSV."""
        assert part.rows
        distinct = list(dict.fromkeys(places))
        path = self.scratch.folder / "tidy.csv"
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
            writer.writerow(distinct)  # DuckDB learns the line ending from the first line
            writer.writerows([row[place] for place in distinct] for row in part.rows())
        columns = {f"c{place}": "varchar" for place in distinct}
        return Scan(
            query("reading/scan_csv"),
            {"path": literal_path(str(path)), "separator": ",", "skip": 1, "columns": columns},
        )


def _places(part: Part, columns: Sequence[str]) -> list[int]:
    """Where a part has these columns: parts of one table may order and spell them differently."""
    exact = {name: place for place, name in enumerate(part.columns)}
    if all(column in exact for column in columns):
        return [exact[column] for column in columns]
    by_key = {name_key(name): place for name, place in exact.items()}
    return [exact.get(column, by_key[name_key(column)]) for column in columns]


def _scan(
    staging: Staging, statement: str, scan: Scan, places: list[int], stack: Sequence[str]
) -> None:
    kept = len(places) - len(stack)
    values = [f"c{place} as v{index}" for index, place in enumerate(places[:kept])]
    parameters = scan.parameters
    if stack:
        cells = ", ".join(f"c{place}" for place in places[kept:])
        rows = query("reading/stack").format(
            values=", ".join([*values, f"[{cells}] as cells"]), scan=scan.query
        )
        parameters = parameters | {"headings": list(stack)}
    else:
        rows = f"select {', '.join(values)} from ({scan.query})"
    staging.run(f"{statement} from ({rows})", **parameters)
