"""Store and list the parts that sources of features have loaded."""

from dataclasses import dataclass
from datetime import date

from crimecast.sources.database import Connection
from crimecast.sources.features.observations import Grain, Measure, Observations, Part, Window
from crimecast.sql import query


@dataclass(frozen=True)
class StoredPart:
    """A row of `feature_parts`, with its coverage."""

    part_id: int
    source: str
    part: str
    digest: str
    fetched_until: date | None
    family: str
    features: list[str]
    measure: Measure
    regional: bool
    grain: Grain | None
    rows_read: int
    rows_loaded: int
    rows_repeated: int
    rows_superseded: int
    rows_unplaced: int
    notes: list[str]
    coverage: list[Window]

    @property
    def is_unplaced(self) -> bool:
        return 0 < self.rows_loaded == self.rows_unplaced


def stored_parts(connection: Connection, sources: list[str]) -> list[StoredPart]:
    rows = connection.execute(query("features/parts"), {"sources": sources}).fetchall()
    return [StoredPart(*row) for row in rows]


def delete_parts(connection: Connection, source: str, names: list[str]) -> None:
    connection.execute(query("features/doom_parts"), {"source": source, "parts": names})
    connection.execute(query("features/delete_doomed"))


def store_part(
    connection: Connection, source: str, family: str, part: Part, found: Observations
) -> None:
    """Put a part in the place of any earlier one of its name."""
    delete_parts(connection, source, [part.name])
    [(part_id,)] = connection.execute(
        query("features/insert_part"),
        {
            "source": source,
            "part": part.name,
            "digest": part.digest,
            "fetched_until": part.fetched_until,
            "family": family,
            "features": list(found.features),
            "measure": found.measure,
            "regional": found.regional,
            "grain": found.grain,
            "rows_read": found.rows_read,
            "rows_loaded": int(found.rows["source_rows"].sum()),
            "rows_repeated": found.rows_repeated,
            "notes": list(found.notes),
        },
    ).fetchall()
    connection.register("new_observations", found.rows)
    connection.execute(query("features/insert_observations"), {"part_id": part_id})
    connection.unregister("new_observations")
    runs = found.coverage if found.grain else [(None, None)]
    connection.execute(
        query("features/insert_coverage"),
        {"part_id": part_id, "starts": [run[0] for run in runs], "ends": [run[1] for run in runs]},
    )
    places = list(found.zones.values())
    connection.execute(
        query("features/insert_zones"),
        {
            "part_id": part_id,
            "zones": list(found.zones),
            "outlines": [None if isinstance(each, str) else each.wkb for each in places],
            "areas": [each if isinstance(each, str) else None for each in places],
        },
    )
