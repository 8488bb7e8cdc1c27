"""Events that each have a label, such as a complaint's type, from files or a Socrata portal."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import pandas as pd

from crimecast.config.features import PortalEvents
from crimecast.config.files import NO_COLUMN, CrimeFile, Role, TableFile
from crimecast.errors import CrimecastError
from crimecast.sources.connectors import soda
from crimecast.sources.crime_files.reading import read_rows
from crimecast.sources.database import Connection
from crimecast.sources.features.context import Context
from crimecast.sources.features.coverage import covered_days
from crimecast.sources.features.events import month_first, total_events
from crimecast.sources.features.observations import Observations, Part, Window
from crimecast.sources.http import ServiceError
from crimecast.sql import query

_SQUARES_PER_DEGREE = 500  # the portal totals events in squares of about 200 m
_REVISED_FOR = timedelta(days=14)  # a month is fetched again until the feed is this far past it
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Labelling:
    features: tuple[str, ...]
    feature_of: Callable[[str], str | None]  # None leaves a label's rows out
    columns: Mapping[Role, tuple[str, ...]]  # names to prefer in a file
    fields: Mapping[Role, str]  # a portal's, unless the settings name others
    depends_on: object = None  # settings elsewhere that `feature_of` uses


def first_match(patterns: Mapping[str, str], label: str, otherwise: str) -> str:
    """The first name whose pattern begins a word of the label."""
    words = label.replace("_", " ")
    matches = (name for name, start in patterns.items() if re.search(rf"(?i)\b({start})", words))
    return next(matches, otherwise)


def labelled_parts(
    settings: PortalEvents, context: Context, labelling: Labelling
) -> Iterator[Part]:
    if settings.path:
        read = partial(_read_file, settings, context, labelling)
        return context.file_parts(settings, read, labelling.depends_on)
    return _monthly_parts(settings, context, labelling)


def _read_file(
    settings: PortalEvents, context: Context, labelling: Labelling, path: Path
) -> Observations:
    with context.table(path, settings) as (connection, table):
        known = {role: table.find(*names) for role, names in labelling.columns.items()}
        is_new_york = table.find("unique key") and table.find("incident zip")
        reading = month_first(settings) if is_new_york else settings
        as_crimes = CrimeFile(
            path=path.name,
            columns={role: name for role, name in known.items() if name} | settings.columns,
            crs=settings.crs,
            **reading.model_dump(include=set(TableFile.model_fields)),
        )
        read = read_rows(connection, path, as_crimes, context.timezone)
        if read.grain != "day":
            raise CrimecastError(
                f"{path.name} is dated by {read.grain}, and this source needs days. "
                'Read totals by week or month as `kind = "table"`.'
            )
        connection.execute(f"alter table {read.rows} rename to raw")
        connection.execute(query("features/labelled_file"))
        found = _total(connection, labelling)
        occurred = connection.execute(query("features/occurrence_days")).df().set_index("date")
    # A file chosen by date of offence has a thin tail of late reports, which covers nothing.
    overlaps = (
        (max(start, reported[0]), min(end, reported[1]))
        for start, end in covered_days(occurred["events"])
        for reported in found.coverage
    )
    found.coverage = [(start, end) for start, end in overlaps if start < end]
    found.notes = read.notes
    return found


def _monthly_parts(
    settings: PortalEvents, context: Context, labelling: Labelling
) -> Iterator[Part]:
    fields = {**labelling.fields, **settings.columns}
    with soda.soda_http(settings.label, settings.key_env, settings.api) as http:
        datasets = [
            soda.Dataset(http, settings.url or "", id, settings.api) for id in settings.datasets
        ]
        spans = [_span(dataset, fields["date"], context.until) for dataset in datasets]
        newest = max(last for _, last in spans)  # a day that is still filling in
        for month in context.months(settings):
            for dataset, (first, last) in zip(datasets, spans, strict=True):
                window = max(month[0], first), min(month[1], last + _DAY, newest)
                if window[0] < window[1]:
                    revision = newest if newest < month[1] + _REVISED_FOR else None
                    yield Part(
                        f"{dataset.id} {month[0]:%Y-%m}",
                        context.digest(settings, labelling.depends_on, window, revision),
                        partial(_fetch, dataset, fields, window, context, labelling),
                        window,
                    )


def _span(dataset: soda.Dataset, field: str, until: date) -> tuple[date, date]:
    """The first and last days with a row. Days yet to come are mistakes, and do not count."""
    column = soda.name(field)
    where = soda.between(field, date(1950, 1, 1), max(until, date.today()) + _DAY)
    ends = dataset.summary([f"min({column}) AS first_day", f"max({column}) AS last_day"], where)
    if "last_day" not in ends:
        raise ServiceError(f"Dataset {dataset.id} has no dated rows. It may have moved.")
    return date.fromisoformat(ends["first_day"][:10]), date.fromisoformat(ends["last_day"][:10])


def _fetch(
    dataset: soda.Dataset,
    fields: Mapping[Role, str],
    window: Window,
    context: Context,
    labelling: Labelling,
) -> Observations:
    templates: dict[str, tuple[Role, str]] = {
        "day": ("date", "date_trunc_ymd({})"),
        "label": ("type", "{}"),
        "north": ("lat", f"floor({{}} * {_SQUARES_PER_DEGREE})"),
        "east": ("lon", f"floor({{}} * {_SQUARES_PER_DEGREE})"),
        "area": ("region", "{}"),
    }
    groups = {
        alias: template.format(soda.name(fields[role]))
        for alias, (role, template) in templates.items()
        if fields.get(role, NO_COLUMN) != NO_COLUMN
    }
    # The prefix keeps an alias from hiding one of the dataset's own fields.
    select = [f"{group} AS by_{alias}" for alias, group in groups.items()]
    where = soda.between(fields["date"], *window)
    rows = dataset.rows([*select, "count(*) AS by_events"], where, list(groups.values()))
    names = [*templates, "events"]
    raw = pd.DataFrame(([row.get(f"by_{name}") for name in names] for row in rows), columns=names)
    received, listed = raw["events"].astype(int).sum(), dataset.count(where)
    if received != listed:
        raise ServiceError(
            f"Dataset {dataset.id} sent {received:,} of its {listed:,} rows for {window[0]:%B %Y}. "
            "It may be in the middle of an update; try again later."
        )
    with context.scratch() as connection:
        connection.register("raw", raw.astype("str"))
        connection.execute(
            query("features/labelled_portal").format(squares_per_degree=_SQUARES_PER_DEGREE)
        )
        return _total(connection, labelling, window)


def _total(
    connection: Connection, labelling: Labelling, vouched: Window | None = None
) -> Observations:
    rows_by_label = dict(connection.execute(query("features/labels")).fetchall())
    features = [labelling.feature_of(label or "") for label in rows_by_label]
    features_of = pd.DataFrame({"label": list(rows_by_label), "feature": features}, dtype="str")
    connection.register("features_of", features_of)
    connection.execute(query("features/labelled_events"))
    return total_events(connection, labelling.features, sum(rows_by_label.values()), vouched)
