"""Each source's loads, stitched into one record: which days it covers, and from which load."""

from dataclasses import dataclass
from datetime import datetime
from typing import get_args

import numpy as np
import pandas as pd

from crimecast.arrays import Ints, Mask
from crimecast.periods import Calendar, Period, Weekday
from crimecast.sources.database import Connection
from crimecast.sql import query
from crimecast.warehouse.crimes.days import BEGINNING, period_of, to_date
from crimecast.warehouse.crimes.dense_run import EVIDENCE, SMALL_FILE_ROWS, holes
from crimecast.warehouse.crimes.fates import BLANK_REASON, Fate
from crimecast.warehouse.crimes.limits import check_periods
from crimecast.warehouse.crimes.source_names import SourceSettings

_LONGEST_QUIET_DAYS = 31
_CRIMES_MISSED_BY_CHANCE = 4
_SURELY_SOME_POINTS = 100  # crimes


@dataclass(frozen=True)
class Source:
    name: str
    settings: SourceSettings
    calendar: Calendar  # of its own dates
    layout: str
    vouched: bool
    latest_load: int
    start: int
    covered: Mask  # (day,) from `start`
    mapped: Mask  # covered, and with its usual share of coordinates
    gaps: Mask  # inside a load's window, yet empty or nearly so
    count: int
    located: int

    @property
    def stop(self) -> int:
        """The day after the last one covered."""
        return self.start + int(np.flatnonzero(self.covered).max(initial=-1)) + 1

    @property
    def rate(self) -> float:
        """Crimes a day."""
        return self.count / max(int(self.covered.sum()), 1)

    @property
    def is_small(self) -> bool:
        return self.count < SMALL_FILE_ROWS

    @property
    def quiet_days(self) -> int:
        """How far past its first and last row it may reach, with no crime to show for it."""
        if self.vouched or self.layout == "counts" or self.calendar.period != "day":
            return 0
        return min(int(_CRIMES_MISSED_BY_CHANCE / max(self.rate, 1e-9)), _LONGEST_QUIET_DAYS)

    def on(self, flags: Mask, days: Ints) -> Mask:
        """One of this source's daily flags, on any days."""
        return np.pad(flags, 1)[np.clip(days - self.start + 1, 0, len(flags) + 1)]


@dataclass(frozen=True)
class Timeline:
    sources: list[Source]  # earliest first
    loads: pd.DataFrame  # by load_id; `position` is its source's, and `owns` whether it is current
    days: pd.DataFrame  # each stored version of a day, with its `position` and `fate`


def read_timeline(
    connection: Connection, settings: dict[str, SourceSettings], known_at: datetime
) -> Timeline:
    parameters = {"sources": list(settings), "known_at": known_at}
    loads = connection.execute(query("crimes/loads"), parameters).df().set_index("load_id")
    loads = loads.assign(source=loads["source"].astype(object))
    owners, days = _owned_days(connection, loads)
    if _join_at_shared_days(loads, days):
        owners, days = _owned_days(connection, loads)
    loads["owns"] = loads.index.isin(owners["load_id"])
    owners_of = dict(list(owners.groupby(loads["source"].reindex(owners["load_id"]).to_numpy())))
    names = loads["source"].reindex(days["load_id"]).to_numpy()
    days_of = dict(list(days.groupby(names)))
    sources = sorted(
        (
            _source(name, settings[name], own, owners_of[name], days_of.get(name, days[:0]))
            for name, own in loads[loads["owns"]].groupby("source")
        ),
        key=lambda source: (source.start, source.name),
    )
    positions = {source.name: position for position, source in enumerate(sources)}
    loads["position"] = loads["source"].map(positions)
    days["position"] = loads["position"].reindex(days["load_id"]).to_numpy()
    days["fate"] = _fates(days, sources)
    return Timeline(sources, loads, days)


