"""Months in which one busy area sent nothing, while the rest of its source carried on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimecast.arrays import Floats, Mask
from crimecast.warehouse.crimes.days import MONTHS, first_day, period_of, runs, span
from crimecast.warehouse.crimes.finding import Finding
from crimecast.warehouse.crimes.labels import is_place
from crimecast.warehouse.crimes.placer import UNLOCATED

_FEWEST_EXPECTED = 60
_NEARLY_EMPTY = 0.05
_MONTHS_REMEMBERED = 12


@dataclass(frozen=True)
class Outage:
    source: str
    area: str
    start: int
    stop: int
    regions: list[str]  # those that lie mostly in the area

    @property
    def finding(self) -> Finding:
        message = (
            f"{self.source} is empty or nearly so in '{self.area}' for "
            f"{span(self.start, self.stop)}. That is missing, not zero."
        )
        return Finding("gap", self.source, message, {"area": self.area}, self.start)


def find_outages(region_months: pd.DataFrame) -> Iterator[Outage]:
    table = region_months.assign(
        month=period_of(MONTHS, region_months["month"].to_numpy("datetime64[D]"))
    )
    for source, own in table.groupby("source", observed=True):
        if own["month"].nunique() < 3 or own["area"].isna().all():
            continue
        months = np.arange(own["month"].min(), own["month"].max() + 1)
        totals = own.groupby("month")["count"].sum().reindex(months, fill_value=0).to_numpy()
        counts = own.groupby(["month", "area"], observed=True)["count"].sum().unstack(fill_value=0)
        counts = counts.reindex(months, fill_value=0)
        silent = _silent(counts.to_numpy(float), totals)
        for column in np.flatnonzero(silent.any(axis=0)):
            area = str(counts.columns[column])
            for first, stop in runs(silent[:, column]) if is_place(area) else []:
                window = (int(months[first]), int(months[stop - 1]) + 1)
                if regions := _emptied_regions(table, own, area, window):
                    start, end = first_day(MONTHS, window).tolist()
                    yield Outage(str(source), area, start, end, regions)


def _silent(counts: Floats, totals: Floats) -> Mask:
    """(month, area): far below the area's share of the source in the months before."""
    silent = np.zeros(counts.shape, dtype=bool)
    shares = np.zeros((0, counts.shape[1]))
    for month in np.flatnonzero(totals):
        usual = np.median(shares, axis=0) if len(shares) >= 2 else np.zeros(counts.shape[1])
        expected = usual * totals[month]
        silent[month] = (expected >= _FEWEST_EXPECTED) & (counts[month] < _NEARLY_EMPTY * expected)
        latest = np.where(silent[month], usual, counts[month] / totals[month])
        shares = np.vstack([shares, latest])[-_MONTHS_REMEMBERED:]
    return silent


def _emptied_regions(
    table: pd.DataFrame, own: pd.DataFrame, area: str, window: tuple[int, int]
) -> list[str]:
    """None when another source fills in, or when the ground has only changed its name."""
    before = own[own["month"].between(window[0] - _MONTHS_REMEMBERED, window[0] - 1)]
    before = before[before["region"] != UNLOCATED]
    totals = before.groupby("region", observed=True)["count"].sum()
    inside = before[before["area"] == area].groupby("region", observed=True)["count"].sum()
    regions = inside.index[inside > totals.reindex(inside.index) / 2]
    during = table[(table["month"] == window[0]) & table["region"].isin(regions) & table["wanted"]]
    usual = totals[regions].sum() / max(before["month"].nunique(), 1)
    return [str(region) for region in regions] if during["count"].sum() < 0.3 * usual else []
