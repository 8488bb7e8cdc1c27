"""The stretch of a panel that one fit reads, for the crime types that are forecast together."""

import math
from dataclasses import dataclass

import numpy as np

from crimecast.arrays import Floats, Ints, Mask, kernel
from crimecast.models.ccc_count.calendar_terms import CalendarTerms
from crimecast.models.ccc_count.settings import Settings, TimeScales
from crimecast.tensors.panel import Feature, Regions


@dataclass(frozen=True)
class History:
    """Everything is learned from the first `fitted` periods. Later ones only update the state."""

    counts: Floats  # (crime_type, region, period), float32, 0 where missing
    observed: Mask  # (crime_type, region, period)
    fitted: int
    calendar: CalendarTerms  # runs on to the last period that is forecast
    features: tuple[Feature, ...]  # cut to the same periods as the counts
    regions: Regions
    per_year: int
    scales: TimeScales
    settings: Settings

    def active_regions(self, periods: int) -> Mask:
        """Those with a crime in the first `periods`.

        Only these inform others: a grid holds the rest because of crimes that came later.
        """
        return np.asarray(self.counts[:, :, :periods].any(axis=(0, 2)))


def covered_total(counts: Floats, observed: Floats | Mask, fitted: int) -> tuple[Floats, Floats]:
    """The sum of (series, period) counts, and the share of the usual sum that was observed."""
    total = counts.sum(axis=0, dtype=float)
    if (observed == 1).all():
        return total, np.ones(len(total))
    present = observed.astype(np.float32)
    sizes, sums = np.ones(len(counts), np.float32), counts[:, :fitted].sum(axis=1)
    for _ in range(8):  # proportional fitting of size by period
        city = ratio(total[:fitted], sizes @ present[:, :fitted]).astype(np.float32)
        sizes = ratio(sums, present[:, :fitted] @ city)
    return total, ratio(sizes.astype(float) @ present, np.array(sizes.sum(dtype=float)))


def ratio(top: Floats, bottom: Floats) -> Floats:
    """0 where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf).astype(bottom.dtype)


def decayed_sums(values: Floats, half_lives: tuple[float, ...], periods: Ints) -> Floats:
    """(half-life, ..., period): sums along the last axis up to each of the ascending `periods`."""
    series = np.ascontiguousarray(values, dtype=np.float32).reshape(-1, values.shape[-1])
    sums = _decay(series, 0.5 ** (1 / np.array(half_lives, float)), periods.astype(np.int64))
    return sums.reshape(len(half_lives), *values.shape[:-1], len(periods))


@kernel()
def _decay(series: Floats, kept: Floats, periods: Ints) -> Floats:
    sums = np.empty((len(kept), len(series), len(periods)), np.float32)
    running = np.empty(len(kept))
    for row in range(len(series)):
        start = 0
        for scale in range(len(kept)):
            running[scale] = 0.0
        for slot in range(len(periods)):
            for scale in range(len(kept)):
                total = running[scale] + 1e-20  # keeps clear of slow subnormal numbers
                for period in range(start, periods[slot] + 1):
                    total = total * kept[scale] + series[row, period]
                running[scale] = sums[scale, row, slot] = total
            start = periods[slot] + 1
    return sums


def without_spikes(counts: Floats, observed: Mask, jump_after: int) -> Floats:
    """Cap a count far above its series' recent ones, such as a backlog entered on one day.

    The `jump_after`th spike of about one size is no accident, and is left alone.
    """
    shape = (-1, counts.shape[-1])
    return _cap(counts.reshape(shape), observed.reshape(shape), jump_after).reshape(counts.shape)


@kernel()
def _cap(series: Floats, observed: Mask, jump_after: int) -> Floats:
    capped = series.copy()
    latest_spikes = np.empty(jump_after - 1)
    for row in range(len(series)):
        usual, seen, spikes = 0.0, 0, 0
        latest_spikes[:] = 0
        for period in range(series.shape[1]):
            if observed[row, period]:
                count = series[row, period]
                cap = 6 + 3 * usual + 5 * math.sqrt(usual) if seen > 2 and count > 6 else count
                if count > cap:
                    cap = max(cap, 2 * latest_spikes.min())
                    latest_spikes[spikes % len(latest_spikes)] = count
                    spikes += 1
                    count = capped[row, period] = min(count, cap)
                seen += 1
                usual += (count - usual) * (1 / seen if seen < 10 else 0.1) + 1e-20
    return capped
