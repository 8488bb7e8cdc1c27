"""Crimes from one Socrata dataset, or from several that continue one another."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date
from itertools import pairwise

import pandas as pd

from crimecast.config.connectors import EARLIEST_DAY, Socrata
from crimecast.sources.batch import CrimeBatch
from crimecast.sources.connectors import incidents, soda
from crimecast.sources.connectors.feed import DAY, MONTHS, Survey, Window, months, reached

# Datasets that meet within this many days are one run: quiet days at a seam are not a gap.
_SEAM_DAYS = 7

Span = tuple[date, date]


class SocrataFeed:
    def __init__(self, settings: Socrata) -> None:
        self.settings = settings
        self.http = soda.soda_http(settings.name, settings.token_env, settings.api)
        self._datasets = [
            soda.Dataset(self.http, settings.url, id, settings.api) for id in settings.datasets
        ]
        self._released = settings.columns.reported or settings.columns.date
        self._conditions: dict[str, list[str]] = {}  # what to take from each dataset

    def stamp(self) -> str:
        totals = ["count(*) AS n", "max(:updated_at) AS updated"]
        return str([dataset.summary(totals) for dataset in self._datasets])

    def survey(self, start: date, end: date) -> Survey:
        only = [
            f"{soda.name(field)} IN ({', '.join(map(soda.text, values))})"
            for field, values in self.settings.only.items()
        ]
        spans: list[Span] = []
        for dataset in self._datasets:
            span = self._released_span(dataset, start, end)
            taken = [each for each in spans if span and each[0] < span[1] and span[0] < each[1]]
            not_taken = [f"NOT ({soda.between(self._released, *each)})" for each in taken]
            self._conditions[dataset.id] = only + not_taken
            spans += [span] if span else []
        tallies = self._monthly_tallies(start, end)
        if not spans or not tallies:
            raise incidents.nothing_matches(self.settings)
        runs = _join(spans)
        windows = [
            Window(
                first,
                following,
                signature=str(sorted(tallies[MONTHS.shift(first)].items())),
                lacks_late_reports=bool(self.settings.columns.reported) and run != runs[-1],
            )
            for run in runs
            for first, following in months(*run)
        ]
        notes = [
            f"{self.settings.name} publishes nothing from {before[1]} to {after[0] - DAY}, between "
            "its datasets. Unless they were fetched earlier, those days are missing, not zero."
            for before, after in pairwise(runs)
        ]
        windows[0] = replace(windows[0], strays=self._strays(start, end, runs))
        return Survey(windows, (*notes, *self._unmatched(tallies)))

    def fetch(self, window: Window) -> CrimeBatch:
        fields = incidents.fields_by_column(self.settings)
        select = [":id", *dict.fromkeys(map(soda.name, fields.values()))]
        records: list[soda.Row] = []
        for dataset in self._datasets:
            where = self._where(dataset, window.start, window.end)
            total = dataset.count(where)
            # Keyed, so that a row repeated across pages cannot stand in for one skipped.
            rows = {row.get(":id"): row for row in dataset.rows(select, where)} if total else {}
            if len(rows) != total:
                raise incidents.totals_differ(self.settings.name, window, len(rows), total)
            records += rows.values()
        given = pd.DataFrame(
            {
                column: [row.get(field.lower()) for row in records]
                for column, field in fields.items()
            },
            dtype=object,
        )
        incidents.refuse_emptied_fields(self.settings, window, given)
        return incidents.incident_batch(self.settings.name, window, incidents.typed_rows(given))

    def _where(self, dataset: soda.Dataset, start: date, end: date) -> str:
        dates = soda.between(self.settings.columns.date, start, end)
        return " AND ".join([dates, *self._conditions[dataset.id]])

    def _released_span(self, dataset: soda.Dataset, start: date, end: date) -> Span | None:
        """Judged from all rows, not only the types asked for: a rare type has quiet weeks."""
        day = f"date_trunc_ymd({soda.name(self._released)})"
        where = soda.between(self._released, start, end)
        rows = dataset.rows([f"{day} AS on_day", "count(*) AS n"], where, [day])
        days = reached({date.fromisoformat(row["on_day"][:10]): int(row["n"]) for row in rows})
        return days and (days[0], days[1] + DAY)

    def _monthly_tallies(self, start: date, end: date) -> dict[date, Counter[str]]:
        """Rows by month and type, which show late reports, deletions and reclassing alike."""
        columns = self.settings.columns
        group = {"in_month": f"date_trunc_ym({soda.name(columns.date)})"}
        if columns.type:
            group["label"] = soda.name(columns.type)
        select = [*(f"{term} AS {alias}" for alias, term in group.items()), "count(*) AS n"]
        tallies: dict[date, Counter[str]] = defaultdict(Counter)
        for dataset in self._datasets:
            for row in dataset.rows(select, self._where(dataset, start, end), [*group.values()]):
                month = date.fromisoformat(row["in_month"][:10])
                tallies[month][str(row.get("label"))] += int(row["n"])
        return tallies

    def _unmatched(self, tallies: dict[date, Counter[str]]) -> list[str]:
        seen = {label for tally in tallies.values() for label in tally}
        return [
            f"{self.settings.name} has no row of the type '{label}', which `only` asks for."
            for label in self.settings.only.get(self.settings.columns.type or "", ())
            if label not in seen
        ]

    def _strays(self, start: date, end: date, runs: list[Span]) -> int:
        field = self.settings.columns.date
        skipped = [(start, runs[0][0]), *((one[1], other[0]) for one, other in pairwise(runs))]
        outside = [
            f"{soda.name(field)} IS NULL",
            f"{soda.name(field)} < '{EARLIEST_DAY}T00:00:00'",
            *(f"({soda.between(field, *span)})" for span in skipped),
        ]
        where = [f"({' OR '.join(outside)})"]
        if self.settings.columns.reported:
            where.append(soda.between(self._released, start, end))
        return sum(
            dataset.count(" AND ".join(where + self._conditions[dataset.id]))
            for dataset in self._datasets
        )


def _join(spans: list[Span]) -> list[Span]:
    runs: list[Span] = []
    for start, end in sorted(spans):
        if runs and (start - runs[-1][1]).days <= _SEAM_DAYS:
            runs[-1] = runs[-1][0], max(runs[-1][1], end)
        else:
            runs.append((start, end))
    return runs
