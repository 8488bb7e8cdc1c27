"""Write the last topic fit as CSV files, and sum it up for the terminal."""

from pathlib import Path

import pandas as pd

from crimecast.report.csv_files import write_csv
from crimecast.sources.database import Connection
from crimecast.sql import query

_FILES = (
    "topic_fit",
    "topics",
    "topic_words",
    "topic_headlines",
    "topic_timelines",
    "topic_regions",
    "topic_expected_counts",
    "topic_nowcasts",
)
_TOPICS_SHOWN = 5


def write_topic_files(connection: Connection, folder: Path) -> None:
    for name in _FILES:
        write_csv(connection.sql(query(f"topics/{name}_csv")), folder / f"{name}.csv")


def score_summary(scores: pd.DataFrame) -> list[str]:
    names = scores["model"] + (" K=" + scores["topics"].astype("str")).fillna("")
    means = scores.groupby(names)[["mae", "heldout_loglik", "waic"]].mean()
    if scores["mask"].isna().all():
        waics = means["waic"].sort_values(ascending=False)
        return [
            "WAIC, the best first:",
            *(f"  {name}: {waic:,.0f}" for name, waic in waics.items()),
        ]
    return ["Scores on hidden counts, the lowest error first:"] + [
        f"  {name}: MAE {mae:.2f}, log likelihood {loglik:.2f} a count"
        for name, mae, loglik, _ in means.sort_values("mae").itertuples()
    ]


def convergence_notes(convergence: pd.DataFrame) -> list[str]:
    unsettled = (~convergence["converged"]).sum()
    note = (
        f"{unsettled} of {len(convergence)} scored topic fits stopped before they converged. "
        "See topic_convergence.csv."
    )
    return [note] if unsettled else []


def topic_summary(connection: Connection) -> list[str]:
    [fit] = connection.execute(query("topics/topic_fit_csv")).df().itertuples()
    text = f" and {fit.articles:,} articles" if fit.articles else ""
    lines = [
        f"Topics: {fit.model} with {fit.topics} topics, on {fit.crime_type} by {fit.period} from "
        f"{fit.first_date:%Y-%m-%d} to {fit.last_date:%Y-%m-%d}{text}. {fit.status}"
    ]
    for topic in connection.execute(query("topics/topics_csv")).df()[:_TOPICS_SHOWN].itertuples():
        words = f" and {topic.word_share:.0%} of words" if fit.articles else ""
        lines.append(f"  #{topic.topic_id} {topic.label}: {topic.crime_share:.0%} of crime{words}")
    if fit.articles:
        lines.append(fit.sentence)
    dates = connection.execute(query("topics/topic_nowcasts_csv")).df()["date"]
    if len(dates):
        lines.append(
            f"Nowcast from the news for {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}: "
            f"topic_nowcasts.csv. {fit.nowcast_check}"
        )
    return lines