def _owned_days(connection: Connection, loads: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Inside its own window, a later load replaces the source's earlier ones."""
    owned = []
    for name, own in loads.groupby("source"):
        start, stop = own["start"].min(), own["stop"].max()
        check_periods(stop - start, name)
        owner = np.zeros(stop - start, dtype=np.int32)
        for load_id, first, end in zip(own.index, own["start"], own["stop"], strict=True):
            owner[first - start : end - start] = load_id
        owned.append(np.column_stack([owner, np.arange(start, stop)])[owner > 0])
    owners = pd.DataFrame(np.concatenate(owned), columns=["load_id", "day"])
    connection.register("day_owners", owners)
    parameters = {"loads": loads.index.tolist(), "undated": BEGINNING}
    days = connection.execute(query("crimes/stored_days"), parameters).df()
    connection.unregister("day_owners")
    return owners, days


def _join_at_shared_days(loads: pd.DataFrame, days: pd.DataFrame) -> bool:
    """Give back a thin first or last day to a file, if another file holds the rest of that day."""
    files = loads[~loads["vouched"] & (loads["grain"] == "day") & (loads["layout"] == "incidents")]
    files = files.drop_duplicates("source", keep="last")
    outside = days[~days["once_inside"] & (days["drop_reason"] == "")]
    starts, stops, joined = set(files["start"]), set(files["stop"]), False
    for load_id, strays in outside[outside["load_id"].isin(files.index)].groupby("load_id")["day"]:
        start, stop = files.loc[load_id, ["start", "stop"]]
        if stop in starts and set(strays[strays.between(stop, stop + 30)]) == {stop}:
            loads.loc[load_id, "stop"], joined = stop + 1, True
        if start in stops and set(strays[strays.between(start - 30, start)]) == {start - 1}:
            loads.loc[load_id, "start"], joined = start - 1, True
    return joined


def _source(
    name: str,
    settings: SourceSettings,
    loads: pd.DataFrame,
    owners: pd.DataFrame,
    days: pd.DataFrame,
) -> Source:
    owned = owners["day"].to_numpy()
    start, length = int(owned[0]), int(owned[-1] - owned[0]) + 1
    calendar = Calendar(coarsest(set(loads["grain"])), get_args(Weekday)[to_date(start).weekday()])
    periods = period_of(calendar, np.arange(start, start + length))
    periods -= periods[0]
    in_window = np.zeros(length, dtype=bool)
    in_window[owned - start] = True
    offsets = days["day"].to_numpy() - start
    usable = (days["owner"].to_numpy() > 0) & (days["drop_reason"].to_numpy() == "")
    usable &= (offsets >= 0) & (offsets < length)
    rows, counts, located = (
        np.bincount(
            periods[offsets[usable]], days[column].to_numpy()[usable], periods[-1] + 1
        ).astype(int)
        for column in ("row_count", "count", "located")
    )
    latest = loads.iloc[-1]
    known = np.bincount(periods, in_window) > 0
    missing = np.zeros(len(counts), dtype=bool)
    if latest["vouched"]:
        missing[: _empty_lead(counts, known)] = True
    missing |= _missing(counts, known & ~missing, calendar.period)
    if latest["layout"] == "counts" and calendar.period != "day":
        missing |= rows == 0
    whole = known & ~missing
    unmapped = np.zeros(len(counts), dtype=bool)
    if 0 < located.sum() < counts.sum():
        unmapped = _missing(located, whole, calendar.period) | _lost_points(counts, located, whole)
    covered = in_window & ~missing[periods]
    return Source(
        name,
        settings,
        calendar,
        latest["layout"],
        bool(latest["vouched"]),
        int(loads.index[-1]),
        start,
        covered,
        covered & ~unmapped[periods],
        in_window & ~covered,
        int(counts[whole].sum()),
        int(located[whole].sum()),
    )


def coarsest(grains: set[Period]) -> Period:
    return max(grains, key=get_args(Period).index)


def _missing(counts: Ints, known: Mask, grain: Period) -> Mask:
    missing = np.zeros(len(counts), dtype=bool)
    missing[known] = holes(counts[known], grain)
    return missing


def _lost_points(counts: Ints, located: Ints, whole: Mask) -> Mask:
    """The periods before a source began to give coordinates."""
    lost = np.zeros(len(counts), dtype=bool)
    first = int(np.argmax(located > 0))
    lost[:first] = counts[:first][whole[:first]].sum() > _SURELY_SOME_POINTS
    return lost


def _empty_lead(counts: Ints, known: Mask) -> int:
    """How many periods were asked for from before the publisher's records begin."""
    if not counts.any():
        return len(counts)
    rate = np.median(counts[counts > 0]) if np.mean(counts[known] > 0) > 0.1 else 0
    first = int(np.argmax(counts > rate / 10))
    expected = first * counts[first:][known[first:]].mean()
    return first if expected > EVIDENCE + 10 * counts[:first].sum() else 0


def _fates(days: pd.DataFrame, sources: list[Source]) -> Ints:
    """What follows from the day alone. Rows left as counted are then read one by one."""
    day, owned = days["day"].to_numpy(), days["owner"].to_numpy() > 0
    fates = np.where(days["once_inside"] & ~owned, Fate.REPLACED, Fate.STRAY_DATE)
    for position, at in days.groupby("position").indices.items():
        source, current = sources[position], at[owned[at]]
        fates[current[source.on(source.covered, day[current])]] = Fate.COUNTED
        fates[current[source.on(source.gaps, day[current])]] = Fate.IN_GAP
    blank = days["drop_reason"] == BLANK_REASON
    fates[(days["drop_reason"] != "") & ~(blank & (fates == Fate.COUNTED))] = Fate.UNREADABLE
    fates[~owned & days["has_later_version"]] = Fate.REPLACED
    return fates
