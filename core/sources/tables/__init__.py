"""Open a table in any of the formats that people save, and load chosen columns as typed values."""

from crimecast.sources.tables.fields import Day, Degrees, Field, Label, Number, Text
from crimecast.sources.tables.opening import open_table, open_tables
from crimecast.sources.tables.table import Table

__all__ = [
    "Day",
    "Degrees",
    "Field",
    "Label",
    "Number",
    "Table",
    "Text",
    "open_table",
    "open_tables",
]
