"""The current rows from some day on, as arrays of numbers."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimecast.arrays import Floats, Ints, Mask
from crimecast.sources.database import Connection
from crimecast.sql import query
from crimecast.warehouse.crimes.days import to_date
from crimecast.warehouse.crimes.fates import BLANK_REASON, Fate
from crimecast.warehouse.crimes.plan import Plan


@dataclass(frozen=True)
class Rows:
    """Each rule in turn writes a `fate` for the rows that it takes out of the counts."""

    load: Ints
    source: Ints
    day: Ints
    crime_type: Ints
    area: Ints
    lat: Floats  # 0 when missing
    lon: Floats
    count: Ints
    id_hash: Ints  # 0 when there is no id
    fate: Ints
    withdrawn: Mask  # superseded, under an area or type that the later release no longer has

    def point_keys(self, at: Ints) -> Ints:
        """Equal for rows at the same spot, to about ten metres."""
        lat, lon = (np.nan_to_num(each[at]).clip(-360, 360) for each in (self.lat, self.lon))
        return np.rint(lat * 1e4).astype(np.int64) * 10**7 + np.rint(lon * 1e4).astype(np.int64)


def read_rows(connection: Connection, plan: Plan, since: int) -> Rows:
    days, loads = plan.timeline.days, plan.timeline.loads
    live = days.loc[(days["fate"] == Fate.COUNTED) & (days["day"] >= since)]
    live = live[["load_id", "day", "owner"]].drop_duplicates().astype(np.int32)
    connection.register("live_days", live)
    wanted = "*" if loads["has_ids"].any() else "* exclude (id_hash)"
    statement = f"select {wanted} from ({query('crimes/live_rows')})"
    found = connection.execute(statement, {"since": to_date(since)}).fetchnumpy()
    connection.unregister("live_days")
    reasons = connection.execute(query("crimes/label_reasons")).fetchnumpy()["reason"]
    fates = np.select(
        [reasons == "", reasons == BLANK_REASON], [Fate.COUNTED, Fate.BLANK], Fate.UNREADABLE
    )
    if (unreadable := (fates == Fate.UNREADABLE)[found["label_id"]]).any():
        found = {name: found.pop(name)[~unreadable] for name in list(found)}
    source_of = np.zeros(loads.index.max() + 1, dtype=np.int32)
    source_of[loads.index] = loads["position"]
    label = found["label_id"]
    return Rows(
        load=found["owner"],
        source=source_of[found["owner"]],
        day=found["day"],
        crime_type=plan.labels.type_of[label],
        area=plan.labels.area_of[label],
        lat=found["lat"],
        lon=found["lon"],
        count=found["count"],
        id_hash=found.get("id_hash", np.zeros(len(label), dtype=np.uint64)),
        fate=fates.astype(np.int8)[label],
        withdrawn=np.zeros(len(label), dtype=bool),
    )


def joint_keys(*columns: Ints) -> Ints:
    """One number for each row, equal where every column is."""
    keys = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        codes, distinct = pd.factorize(column)
        keys = pd.factorize(keys * len(distinct) + codes)[0]
    return keys


def sum_by(columns: list[np.ndarray], weights: Ints) -> tuple[list[Ints], Ints]:
    """The distinct combinations of small whole numbers, in order, and the weight of each."""
    if not len(weights):
        return columns, weights
    lows = [int(column.min()) for column in columns]
    sizes = [int(column.max()) - low + 1 for column, low in zip(columns, lows, strict=True)]
    # Half the bytes sort twice as fast.
    keys: np.ndarray = np.zeros(
        len(weights), dtype=np.int32 if math.prod(sizes) < 2**30 else np.int64
    )
    for column, low, size in zip(columns, lows, sizes, strict=True):
        if size > 1:
            keys *= size
            keys += column
            keys -= low
    each_is_one = bool((weights == 1).all())
    if math.prod(sizes) <= len(weights):
        present = np.bincount(keys)
        totals = present if each_is_one else np.bincount(keys, weights).astype(np.int64)
        keys = np.flatnonzero(present)
        sums = totals[keys]
    elif each_is_one:
        keys, sums = np.unique(keys, return_counts=True)
    else:
        keys, position = np.unique(keys, return_inverse=True)
        sums = np.bincount(position, weights).astype(np.int64)
    found: list[Ints] = []
    for low, size in zip(lows[::-1], sizes[::-1], strict=True):
        keys, remainder = np.divmod(keys, size)
        found.append((remainder + low).astype(np.int32))
    return found[::-1], sums
