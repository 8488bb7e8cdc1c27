"""Which periods a source really covers, judged from how many rows each holds.

Both tests weigh two Poisson rates against each other, so the evidence they need grows as a source
gets sparser: a week without a murder means nothing, and a day without a theft in a city does.
"""

from math import log, sqrt
from statistics import median_low

import numpy as np

from crimecast.arrays import Ints, Mask
from crimecast.periods import Period
from crimecast.warehouse.crimes.days import runs

EVIDENCE = 6.0  # the log likelihood ratio at which periods are set aside

# A stretch is thin when its expected rows outnumber its rows by these factors.
_FAR_THINNER = 25.0  # over any length; a long era at a quarter of the later rate is real
_THINNER = 6.0  # within _EDGE_DAYS of the edge
_PART_OF_A_PERIOD = 3.0  # the first or last period alone
_EDGE_DAYS = 45
_FEW_ROWS = 30
SMALL_FILE_ROWS = 300  # below this, a file is too small or too hand-made to have a usual day

# Shares of the usual rate: what a missing period leaves behind, and a blizzard.
_MISSING, _QUIET = 0.02, 0.3
_STEPS_REMEMBERED = 13  # weeks of daily data, else periods
_LONG_SILENCE_DAYS = 21


def dense_run(periods: Ints, rows: Ints, days_per_period: float) -> tuple[int, int]:
    """[start, stop) without the stray rows at either end, from the sorted periods with rows."""
    # One heavy date, such as a placeholder, must not pass for a dense stretch.
    weights = np.minimum(rows, np.sort(rows)[-4]) if len(rows) > 4 else rows
    early = _strays(periods, weights, days_per_period)
    late = _strays(-periods[early:][::-1], weights[early:][::-1], days_per_period)
    return int(periods[early]), int(periods[-1 - late]) + 1


def _strays(periods: Ints, rows: Ints, days_per_period: float) -> int:
    """How many of the first periods are stray."""
    middle = int(np.searchsorted(np.cumsum(rows), rows.sum() / 2, side="right"))
    if middle == 0:
        return 0
    if rows.sum() >= SMALL_FILE_ROWS:
        return _thin_lead(periods, rows, middle, days_per_period)
    cut = _thin_lead(periods, rows, middle, days_per_period) if rows.sum() >= _FEW_ROWS else 0
    while cut and periods[cut] - periods[cut - 1] == 1:
        cut -= 1
    # A few dates are no dense run, so only rows a season away from them stand apart.
    if cut and len(periods) - cut < 5 and (periods[cut] - periods[cut - 1]) * days_per_period < 90:
        cut = 0
    return max(cut, _far_lead(periods, rows, middle, days_per_period))


def _far_lead(periods: Ints, rows: Ints, middle: int, days_per_period: float) -> int:
    """The periods before a gap that dwarfs the rest of the file, or every lull in it."""
    gaps = np.diff(periods)
    for cut in range(middle, 0, -1):
        gap, lulls = gaps[cut - 1], gaps[cut:]
        if (gap - 3 * lulls.sum()) * days_per_period > 730:
            return cut
        are_few = rows[:cut].sum() <= rows.sum() / 10
        if are_few and len(lulls) >= 7 and gap >= 10 * np.quantile(lulls, 0.9):
            return cut
    return 0


