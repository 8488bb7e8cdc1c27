"""Turn a crime file into a batch."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from crimecast.config.files import CrimeFile, Role
from crimecast.errors import CrimecastError
from crimecast.periods import Period
from crimecast.sources.batch import CrimeBatch
from crimecast.sources.crime_files import profiles, vocabulary
from crimecast.sources.crime_files.date_roles import DATE_PARTS
from crimecast.sources.crime_files.grain import find_grain
from crimecast.sources.crime_files.layout import Layout
from crimecast.sources.crime_files.projection import unproject
from crimecast.sources.crime_files.recognition import recognise
from crimecast.sources.database import Connection
from crimecast.sources.tables import Day, Degrees, Field, Label, Number, Table, Text, open_tables
from crimecast.sources.tables.date_spellings import is_month
from crimecast.sources.tables.fields import Week
from crimecast.sources.tables.opening import left_out
from crimecast.sources.tables.table import CELL, HEADING
from crimecast.sql import query

_FEW_INCIDENTS = 300

# What stands in for a field that the file lacks.
_ABSENT = {
    "reported": "null::date",
    "type": "'All crime'",
    "region": "null::varchar",
    "region_code": "null::varchar",
    "lat": "null::double",
    "lon": "null::double",
    "id": "null::varchar",
    "count": "1",
    "count_unread": "null::varchar",
}


@dataclass(frozen=True)
class Reading:
    rows: str  # a temporary table, with the columns of a batch
    layout: Layout
    grain: Period
    notes: tuple[str, ...]


def read_crime_file(
    connection: Connection,
    path: Path,
    source_name: str,
    digest: str,
    settings: CrimeFile,
    timezone: str,
) -> CrimeBatch:
    """Every row of a file, or every cell of a wide one. The caller drops the table of rows."""
    reading = read_rows(connection, path, settings, timezone)
    dated_by = reading.layout.columns.get("date") or reading.layout.columns.get("month", "")
    return CrimeBatch(
        source=source_name,
        digest=digest,
        rows=reading.rows,
        grain=reading.grain,
        layout="incidents" if reading.layout.shape == "incidents" else "counts",
        dates_mean="reported" if vocabulary.is_reported(dated_by) else "occurred",
        notes=reading.notes,
    )


def read_rows(connection: Connection, path: Path, settings: CrimeFile, timezone: str) -> Reading:
    with open_tables(connection, path, settings) as tables:
        chosen = _choose(tables, settings)
        loads = [_load(table, layout, settings, timezone) for table, layout in chosen]
    (table, layout), rows = chosen[0], loads[0]
    read = [table]
    for (other, its_layout), more in zip(chosen[1:], loads[1:], strict=True):
        names = {"rows": rows, "more": more}
        [(overlaps,)] = connection.execute(query("reading/overlaps").format(**names)).fetchall()
        # The same dates under other headings are the same crimes again, as by ward and by borough.
        if its_layout.columns == layout.columns or not overlaps:
            connection.execute(f"insert into {rows} from {more}")
            read.append(other)
        connection.execute(f"drop table {more}")
    notes = [note for each in read for note in each.notes] + layout.notes
    notes += left_out([each for each in tables if each not in read])
    if settings.crs and layout.columns.keys() & {"x", "point"}:
        unproject(connection, rows, settings.crs, path.name)
    if layout.shape != "incidents":
        notes += _drop_unlabelled_totals(connection, rows)
    _check_degrees(connection, rows, table, layout)
    grain = _date_periods(connection, rows, table, layout)
    return Reading(rows, layout, grain, tuple(dict.fromkeys(notes)))


def _choose(tables: list[Table], settings: CrimeFile) -> list[tuple[Table, Layout]]:
    """The sheets or members that hold the crimes: the best, and all that are laid out like it."""
    readable, errors = [], []
    for table in tables:
        try:
            readable.append((table, recognise(table, settings)))
        except CrimecastError as error:
            errors.append(error)
    if not readable:
        raise errors[0]

    def merit(layout: Layout) -> tuple[bool, bool]:
        names_offences = "offence" in vocabulary.terms(layout.columns.get("type", ""))
        return "type" in (*layout.columns, layout.headings), names_offences

    best = max((layout for _, layout in readable), key=merit)
    return [
        (table, layout)
        for table, layout in readable
        if layout is best
        or (
            (merit(layout), layout.shape, layout.headings)
            == (merit(best), best.shape, best.headings)
            and layout.columns.keys() - {"reported"} == best.columns.keys() - {"reported"}
        )
    ]


def _load(table: Table, layout: Layout, settings: CrimeFile, timezone: str) -> str:
    fields = _fields(table, layout, settings, timezone)
    present = {*fields, *(["count_unread"] if "count" in fields else [])}
    absent = dict(_ABSENT)
    if not fields.keys() & {"region", "lat"}:
        absent["region"] = "'All areas'"
    stand_ins = [f'{value} as "{name}"' for name, value in absent.items() if name not in present]
    labels = [name for name in fields if name.startswith("label") or name in ("type", "region")]
    is_total = [
        query("reading/is_total").format(label=name, within="type" if name[0] == "l" else "''")
        for name in labels
        if layout.shape != "incidents"
    ]
    return table.load(
        fields,
        stack=layout.stacked,
        then=query("reading/crime_rows").format(
            columns=", ".join(["*", *stand_ins]), is_total=" or ".join(is_total) or "false"
        ),
        parameters={"total": vocabulary.TOTAL} if is_total else None,
    )


def _fields(table: Table, layout: Layout, settings: CrimeFile, timezone: str) -> dict[str, Field]:
    columns: dict[Role, str] = dict(layout.columns)
    if layout.headings:
        columns |= {layout.headings: HEADING, "count": CELL}
    parts = tuple(columns[part] for part in DATE_PARTS if part in columns)
    fields: dict[str, Field] = {"date": Day(columns.get("date") or parts, timezone)}
    if "week" in columns and "date" not in columns:
        fields["date"] = Week((columns["year"], columns["week"]))
    for role, column in columns.items():
        if role in ("type", "region", "region_code"):
            fields[role] = Label(column)
        elif role == "id":
            fields[role] = Text(column)
        elif role == "reported":
            fields[role] = Day(column, timezone)
        elif role == "count":
            fields[role] = Number(column, whole=True)
    if "lat" in columns:
        fields |= {"lat": Degrees(columns["lat"]), "lon": Degrees(columns["lon"])}
    elif "x" in columns:
        fields |= {"lat": Number(columns["y"]), "lon": Number(columns["x"])}
    elif point := columns.get("point"):
        halves = [profiles.SECOND_OF_PAIR, profiles.FIRST_OF_PAIR]
        if not settings.crs and profiles.Profile(point, table.sample[point]).is_latitude_first:
            halves.reverse()
        fields |= {"lat": Degrees(point, halves[0]), "lon": Degrees(point, halves[1])}
    return fields | {f"label{place}": Text(name) for place, name in enumerate(layout.other_labels)}


def _drop_unlabelled_totals(connection: Connection, rows: str) -> list[str]:
    """A row such as "London" among the boroughs shows itself by being the sum of the rest."""
    notes = []
    for label in ("area", "crime_type"):
        names = {"rows": rows, "label": label}
        for (total,) in connection.execute(query("reading/sum_of_rest").format(**names)).fetchall():
            connection.execute(query("reading/drop_total").format(**names), {"total": total})
            notes.append(f"'{total}' is the sum of the others, so it was set aside.")
    return notes


def _check_degrees(connection: Connection, rows: str, table: Table, layout: Layout) -> None:
    column = layout.columns.get("lat") or layout.columns.get("point")
    if not column:
        return
    [(points, in_range)] = connection.execute(
        query("reading/points_in_range").format(rows=rows)
    ).fetchall()
    sample = profiles.Profile(column, table.sample[column])
    if in_range < 0.8 * points or (not points and sample.size):
        raise CrimecastError(
            f"Many points in {table.name} are not a latitude and a longitude in degrees: see "
            f"'{column}'. If they are swapped, give `--column lat=NAME --column lon=NAME`. "
            "If they are projected, name them as x and y, and give --crs."
        )


def _date_periods(connection: Connection, rows: str, table: Table, layout: Layout) -> Period:
    """Find the grain, and date each week or month by its first day."""
    rows_by_day: dict[date, int] = dict(
        connection.execute(query("reading/rows_by_day").format(rows=rows)).fetchall()
    )
    if not rows_by_day:
        raise CrimecastError(
            f"{table.name} has no row with both a date and a crime to count. "
            f"It was read as {layout.shape}, with {layout.describe()}."
        )
    heading = layout.columns.get("date", "")
    texts = table.sample[heading] if heading else layout.stacked * (layout.headings == "date")
    if "week" in layout.columns and not heading:
        return "week"
    by_month = "year" in layout.columns and "day" not in layout.columns
    if len(rows_by_day) == 1 and (by_month or any(text and is_month(text) for text in texts)):
        return "month"
    are_counts = layout.shape != "incidents"
    if not are_counts and sum(rows_by_day.values()) < _FEW_INCIDENTS:
        # So few may share a weekday or a day of the month only because someone made them up.
        is_timed = heading and profiles.Profile(heading, table.sample[heading]).holds_times
        says_period = by_month or vocabulary.terms(heading) & {"week", "month"}
        if is_timed or not (says_period or all(day.day == 1 for day in rows_by_day)):
            return "day"
    grain = find_grain(rows_by_day, table.name, are_counts=are_counts)
    if grain == "month" and any(day.day > 1 for day in rows_by_day):
        connection.execute(query("reading/start_months").format(rows=rows)).fetchall()
    if grain == "week" and "to" in vocabulary.terms(heading):
        connection.execute(query("reading/start_weeks").format(rows=rows)).fetchall()
    return grain
