"""Turn a service's records into a batch of incidents."""

import hashlib
from typing import Literal

import pandas as pd

from crimecast.config.connectors import IncidentFeedSettings
from crimecast.sources.batch import COLUMNS, CrimeBatch
from crimecast.sources.connectors.feed import Window
from crimecast.sources.http import ServiceError

# Each role in a source's `columns`, and the batch's column that it fills.
ROLE_COLUMNS = {
    "date": "occurred_on",
    "reported": "reported_on",
    "type": "crime_type",
    "region": "area",
    "lat": "lat",
    "lon": "lon",
    "id": "incident_id",
}
_BLANKS = ["", "(null)"]
_ROWS_TO_JUDGE_A_FIELD = 50


def fields_by_column(settings: IncidentFeedSettings) -> dict[str, str]:
    return {ROLE_COLUMNS[role]: field for role, field in settings.columns if field}


def typed_rows(given: pd.DataFrame) -> pd.DataFrame:
    """Give some of a batch's columns their types, and fill in the rest."""
    rows = given.reindex(columns=list(COLUMNS)).assign(count=1)
    for column, kind in COLUMNS.items():
        if kind == "double":
            rows[column] = pd.to_numeric(rows[column], errors="coerce").astype(float)
        elif kind == "date":
            days = rows[column].astype("string").str[:10]
            rows[column] = pd.to_datetime(days, format="%Y-%m-%d", errors="coerce")
        elif kind == "varchar":
            labels = rows[column].astype("string").str.strip()
            rows[column] = labels.mask(labels.isin(_BLANKS))
    if "area" not in given and "lat" not in given:
        rows["area"] = "All areas"
    unnamed = "Unspecified" if "crime_type" in given else "All crime"
    return rows.fillna({"crime_type": unnamed})


def refuse_emptied_fields(
    settings: IncidentFeedSettings, window: Window, given: pd.DataFrame
) -> None:
    """A field that was replaced but not removed comes back blank, and would read as no crime."""
    settled = (window.end - window.start).days > settings.provisional_days
    if len(given) < _ROWS_TO_JUDGE_A_FIELD or not settled:
        return
    for column in ("crime_type", "lat" if "lat" in given else "area"):
        if column in given and given[column].isna().all():
            field = fields_by_column(settings).get(column, "geometry")
            raise ServiceError(
                f"{settings.name}: the field '{field}' is blank in every row of "
                f"{window.start:%B %Y}. If the publisher has replaced it, correct `columns` in "
                "crimecast.toml; if it was not yet in use, set a later `start`."
            )


def incident_batch(
    source: str, window: Window, rows: pd.DataFrame, grain: Literal["day", "month"] = "day"
) -> CrimeBatch:
    row_hashes = pd.util.hash_pandas_object(rows, index=False).sort_values()
    digest = hashlib.sha256(
        f"{window.start}{window.end}".encode() + row_hashes.to_numpy().tobytes()
    )
    return CrimeBatch(source, digest.hexdigest(), rows, grain, window=(window.start, window.end))


def totals_differ(source: str, window: Window, received: int, total: int) -> ServiceError:
    return ServiceError(
        f"{source} counts {total:,} rows for {window.start:%B %Y} but sent {received:,}, so none "
        "were kept. It may be in the middle of an update: run again later."
    )


def nothing_matches(settings: IncidentFeedSettings) -> ServiceError:
    return ServiceError(
        f"{settings.name} has no rows for the dates and values asked for. Check `start`, `end` and "
        "`only` in crimecast.toml (values match by case), and that the data has not moved."
    )
