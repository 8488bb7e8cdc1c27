"""Write a run's reports into its folder."""

from crimecast.report.briefing.contents import Briefing, enforcement_caution
from crimecast.report.briefing.geojson import write_geojson
from crimecast.report.briefing.page import write_briefing_page
from crimecast.report.briefing.quality import read_quality
from crimecast.report.briefing.tables import last_day
from crimecast.report.briefing.track_record import read_tests
from crimecast.report.briefing.workbook import write_workbook
from crimecast.report.page.formats import day
from crimecast.report.page.shell import Heading, write_page
from crimecast.sources.database import Connection
from crimecast.warehouse.runs import Run
from crimecast.warehouse.span import read_span


def write_briefing(briefing: Briefing) -> None:
    folder = briefing.run.folder
    write_briefing_page(briefing, folder / "report.html")
    write_workbook(briefing, folder / "report.xlsx")
    write_geojson(briefing, folder / "regions.geojson")


def write_backtest_page(connection: Connection, run: Run) -> None:
    assert run.as_of is not None
    config, span = run.project.config, read_span(connection)
    tests = read_tests(connection, run.run_id, span.calendar)
    stamp = f"As of {day(last_day(span.calendar, run.as_of))}. Run {run.run_id}."
    write_page(
        run.folder / "report.html",
        "briefing/templates/backtest.html",
        Heading(f"{config.name} backtest" if config.name else "Backtest", stamp, config.simulated),
        {"period": span.calendar.period, "tests": [test.chart_data() for test in tests]},
        ["briefing/scripts/track_record.js"],
        tests=tests,
        span=span,
        enforcement=enforcement_caution(config),
        notes=read_quality(connection, run).notes,
    )
