"""Find single points, such as station houses, that hold an outsized share of the crimes.

A point is judged on each day from its quarter's rows so far, so that later rows never move
earlier ones. Once found, it stays a pile-up.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from crimecast.arrays import Ints, Mask
from crimecast.periods import Calendar
from crimecast.warehouse.crimes.days import quarter_start
from crimecast.warehouse.crimes.rows import Rows

FINE_GRID_KM = 1.0  # grids finer than this leave pile-ups out

_FEWEST_ROWS = 20
_SMALLEST_SHARE = 0.003
_TIMES_THE_AVERAGE_POINT = 15


def find_pile_ups(rows: Rows, at: Ints, calendar: Calendar, known: pd.DataFrame) -> pd.DataFrame:
    """The `lat`, `lon` and first day, `since`, of each new pile-up among the rows `at`."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        by_quarter = pool.map(partial(_in_quarter, rows), _quarters(rows.day, at, calendar))
    seen = set(zip(known["lat"], known["lon"], strict=True))
    found = pd.DataFrame(
        [each for each in chain.from_iterable(by_quarter) if each[:2] not in seen],
        columns=["lat", "lon", "since"],
    )
    return found.drop_duplicates(["lat", "lon"], ignore_index=True).astype(known.dtypes)


def _in_quarter(rows: Rows, part: Ints) -> list[tuple[float, float, int]]:
    points = _exact_keys(rows.lat[part], rows.lon[part])
    # Counting hashes in buckets rules out nearly every point without a sort.
    buckets = (points >> np.uint64(65 - max(len(part), 2).bit_length())).view(np.int64)
    busy = np.flatnonzero(np.bincount(buckets)[buckets] >= _FEWEST_ROWS)
    if not len(busy):
        return []
    days = rows.day[part]
    offsets = days - days.min()
    rows_so_far = np.bincount(offsets).cumsum()
    _, first, point_of = np.unique(points[busy], return_index=True, return_inverse=True)
    shape = (len(first), len(rows_so_far))
    so_far = np.bincount(point_of * shape[1] + offsets[busy], minlength=shape[0] * shape[1])
    so_far = so_far.reshape(shape).cumsum(axis=1)
    heavy = (so_far >= _FEWEST_ROWS) & (so_far >= _SMALLEST_SHARE * rows_so_far)
    if not heavy.any():
        return []
    first_seen = pd.Series(offsets).groupby(points).min()
    other_points = np.bincount(first_seen, minlength=shape[1]).cumsum() - 1
    average = (rows_so_far - so_far) / np.maximum(other_points, 1)
    heavy &= (so_far >= _TIMES_THE_AVERAGE_POINT * average) & (other_points >= _FEWEST_ROWS)
    found = np.flatnonzero(heavy.any(axis=1))
    at, since = part[busy[first[found]]], days.min() + heavy[found].argmax(axis=1)
    return list(zip(rows.lat[at], rows.lon[at], since, strict=True))


def on_pile_ups(rows: Rows, pile_ups: pd.DataFrame) -> Mask:
    keys = pd.Index(_exact_keys(pile_ups["lat"].to_numpy(), pile_ups["lon"].to_numpy()))
    position = keys.get_indexer(_exact_keys(rows.lat, rows.lon))
    return rows.day >= np.append(pile_ups["since"], np.iinfo(np.int32).max)[position]


def _quarters(days: Ints, at: Ints, calendar: Calendar) -> list[Ints]:
    if not len(at):
        return []
    start = int(days.min())
    _, quarter_of = np.unique(
        quarter_start(calendar, np.arange(start, days.max() + 1)), return_inverse=True
    )
    quarters = quarter_of.astype(np.int16)[days[at] - start]
    parts = np.split(at[np.argsort(quarters, kind="stable")], np.bincount(quarters).cumsum()[:-1])
    return [part for part in parts if len(part)]


def _exact_keys(lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each point."""
    mixer = np.uint64(0x9E3779B97F4A7C15)
    north = lat.view(np.uint64) * mixer
    return (north ^ (north >> np.uint64(32)) ^ lon.view(np.uint64)) * mixer
