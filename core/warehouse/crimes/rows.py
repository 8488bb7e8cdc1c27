"""The current rows from some day on, as arrays of numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimecast.arrays import Floats, Ints
from crimecast.sources.database import Connection
from crimecast.sql import query
from crimecast.warehouse.crimes.days import to_date
from crimecast.warehouse.crimes.fates import Fate
from crimecast.warehouse.crimes.plan import Plan


@dataclass(frozen=True)
class Rows:
    """Each rule in turn writes a `fate` for the rows that it takes out of the counts."""

    load: Ints
    source: Ints
    day: Ints
    label: Ints
    crime_type: Ints
    area: Ints
    lat: Floats  # 0 when missing
    lon: Floats
    count: Ints
    id_hash: Ints  # 0 when there is no id
    fate: Ints

    def point_keys(self, at: Ints) -> Ints:
        """Equal for rows at the same spot, to about ten metres."""
        lat, lon = (np.nan_to_num(each[at]).clip(-360, 360) for each in (self.lat, self.lon))
        return np.rint(lat * 1e4).astype(np.int64) * 10**7 + np.rint(lon * 1e4).astype(np.int64)


def read_rows(connection: Connection, plan: Plan, since: int) -> Rows:
    days, loads = plan.timeline.days, plan.timeline.loads
    live = days.loc[(days["fate"] == Fate.COUNTED) & (days["day"] >= since)]
    live = live[["load_id", "filed", "day", "owner"]].drop_duplicates().astype(np.int32)
    connection.register("live_days", live)
    found = connection.execute(query("crimes/live_rows"), {"since": to_date(since)}).fetchnumpy()
    connection.unregister("live_days")
    source_of = np.zeros(loads.index.max() + 1, dtype=np.int32)
    source_of[loads.index] = loads["position"]
    label, count = found["label_id"], found["count"]
    return Rows(
        load=found["owner"],
        source=source_of[found["owner"]],
        day=found["day"],
        label=label,
        crime_type=plan.labels.type_of[label],
        area=plan.labels.area_of[label],
        lat=found["lat"],
        lon=found["lon"],
        count=np.maximum(count, 0),
        id_hash=found["id"],
        fate=np.where(count < 0, np.int8(Fate.BLANK), np.int8(Fate.COUNTED)),
    )


def joint_keys(*columns: Ints) -> Ints:
    """One number for each row, equal where every column is."""
    keys = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        codes, distinct = pd.factorize(column)
        keys = pd.factorize(keys * len(distinct) + codes)[0]
    return keys


def sum_by(columns: list[Ints], weights: Ints) -> tuple[list[Ints], Ints]:
    """The distinct combinations of small whole numbers, in order, and the weight of each."""
    if not len(weights):
        return columns, weights
    lows = [int(column.min()) for column in columns]
    sizes = [int(column.max()) - low + 1 for column, low in zip(columns, lows, strict=True)]
    keys = np.zeros(len(weights), dtype=np.int64)
    for column, low, size in zip(columns, lows, sizes, strict=True):
        if size > 1:
            keys *= size
            keys += column
            keys -= low
    if (weights == 1).all():
        keys, sums = np.unique(keys, return_counts=True)
    else:
        keys, position = np.unique(keys, return_inverse=True)
        sums = np.bincount(position, weights).astype(np.int64)
    found = []
    for low, size in zip(lows[::-1], sizes[::-1], strict=True):
        keys, remainder = np.divmod(keys, size)
        found.append((remainder + low).astype(np.int32))
    return found[::-1], sums
