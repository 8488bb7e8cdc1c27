"""Everything that the briefing says, read once for the page, the workbook and the map file."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from crimecast.config.features import Stops
from crimecast.config.schema import Config
from crimecast.errors import CrimecastError
from crimecast.evaluation.joint import ALL_TYPES
from crimecast.report.briefing.comovement import correlations
from crimecast.report.briefing.compstat import CompStat, read_compstat
from crimecast.report.briefing.equity import Audit, audit
from crimecast.report.briefing.outlook import Outlook, read_outlook
from crimecast.report.briefing.quality import Quality, read_quality
from crimecast.report.briefing.tables import last_day, read
from crimecast.report.briefing.topics import Topics, read_topics
from crimecast.report.briefing.track_record import Test, read_tests
from crimecast.report.page.formats import day, days
from crimecast.sources.database import Connection
from crimecast.warehouse.runs import Run
from crimecast.warehouse.span import Span, read_span


@dataclass(frozen=True)
class Briefing:
    run: Run
    as_of: date
    span: Span
    compstat: CompStat
    alerts: pd.DataFrame  # every row that was tested
    outlook: Outlook
    correlations: pd.DataFrame
    tests: list[Test]
    topics: Topics | None
    equity: Audit | None
    quality: Quality

    @property
    def config(self) -> Config:
        return self.run.project.config

    @property
    def last_day(self) -> date:
        return last_day(self.span.calendar, self.as_of)

    @property
    def stamp(self) -> str:
        return f"As of {day(self.last_day)}. Run {self.run.run_id}."

    @property
    def raised(self) -> pd.DataFrame:
        return self.alerts[self.alerts["alert"]]

    @property
    def alert_dates(self) -> str:
        first, last = (self.alerts[name].iloc[0].date() for name in ("date", "last_date"))
        return days(first, last_day(self.span.calendar, last))

    @property
    def provisional(self) -> tuple[date, date] | None:
        """The first and last day after the as-of date whose counts are still filling in."""
        calendar = self.span.calendar
        if self.as_of < self.span.last_settled or not self.span.provisional_periods:
            return None
        return calendar.shift(self.as_of, 1), last_day(calendar, self.span.last)

    @property
    def enforcement(self) -> str | None:
        return enforcement_caution(self.config)


def enforcement_caution(config: Config) -> str | None:
    stops = any(isinstance(each, Stops) and each.enabled for each in config.features)
    if not stops and not config.crime.police_discovered_as_predictors:
        return None
    return (
        "Enforcement data is turned on as a predictor. It records where officers went, so the "
        "forecasts may repeat past patrols."
    )


def read_briefing(connection: Connection, run: Run) -> Briefing:
    assert run.as_of is not None
    span = read_span(connection)
    outlook = read_outlook(connection, run.run_id, span, run.as_of)
    tests = read_tests(connection, run.run_id, span.calendar)
    return Briefing(
        run=run,
        as_of=run.as_of,
        span=span,
        compstat=read_compstat(connection, span.calendar, run.as_of),
        alerts=read(connection, "alerts", run_id=run.run_id),
        outlook=outlook,
        correlations=correlations(outlook.history.counts, outlook.crime_types),
        tests=tests,
        topics=read_topics(connection),
        equity=_equity(run, outlook, tests),
        quality=read_quality(connection, run),  # last, as the audit may add a note
    )


def _equity(run: Run, outlook: Outlook, tests: list[Test]) -> Audit | None:
    if not run.project.config.report.population:
        return None
    rows = outlook.views[0].rows(outlook.by_region)
    hot_spots = rows.loc[(rows["crime_type"] == ALL_TYPES) & rows["hot_spot_rank"].notna()]
    scores = tests[0].by_region if tests else None
    try:
        return audit(run.project, outlook.regions, hot_spots["region"], scores)
    except CrimecastError as error:  # the forecasts are sound without it
        problem = f"The equity audit was not made. {error}"
        run.note(problem)
        return Audit(pd.DataFrame(), [problem])