def _thin_lead(periods: Ints, rows: Ints, middle: int, days_per_period: float) -> int:
    """The periods that hold far fewer rows than those after them lead one to expect."""
    elapsed = periods[: middle + 1] - periods[0]
    rate = _early_rate(periods, rows, middle)
    seen = np.cumsum(rows[: middle + 1]) - rows[: middle + 1]

    def best_cut(after: int, rate: float, factor: float) -> int:
        # Twice the evidence, as this picks the best of many cuts, and crimes come in clusters.
        shortfall = (rate * elapsed - factor * seen)[after:]
        return (
            after + int(shortfall.argmax())
            if shortfall.max() - shortfall[0] > 2 * EVIDENCE
            else after
        )

    cut = best_cut(0, rate, _FAR_THINNER)
    # Near the edge only the periods that follow are a fair measure, since levels change.
    first, last = cut + _EDGE_DAYS, cut + 2 * _EDGE_DAYS
    if last <= middle:
        rate = min(rate, (seen[last] - seen[first]) / (elapsed[last] - elapsed[first]))
    near = best_cut(cut, rate, _THINNER)
    is_edge = (elapsed[near] - elapsed[cut]) * days_per_period <= _EDGE_DAYS
    if is_edge or seen[near] - seen[cut] <= min(_FEW_ROWS, rows.sum() / 20):
        cut = near
    if cut == middle:
        return cut
    beside = min(rate, float(np.median(rows[cut + 1 : cut + 8])))
    return cut + int(beside - _PART_OF_A_PERIOD * rows[cut] > EVIDENCE)


def _early_rate(periods: Ints, rows: Ints, middle: int) -> float:
    """Rows per period just after the typical row of the first half."""
    here = np.arange(middle + 1)
    ahead = np.minimum(here + np.clip(len(periods) // 4, 1, 14), len(periods) - 1)
    before = np.cumsum(rows) - rows
    rates = np.where(
        ahead > here,
        (before[ahead] - before[here]) / np.maximum(periods[ahead] - periods[here], 1),
        rows[here],
    )
    return float(np.quantile(rates, 0.5, weights=rows[here], method="inverted_cdf"))


def holes(counts: Ints, grain: Period) -> Mask:
    """The stretches that are empty or nearly so, against the rate of the periods before them."""
    missing = np.zeros(len(counts), dtype=bool)
    closed = _closed_weekdays(counts) if grain == "day" else set()
    history: list[int] = []
    usual, start, peak_end, evidence, peak = 0.0, 0, 0, 0.0, 0.0
    values = counts.tolist()
    for now, count in enumerate(values):
        if now % 7 not in closed:
            evidence += (_QUIET - _MISSING) * usual - count * log(_QUIET / _MISSING)
        if evidence > peak:
            peak, peak_end = evidence, now + 1
        if evidence > max(peak - EVIDENCE, 0) and now + 1 < len(values):
            continue
        if peak > EVIDENCE:
            missing[start:peak_end] = True
            start = peak_end
        weeks_known = len(history) // 7
        history += values[start : now + 1]
        if grain != "day" or weeks_known < 3 or len(history) // 7 > weeks_known:
            usual = _usual(history, grain)
        start, evidence, peak = now + 1, 0.0, 0.0
    return missing | _long_silences(counts) if grain == "day" else missing


def _long_silences(counts: Ints) -> Mask:
    """Weeks on end without a row, where most days had one. This needs no rate, so few rows do."""
    silent = np.zeros(len(counts), dtype=bool)
    for start, stop in runs(counts == 0):
        if stop - start >= _LONG_SILENCE_DAYS:
            before = counts[:start][~silent[:start]][-7 * _STEPS_REMEMBERED :]
            silent[start:stop] = np.count_nonzero(before) > (len(before) + 7) / 2
    return silent


def _usual(history: list[int], grain: Period) -> float:
    """A median, which one riot or heap of dates cannot raise, less its sampling error."""
    if len(history) < 3:
        return 0
    step = 7 if grain == "day" and len(history) >= 21 else 1
    ends = range(len(history), step - 1, -step)[:_STEPS_REMEMBERED]
    typical = median_low(sum(history[end - step : end]) for end in ends)
    return max(typical - 2 * sqrt(typical / len(ends)), 0) / step


def _closed_weekdays(counts: Ints) -> set[int]:
    """Weekdays that are nearly empty from the start, as when an office takes no Sunday reports."""
    weeks = min(len(counts) // 7, 8)
    if weeks < 3:
        return set()
    typical = counts[: weeks * 7].reshape(weeks, 7).sum(axis=0)
    return set(np.flatnonzero(typical < _QUIET * np.median(typical)).tolist())
