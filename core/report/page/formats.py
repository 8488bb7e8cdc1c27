"""Numbers and dates as people read them, and tables as a page's scripts do."""

import json
import re
from collections.abc import Callable
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup, escape
from numpy.typing import ArrayLike

BLANK = "–"


def number(value: float | None, decimals: int = 0, sign: str = "") -> str:
    if value is None or pd.isna(value):
        return BLANK
    sign = sign if round(value, decimals) else ""
    return f"{value:{sign}z,.{decimals}f}".replace("-", "−")


def expected(value: float) -> str:
    """A mean count, with decimals only where they matter."""
    return number(value, 0 if value >= 100 else 1 if value >= 1 else 2)


def percent(share: float | None, decimals: int = 0, sign: str = "") -> str:
    return BLANK if share is None or pd.isna(share) else f"{number(100 * share, decimals, sign)}%"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def day(when: date | None) -> str:
    return BLANK if when is None or pd.isna(when) else f"{when.day} {when:%b %Y}"


def days(first: date, last: date) -> str:
    """A range with both ends included, as short as it can be put."""
    if first.day == 1 and pd.Timestamp(last).is_month_end:
        start, end = f"{first:%b %Y}", f"{last:%b %Y}"
        same_year = first.year == last.year
        return end if start == end else f"{first:%b}–{end}" if same_year else f"{start} – {end}"
    if first.year != last.year:
        return f"{day(first)} – {day(last)}"
    if first.month != last.month:
        return f"{first.day} {first:%b} – {day(last)}"
    return day(last) if first.day == last.day else f"{first.day}–{day(last)}"


def prose(sentence: str) -> Markup:
    """A message written for the terminal, with its `commands` set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))


def cell(value: object) -> str:
    """For a table whose columns are not known beforehand."""
    if isinstance(value, float):
        return number(value, 0 if abs(value) >= 1000 or value.is_integer() else 3)
    return BLANK if value is None or value is pd.NA or value is pd.NaT else str(value)


def records(table: pd.DataFrame, decimals: int = 6) -> list[dict[str, Any]]:
    """Rows for JSON, with null for what is missing and ISO dates."""
    dates = {name: table[name].dt.strftime("%Y-%m-%d") for name in table.select_dtypes("datetime")}
    text = table.assign(**dates).to_json(
        orient="records", double_precision=decimals, date_format="iso"
    )
    return json.loads(text)


def nested(values: ArrayLike, decimals: int = 0) -> list[Any]:
    """An array as lists for JSON, with null for NaN and no ".0" to pad the page."""
    rounded = np.round(np.asarray(values, dtype=float), decimals)
    finite = np.isfinite(rounded)
    whole = np.where(finite, rounded, 0).astype(np.int64)
    cells = whole.astype(object)
    fractional = finite & (whole != rounded)
    cells[fractional] = rounded[fractional]
    cells[~finite] = None
    return cells.tolist()


FILTERS: dict[str, Callable[..., str]] = {
    each.__name__: each for each in (number, expected, percent, plural, day, days, prose, cell)
}
