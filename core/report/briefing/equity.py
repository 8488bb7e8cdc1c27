"""Do errors and hot spots fall evenly on the groups that live in the city?

The population table is read here and nowhere else: it never reaches the warehouse or a model.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimecast.config.report import Report
from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.sources.boundaries import label_key
from crimecast.sources.database import connect
from crimecast.sources.tables import Label, Number, Table, open_table

MOST_GROUPS = 100
_NUMBER = re.compile(r"[\d\s.,']+")


@dataclass(frozen=True)
class Audit:
    table: pd.DataFrame  # one row per group
    notes: list[str]


def audit(
    project: Project, regions: pd.DataFrame, hot_spots: pd.Series, scores: pd.DataFrame | None
) -> Audit:
    """`hot_spots` names the regions flagged now, and `scores` are a test's, by region."""
    residents, notes = _residents(project, regions)
    flagged = regions["region"].isin(hot_spots).to_numpy(float)
    table = pd.DataFrame({"residents": residents.sum(), "hot_spot_now": _mean(residents, flagged)})
    measures = ["hot_spot_rate", "mae", "coverage_80", "expected", "observed"]
    tested = pd.DataFrame(columns=["region", *measures]) if scores is None else scores
    by_region = tested.set_index("region").reindex(regions["region"])[measures].astype(float)
    for name in measures:
        table[name] = _mean(residents, by_region[name].to_numpy())
    table["bias"] = table.pop("expected") / table.pop("observed").replace(0, np.nan) - 1
    return Audit(table.rename_axis("group").reset_index(), notes)


def _mean(residents: pd.DataFrame, by_region: np.ndarray) -> pd.Series:
    """For each group, the average over its members of the figure for their own region."""
    known = ~np.isnan(by_region)
    weights = residents[known]
    return weights.mul(by_region[known], axis=0).sum() / weights.sum().replace(0, np.nan)


def _residents(project: Project, regions: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """One row per region and a column per group. A district's are spread over its regions."""
    settings = project.config.report
    keys = [
        regions[name].map(label_key, na_action="ignore") for name in ("region", "label", "district")
    ]
    with connect() as connection:
        path = project.resolve(settings.population or "")
        with open_table(connection, path, settings) as table:
            place, key = _place_column(table, keys)
            groups = _group_columns(table, settings, place)
            fields = {f"group_{at}": Number(name) for at, name in enumerate(groups)}
            loaded = table.load({"place": Label(place), **fields})
        rows = connection.table(loaded).df().dropna(subset="place")
    counts = rows[list(fields)].set_axis(groups, axis=1)
    _require_head_counts(counts, table.name)
    row_keys = rows["place"].map(label_key)
    matched = row_keys.isin(key)
    if (repeated := rows.loc[row_keys.duplicated() & matched, "place"]).size:
        raise CrimecastError(
            f"{table.name} has several rows for '{repeated.iloc[0]}'. Give it one row for each "
            "place, with a column for each group."
        )
    residents = counts[matched].set_axis(row_keys[matched]).reindex(key).reset_index(drop=True)
    sharing = key.map(key.value_counts())
    notes = []
    if sharing.max() > 1:
        notes.append("Each district's residents are spread evenly over its regions.")
    if (strays := rows.loc[~matched, "place"]).size:
        examples = ", ".join(strays.head(5))
        notes.append(f"Rows that match no forecast region: {strays.size:,}, such as {examples}.")
    if blank := int(residents.isna().any(axis=1).sum()):
        notes.append(f"Regions left out for a group that they have no figure for: {blank:,}.")
    return residents.div(sharing, axis=0), notes


def _place_column(table: Table, keys: list[pd.Series]) -> tuple[str, pd.Series]:
    """The column that names the most regions or districts, and each region's name in it."""
    named = {
        column: {label_key(cell) for cell in cells if cell}
        for column, cells in table.sample.items()
    }
    pairs = [(column, key) for column in named for key in keys]
    matches = [len(named[column] & set(key)) for column, key in pairs]
    if not any(matches):
        raise CrimecastError(
            f"No column of {table.name} names this project's regions or districts, such as "
            f"'{keys[0].iloc[0]}'. The file regions.geojson lists them."
        )
    return pairs[int(np.argmax(matches))]


def _group_columns(table: Table, settings: Report, place: str) -> list[str]:
    def holds_numbers(column: str) -> bool:
        cells = [cell for cell in table.sample[column] if cell]
        return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells) / 2

    groups = list(dict.fromkeys(map(table.require, settings.groups))) or [
        column for column in table.columns if column != place and holds_numbers(column)
    ]
    if not 0 < len(groups) <= MOST_GROUPS:
        raise CrimecastError(
            f"{table.name} has {len(groups)} columns of head counts, and the audit takes 1 to "
            f"{MOST_GROUPS}. Name them with `groups` under [report]."
        )
    return groups


def _require_head_counts(counts: pd.DataFrame, name: str) -> None:
    for group, values in counts.items():
        are_shares = values.max() <= 100 and (values % 1 > 0).any()
        if values.min() < 0 or are_shares:
            raise CrimecastError(
                f"The column '{group}' of {name} does not hold numbers of residents. Give head "
                "counts, not shares, or name the columns to audit with `groups` under [report]."
            )
