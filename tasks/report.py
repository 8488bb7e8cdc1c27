"""Write the pages that people read."""

from crimecast.report.briefing.contents import read_briefing
from crimecast.report.briefing.files import write_backtest_page, write_briefing
from crimecast.tasks.step import step
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.runs import Run


@step("write the briefing")
def brief(run: Run) -> None:
    with open_warehouse(run.project) as connection:
        briefing = read_briefing(connection, run)
    write_briefing(briefing)


@step("write the backtest's page")
def report_backtest(run: Run) -> None:
    with open_warehouse(run.project) as connection:
        write_backtest_page(connection, run)
