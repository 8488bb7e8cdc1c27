"""A plain page of charts and tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from crimecast.report.page.formats import records
from crimecast.report.page.shell import Heading, write_page


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str = ""
    chart: dict[str, Any] | None = None  # Vega-Lite, without data; never put labels in expressions
    rows: pd.DataFrame | None = None  # the chart's data
    table: pd.DataFrame | None = None  # shown below it


def write_figures(
    path: Path, heading: Heading, figures: Sequence[Figure], notes: Sequence[str] = ()
) -> None:
    charts = [
        each.chart if each.rows is None else {**each.chart, "data": {"values": records(each.rows)}}
        for each in figures
        if each.chart
    ]
    scripts = ["page/figures.js"]
    data = {"charts": charts}
    write_page(path, "page/figures.html", heading, data, scripts, figures=figures, notes=notes)
