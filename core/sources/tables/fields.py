"""The kinds of value that a column is loaded as.

Each field is staged during the scan with as little work as possible. It is then converted by
looking at its distinct values, which are few.
"""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from crimecast.sources.tables import numbers
from crimecast.sources.tables.cells import clean, tidy_label, words
from crimecast.sources.tables.dates import order_shown_by, parse_dates
from crimecast.sources.tables.staging import Staging
from crimecast.sql import query

if TYPE_CHECKING:
    from crimecast.sources.tables.table import Table

_DATE_THEN_TIME = re.compile(r"[^:]{6,}[ T]\d\d?:[\d:.]+ ?([ap]m|z|utc|[+-][\d:]+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Field:
    column: str | tuple[str, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,) if isinstance(self.column, str) else self.column

    def stage(self, table: "Table", name: str, cells: list[str]) -> str:
        """What to select during the scan, from the SQL names of this field's cells."""
        return f'{cells[0]} as "{name}"'

    def convert(self, staging: Staging, name: str) -> str:
        """What to select from the staged rows."""
        return f'{staging.rows}."{name}"'


@dataclass(frozen=True)
class Text(Field):
    """Trimmed text, and null for a blank in any disguise."""

    def convert(self, staging: Staging, name: str) -> str:
        [(untidy,)] = staging.run(query("reading/untidy").format(rows=staging.rows, name=name))
        if untidy:
            staging.run(query("reading/tidy").format(rows=staging.rows, name=name))
        return super().convert(staging, name)


@dataclass(frozen=True)
class Label(Field):
    """One of a few recurring names, such as a type or an area, in a single spelling."""

    def convert(self, staging: Staging, name: str) -> str:
        labels = {text: tidy_label(text) for text in staging.uses(name)}
        spelt = set(labels.values())
        for text, label in labels.items():
            if label and label.removesuffix(".") in spelt:
                labels[text] = label.removesuffix(".")
        if changes := [(text, label) for text, label in labels.items() if text != label]:
            staging.cursor.register("tidied", pd.DataFrame(changes, columns=["text", "label"]))
            staging.run(query("reading/relabel").format(rows=staging.rows, name=name))
        return super().convert(staging, name)


@dataclass(frozen=True)
class Degrees(Field):
    """A latitude or longitude, in which a comma can only be the decimal mark."""

    pattern: str | None = None  # whose first group is the number, in a cell that holds a point

    def stage(self, table: "Table", name: str, cells: list[str]) -> str:
        cell = f"regexp_extract({cells[0]}, '{self.pattern}', 1)" if self.pattern else cells[0]
        return f'read_degrees({cell}) as "{name}"'


@dataclass(frozen=True)
class Number(Field):
    """A number with any decimal mark and thousands separator. Also gives `<name>_unread`."""

    whole: bool = False

    def convert(self, staging: Staging, name: str) -> str:
        spellings, lookup = staging.new_table(), staging.new_table()
        staging.run(
            query("reading/number_spellings").format(table=spellings, rows=staging.rows, name=name),
            **numbers.PATTERNS,
        )
        examples = dict(staging.run(query("reading/number_examples").format(rows=spellings)))
        mark = numbers.decimal_mark(
            examples, staging.table, label=staging.label(self.columns), whole=self.whole
        )
        staging.run(
            query("reading/number_values").format(table=lookup, rows=spellings),
            mark=mark,
            whole=self.whole,
        )
        staging.check_readable(lookup, self.columns, "whole numbers" if self.whole else "numbers")
        return staging.join(lookup, name)


@dataclass(frozen=True)
class Day(Field):
    """A local day, from one column or from (year, month[, day]). Also gives `<name>_unread`."""

    timezone: str = "UTC"

    def stage(self, table: "Table", name: str, cells: list[str]) -> str:
        if len(cells) > 1:
            text = " || '-' || ".join(f"date_piece({cell})" for cell in cells)
            return f'{text} as "{name}"'
        sample = table.sample.get(table.find(self.columns[0]) or "", [])
        timed = [text for text in sample if text and ":" in text]
        usual = sum(bool(_DATE_THEN_TIME.fullmatch(text)) for text in timed) >= 0.99 * len(timed)
        macro = "day_text" if usual and not self._is_utc else "moment_text"
        return f'{macro}({cells[0]}) as "{name}"'

    def convert(self, staging: Staging, name: str) -> str:
        table = staging.table
        uses = staging.uses(name)
        texts = {raw: clean(raw) for raw in uses}
        parsed = parse_dates(
            filter(None, texts.values()),
            label=staging.label(self.columns),
            order="ymd" if len(self.columns) > 1 else table.settings.date_order,
            timezone=self.timezone,
            in_utc=self._is_utc,
            order_nearby=lambda: order_shown_by(table.sample.values()),
        )
        table.notes += [note for note in parsed.notes if note not in table.notes]
        days = [parsed.days.get(text or "") for text in texts.values()]
        frame = pd.DataFrame(
            {
                "text": list(texts),
                "day": np.array([day.toordinal() if day else 0 for day in days], dtype=np.int32),
                "uses": list(uses.values()),
            }
        )
        lookup = staging.new_table()
        staging.cursor.register("parsed_days", frame)
        staging.run(query("reading/day_values").format(table=lookup))
        staging.check_readable(lookup, self.columns, "dates")
        return staging.join(lookup, name)

    @property
    def _is_utc(self) -> bool:
        return not {"utc", "gmt"}.isdisjoint(words(self.columns[0]))


@dataclass(frozen=True)
class Week(Day):
    """The Monday of an ISO week, from the columns (year, week)."""

    def stage(self, table: "Table", name: str, cells: list[str]) -> str:
        year, week = (f"date_piece({cell})" for cell in cells)
        return f"""{year} || '-W' || regexp_extract({week}, '[0-9]+') as "{name}\""""
