"""Load what is new from every source of features."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import shapely

from crimecast.config.features import (
    Complaints,
    FeatureSource,
    Places,
    Stops,
    active_sources,
)
from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.sources.database import Connection
from crimecast.sources.features.catalogue import PARTS
from crimecast.sources.features.context import Context
from crimecast.sources.features.observations import GRAINS, Part, Window
from crimecast.sources.keys import scrub
from crimecast.sql import query
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.feature_sites import region_outlines, settle_features
from crimecast.warehouse.feature_store import StoredPart, delete_parts, store_part, stored_parts

_log = logging.getLogger(__name__)
_UNPLACED_SHARE_TO_TELL = 0.2
_DAY = timedelta(days=1)
_LEFT_OFF = "It records where officers went, so it is not used unless it has `enabled = true`."


@dataclass(frozen=True)
class FeatureLoad:
    """All that the warehouse holds from one source, whichever run loaded it."""

    source: str
    rows_read: int
    rows_loaded: int
    rows_duplicate: int
    rows_dropped: int
    last_day: date | None  # that it covers; None when it has no dates or no data
    notes: tuple[str, ...]
    error: str | None  # why this run could not read all of it


def ingest_features(
    project: Project, until: date, refetch: Window | None = None
) -> list[FeatureLoad]:
    """Load each source up to the day `until`. Services fetch `[start, end)` of `refetch` again.

    Call it once the crimes are counted. Each file or month is stored as soon as it is read. A
    source that fails keeps what it had, and stops no other.
    """
    left_off = [
        FeatureLoad(source.label, 0, 0, 0, 0, None, (f"{source.label}: {_LEFT_OFF}",), None)
        for source in project.config.features
        if not source.enabled and "enabled" not in source.model_fields_set
    ]
    if not (sources := active_sources(project.config.features)):
        return left_off
    with open_warehouse(project) as connection:
        held = stored_parts(connection, list(sources))
        # A run for an earlier date must not cut short the months that a later one fetched.
        latest = max([until, *(part.fetched_until for part in held if part.fetched_until)])
        context = _context(connection, project, latest)
    errors = {
        label: _load_source(label, source, context, held, refetch)
        for label, source in sources.items()
    }
    with open_warehouse(project) as connection:
        settle_features(connection, project)
        [(counted_until,)] = connection.execute(query("features/last_day")).fetchall()
        # Forecasts start where the counts end, so no feature is needed past that.
        needed = replace(context, until=min(context.until, counted_until or context.until))
        return left_off + [
            _account(label, source, stored_parts(connection, [label]), errors[label], needed)
            for label, source in sources.items()
        ]


def _context(connection: Connection, project: Project, until: date) -> Context:
    [(first_day,)] = connection.execute(query("features/first_day")).fetchall()
    outlines = region_outlines(connection).dropna().to_numpy()
    box = tuple(np.round(shapely.total_bounds(outlines), 6).tolist()) if len(outlines) else None
    return Context(project, first_day or until, until, box)


def _load_source(
    label: str,
    source: FeatureSource,
    context: Context,
    held: list[StoredPart],
    refetch: Window | None,
) -> list[str]:
    """Returns what went wrong."""
    stored = {part.part: part for part in held if part.source == label}
    errors: list[str] = []
    with _reported(errors):
        for part in PARTS[type(source)](source, context):
            if not _is_due(part, stored.pop(part.name, None), context.until, refetch):
                continue
            with _reported(errors):
                if (found := part.read()) is not None:
                    with open_warehouse(context.project) as connection:
                        store_part(connection, label, source.family, part, found)
            if errors and not source.path:
                break  # a service that is down would only fail again, slowly
        if source.path and stored and not errors:
            with open_warehouse(context.project) as connection:
                delete_parts(connection, label, list(stored))  # files that are gone
    return errors


@contextmanager
def _reported(errors: list[str]) -> Iterator[None]:
    try:
        yield
    except CrimecastError as error:
        errors.append(str(error))
    except Exception as error:  # features are optional: no surprise in one may end the run
        _log.debug("A source of features failed", exc_info=True)
        errors.append(scrub(f"Its data could not be read ({type(error).__name__}: {error})")[:400])


def _is_due(part: Part, stored: StoredPart | None, until: date, refetch: Window | None) -> bool:
    if stored is None or stored.digest != part.digest:
        return True
    if refetch and part.window and part.window[0] < refetch[1] and refetch[0] < part.window[1]:
        return True
    return stored.fetched_until is not None and stored.fetched_until < until


def _account(
    label: str, source: FeatureSource, parts: list[StoredPart], errors: list[str], context: Context
) -> FeatureLoad:
    read = sum(part.rows_read for part in parts)
    loaded = sum(part.rows_loaded - part.rows_superseded for part in parts)
    duplicate = sum(part.rows_repeated + part.rows_superseded for part in parts)
    last_day = max((part.coverage[-1][1] - _DAY for part in parts if part.coverage), default=None)
    notes = [
        *_cautions(source, context.project),
        *_shortcomings(parts, last_day, context.until - timedelta(source.delay_days)),
        *dict.fromkeys(note for part in parts for note in part.notes),
    ]
    return FeatureLoad(
        source=label,
        rows_read=read,
        rows_loaded=loaded,
        rows_duplicate=duplicate,
        rows_dropped=read - loaded - duplicate,
        last_day=last_day,
        notes=tuple(f"{label}: {note}" for note in notes),
        error=" ".join(dict.fromkeys(errors[:3])) or None,
    )


def _cautions(source: FeatureSource, project: Project) -> Iterator[str]:
    uses_discovered = project.config.crime.police_discovered_as_predictors
    if isinstance(source, Stops) or (isinstance(source, Complaints) and uses_discovered):
        yield (
            "Enforcement data is turned on as a predictor. It records where officers went, so the "
            "forecasts may repeat past patrols."
        )
    if isinstance(source, Places) and source.as_of is None:
        yield "One snapshot of places stands for every period, so backtests see newer places early."


def _shortcomings(parts: list[StoredPart], last_day: date | None, due: date) -> Iterator[str]:
    step = GRAINS[next((part.grain for part in parts if part.grain), "day")]
    if last_day and (last_day + _DAY + step).date() <= due:
        yield f"Its data ends on {last_day}, so its features are missing from the latest forecast."
    if superseded := sum(part.rows_superseded for part in parts):
        yield f"{superseded:,} rows gave way to data for the same days that ends later."
    unplaced = sum(part.rows_unplaced for part in parts)
    loaded = sum(part.rows_loaded for part in parts)
    if unplaced > _UNPLACED_SHARE_TO_TELL * loaded:
        yield (
            f"{unplaced:,} of {loaded:,} rows lie in none of the regions. Check their "
            "coordinates or region names."
        )
