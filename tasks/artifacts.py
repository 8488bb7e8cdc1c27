"""The tables that the Prefect UI shows beside a run."""

import re
from collections.abc import Iterable, Sequence

from prefect.artifacts import create_markdown_artifact

from crimecast.sources.database import Connection
from crimecast.sql import query
from crimecast.warehouse.freshness import freshness
from crimecast.warehouse.runs import Run

_OF_THE_RUN = {
    "row-ledger": "ledger",
    "scores": "scores",
    "alerts": "alerts",
    "top-topics": "topics",
}
_MARKDOWN = re.compile(r"[!-/:-@\[-`{-~]")  # every ASCII punctuation mark may be escaped


def publish_artifacts(connection: Connection, run: Run) -> None:
    for key, name in _OF_THE_RUN.items():
        result = connection.execute(query(f"artifacts/{name}"), {"run_id": run.run_id})
        columns = [column[0] for column in result.description]
        _publish(run, key, columns, result.fetchall())
    feeds = freshness(connection, run.project, run.project.config.today())
    stale = {feed.source for feed in feeds if feed.stale}
    sources = connection.execute(query("runs/sources")).fetchall()
    rows = [(*source, "yes" if source[0] in stale else "no") for source in sources]
    _publish(run, "freshness", ["source", "first day", "last day", "stale"], rows)


def _publish(run: Run, key: str, columns: list[str], rows: Sequence[Sequence[object]]) -> None:
    if not rows:
        return
    lines = [_line(columns), "|" + "---|" * len(columns), *map(_line, rows)]
    if run.project.config.simulated:
        lines.insert(0, "**Simulated data.**\n")
    create_markdown_artifact("\n".join(lines), key=key, description=run.run_id)


def _line(cells: Iterable[object]) -> str:
    """Labels come from users' data, so none may become a link, an image or markup."""
    texts = ("" if cell is None else " ".join(str(cell).split()) for cell in cells)
    return "| " + " | ".join(_MARKDOWN.sub(r"\\\g<0>", text) for text in texts) + " |"
