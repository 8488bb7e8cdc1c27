"""The latest topic fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crimecast.periods import Calendar
from crimecast.report.briefing.tables import last_day, positions, read
from crimecast.report.page.formats import days, nested, records
from crimecast.sources.database import Connection

_HEADLINES = 5
# Topics times periods on the page. Past it, timelines keep their latest periods.
_TIMELINE_POINTS = 48_000


@dataclass(frozen=True)
class Topics:
    fit: pd.Series  # its checks' `verdict`, `sentence` and `nowcast_sentence` may be None
    calendar: Calendar
    table: pd.DataFrame
    headlines: pd.DataFrame
    timelines: pd.DataFrame
    lifts: pd.DataFrame
    areas: pd.DataFrame
    nowcasts: pd.DataFrame

    def dates(self, first: pd.Timestamp, last: pd.Timestamp) -> str:
        return days(first.date(), last_day(self.calendar, last.date()))

    def chart_data(self, regions: pd.DataFrame) -> dict[str, Any]:
        ids = self.table["topic_id"]
        shares = self.timelines.pivot(index="topic_id", columns="date").reindex(ids)
        recent = slice(-(_TIMELINE_POINTS // len(ids)), None)
        lifts = self.lifts.pivot(index="topic_id", columns="area", values="lift").reindex(ids)
        area_of = regions["region"].map(self.areas.set_index("region")["area"])
        labels = regions.set_index("region")["label"]
        headlines = self.headlines.dropna(subset="title").groupby("topic_id").head(_HEADLINES)
        periods = np.sort(self.nowcasts["date"].unique())
        return {
            "isAssociated": self.fit["verdict"] == "associated",
            "topics": records(self.table, 4),
            "headlines": records(headlines),
            "dates": shares["share"].columns[recent].strftime("%Y-%m-%d").tolist(),
            **{
                name: nested(1e4 * shares[name].to_numpy()[:, recent])
                for name in ("share", "low", "high")
            },
            "areas": [labels.get(area, area) for area in lifts.columns],
            "areaOfRegion": positions(lifts.columns, area_of).tolist(),
            "lifts": nested(lifts, 2),
            "nowcastPeriods": [self.dates(each, each) for each in map(pd.Timestamp, periods)],
            "nowcasts": records(
                self.nowcasts.assign(
                    date=np.searchsorted(periods, self.nowcasts["date"]),
                    area=positions(lifts.columns, self.nowcasts["area"]),
                )[["date", "area", "articles", "mean", "q10", "q90"]],
                2,
            ),
        }


def read_topics(connection: Connection) -> Topics | None:
    fits = read(connection, "topic_fit")
    if fits.empty:
        return None
    fit = fits.astype(object).where(fits.notna(), None).iloc[0]
    week_start = read(connection, "settings")["week_start"].iloc[0]
    parts = ("headlines", "timelines", "lifts", "areas", "nowcasts")
    return Topics(
        fit,
        Calendar(fit["period"], week_start),
        read(connection, "topics"),
        *(read(connection, f"topic_{name}") for name in parts),
    )
