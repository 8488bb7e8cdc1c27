"""Which periods and regions a study is scored on."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from crimecast.arrays import Ints, ReadOnlyArrays
from crimecast.errors import CrimecastError
from crimecast.evaluation import windows
from crimecast.evaluation.rolling import covered_periods
from crimecast.tensors.panel import Panel, Regions
from crimecast.warehouse.span import Span

QUICK_REGIONS = 20
QUICK_BLOCKS = 4  # the fewest that give an interval
# A fit whose regions do not fuse is 10 to 100 times slower, and the sweeps are made of such fits.
SWEEP_PERIODS, QUICK_SWEEP_PERIODS = 16, 3


@dataclass(frozen=True)
class Sample(ReadOnlyArrays):
    """The periods that every model in one experiment is scored on."""

    targets: Ints
    every: int
    block: int  # of targets, for the bootstrap

    def describe(self, panel: Panel) -> str:
        unit, (first, last) = panel.calendar.period, panel.dates(self.targets[[0, -1]])
        spacing = f", one in every {self.every}" if self.every > 1 else ""
        same_weekday = unit == "day" and self.every % 7 == 0
        warning = " and so all on one weekday" if same_weekday else ""
        plural = "s" * (len(self.targets) != 1)
        return f"{len(self.targets)} {unit}{plural} from {first} to {last}{spacing}{warning}"


def tested_range(
    span: Span, first_day: date | None, last_day: date | None, horizon: int, quick: bool
) -> tuple[date, date]:
    """By default the last year, or the later half of a history shorter than two."""
    calendar = span.calendar
    last = last_day or span.last_settled
    if first_day is None:
        end = min(last, span.last_settled)
        history = int(calendar.number(end) - calendar.number(span.first)) + 1
        year = round(365.25 / calendar.days_per_period)
        brief = QUICK_BLOCKS * windows.LENGTHS[calendar.period].bootstrap_block
        first_day = calendar.shift(end, 1 - max(min(brief if quick else year, history // 2), 1))
    first, last = windows.backtest_targets(span, first_day, last_day or max(last, first_day))
    windows.require_history(span, calendar.shift(first, -horizon))
    return first, last


def require_step(option: str, every: int | None) -> None:
    if every is not None and every < 1:
        raise CrimecastError(f"{option} takes a number of periods from 1, not {every}.")


def samples(
    panel: Panel, tested: tuple[date, date], every: int, sweep_every: int | None, quick: bool
) -> tuple[Sample, Sample]:
    """For the comparison, and for the sweeps over CCC's parameters."""
    periods = np.arange(panel.index(tested[0]), panel.index(tested[1]) + 1)
    covered = covered_periods(panel, periods)
    if not covered.size:
        raise CrimecastError(f"No source covers any period from {tested[0]} to {tested[1]}.")
    block = windows.LENGTHS[panel.calendar.period].bootstrap_block
    if sweep_every is None:
        wanted = QUICK_SWEEP_PERIODS if quick else SWEEP_PERIODS
        sweep_every = max(every, round(len(covered) / wanted))
        if panel.calendar.period == "day" and sweep_every % 7 == 0:
            sweep_every += 1
    compared, swept = (
        Sample(covered[::step], step, -(-block // step)) for step in (every, sweep_every)
    )
    return compared, swept


def busiest(panel: Panel, count: int, until: int) -> Panel:
    """The same city with only the regions that had most crime up to period `until`."""
    totals = np.nansum(panel.counts[:, : until + 1], axis=(1, 2))
    kept = np.sort(np.argsort(-totals, kind="stable")[:count])
    old = panel.regions
    regions = Regions(
        tuple(old.names[each] for each in kept),
        None if old.centres_km is None else old.centres_km[kept],
        None if old.areas_km2 is None else old.areas_km2[kept],
        old.districts and tuple(old.districts[each] for each in kept),
        old.grid_km,
    )
    features = tuple(
        replace(each, values=each.values[kept]) if len(each.values) > 1 else each
        for each in panel.features
    )
    return replace(panel, regions=regions, counts=panel.counts[kept], features=features)
