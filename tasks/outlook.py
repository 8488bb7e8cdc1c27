"""Derive totals, hot spots, explanations and alerts from a published forecast."""

import pandas as pd

from crimecast.evaluation import outlook
from crimecast.evaluation.alerts import alerts
from crimecast.evaluation.rolling import Choice
from crimecast.evaluation.totals import totals
from crimecast.models import ccc_count
from crimecast.models.forecast import Forecast
from crimecast.report.csv_files import write_csv
from crimecast.report.notify import notify
from crimecast.report.summaries import alert_lines, outlook_line
from crimecast.tasks.step import step
from crimecast.tensors.panel import Panel
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.results import append
from crimecast.warehouse.runs import Run


@step("totals, hot spots and explanations")
def describe_forecast(
    run: Run, panel: Panel, choice: Choice, forecast: Forecast, scored_horizons: list[int]
) -> None:
    origin = int(forecast.origins[0])
    summed = totals(panel, forecast, origin)
    summed.insert(0, "model", choice.model)
    spans = outlook.views(summed, scored_horizons)
    share = run.project.config.forecast.hot_spot_share
    tables = {"totals": summed, "hot_spots": outlook.hot_spot_table(panel, forecast, spans, share)}
    if choice.model == "ccc-count":
        known = panel.until(origin)
        reasons = ccc_count.explain(known, origin, forecast.horizons, choice.settings)
        tables["explanations"] = outlook.explanation_table(panel, forecast, reasons, spans)
    _keep(run, tables)
    run.summary.append(outlook_line(summed, panel.calendar.period))


@step("test the latest counts for surges")
def raise_alerts(run: Run, panel: Panel, forecast: Forecast) -> None:
    rate = run.project.config.forecast.false_discovery_rate
    tested = alerts(panel, forecast, int(forecast.origins[0]), rate)
    _keep(run, {"alerts": tested})
    lines = alert_lines(tested)
    run.summary += lines
    if tested["alert"].any():
        run.note(*notify(run.project, "alert", f"As of {run.as_of}. {' '.join(lines)}"))


def _keep(run: Run, tables: dict[str, pd.DataFrame]) -> None:
    with open_warehouse(run.project) as connection:
        for name, table in tables.items():
            append(connection, name, table, run_id=run.run_id)
    for name, table in tables.items():
        write_csv(table, run.folder / f"{name}.csv")
