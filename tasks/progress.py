"""Show long work as a bar in the terminal and in the Prefect UI."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

import rich.progress
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.runtime import flow_run
from rich.console import Console

from crimecast.progress import Progress

_SECONDS_BETWEEN_UPDATES = 5  # each is a call to the server, and quick work needs none
_CONSOLE = Console(stderr=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    columns = (
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeElapsedColumn(),
    )
    artifact = _Artifact(title)
    with rich.progress.Progress(
        *columns, console=_CONSOLE, transient=True, disable=not _CONSOLE.is_terminal
    ) as terminal:
        bar = terminal.add_task(title, total=None)

        def show(done: int, total: int) -> None:
            terminal.update(bar, completed=done, total=total)
            artifact.update(100 * done / max(total, 1))

        yield show
        artifact.finish()


class _Artifact:
    def __init__(self, title: str) -> None:
        self._title = title
        self._id: UUID | None = None
        self._shown_at = time.monotonic()

    def update(self, percent: float) -> None:
        if time.monotonic() - self._shown_at < _SECONDS_BETWEEN_UPDATES or not flow_run.id:
            return
        self._shown_at = time.monotonic()
        if self._id is None:
            self._id = create_progress_artifact(percent, description=self._title)  # type: ignore[assignment]
        else:
            update_progress_artifact(self._id, percent)

    def finish(self) -> None:
        if self._id is not None:
            update_progress_artifact(self._id, 100)
