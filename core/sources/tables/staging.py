"""The scratch database in which one load does its work."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from crimecast.errors import CrimecastError
from crimecast.sources.database import Connection
from crimecast.sources.tables.cells import BLANKS, PADDING
from crimecast.sql import query

if TYPE_CHECKING:
    from crimecast.sources.tables.table import Table

# Beyond both of these, unreadable values are a way of writing that we do not know, not typos.
_TYPOS_ALLOWED, _TYPO_SHARE = 5, 0.01


@contextmanager
def open_staging(table: "Table") -> Iterator["Staging"]:
    """Work on a cursor of its own, where a failed scan cannot end the caller's transaction."""
    database = f"staging_{uuid4().hex}"
    with table.connection.cursor() as cursor:
        cursor.execute(f"attach ':memory:' as {database}")
        try:
            yield Staging(table, cursor, database)
        finally:
            cursor.execute(f"detach {database}")


class Staging:
    """The staged rows, and the look-up tables that convert them."""

    def __init__(self, table: "Table", cursor: Connection, database: str) -> None:
        self.table = table
        self.cursor = cursor
        self._database = database
        self.joins: list[str] = []
        self.rows = self.new_table()
        self.run(query("reading/prepare"))
        self.run("set variable blanks = $blanks", blanks=list(BLANKS))
        self.run("set variable padding = $padding", padding=PADDING)

    def run(self, statement: str, **parameters: Any) -> list[Any]:
        return self.cursor.execute(statement, parameters or None).fetchall()

    def new_table(self) -> str:
        return f"{self._database}.staged_{uuid4().hex}"

    def uses(self, name: str) -> dict[str, int]:
        """How many rows hold each distinct text in a staged column."""
        return dict(self.run(query("reading/distinct_texts").format(rows=self.rows, name=name)))

    def join(self, lookup: str, name: str) -> str:
        """Replace a staged text by its `value` in a table of (text, value, unread, uses)."""
        self.joins.append(f'left join {lookup} on {lookup}.text = {self.rows}."{name}"')
        return f'{lookup}.value as "{name}", {lookup}.unread as "{name}_unread"'

    def label(self, columns: tuple[str, ...]) -> str:
        named = [f"'{column}'" for column in columns if column[0] != "("]
        return f"column {', '.join(named)} of {self.table.name}" if named else self.table.name

    def check_readable(self, rows: str, columns: tuple[str, ...], kind: str) -> None:
        """Refuse a column of which more is unreadable than typos and footers explain."""
        [(read, unread, example)] = self.run(query("reading/unread").format(rows=rows))
        if example is not None and (not read or unread > max(_TYPOS_ALLOWED, _TYPO_SHARE * read)):
            raise CrimecastError(
                f"Values in {self.label(columns)} cannot be read as {kind}, such as "
                f"'{example[:40]}'. Correct them, or name another column."
            )
