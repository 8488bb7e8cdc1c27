"""The folders in output/. Each appears whole or not at all."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from crimecast.project import Project

_RUN_FOLDER = re.compile(r"\d{8}-\d{6}-[a-z-]+-[0-9a-f]{4}")


@contextmanager
def draft_folder(project: Project, owner: str) -> Iterator[Path]:
    """Where a run writes until it has finished. Its lock shows others that the run is alive."""
    lock = _draft_lock(project, owner)
    with lock:
        folder = project.internal("drafts") / owner
        folder.mkdir(exist_ok=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        Path(lock.lock_file).unlink()


def is_drafting(project: Project, owner: str) -> bool:
    try:
        with _draft_lock(project, owner).acquire(blocking=False):
            return False
    except Timeout:
        return True


def discard_abandoned_drafts(project: Project) -> None:
    for folder in project.internal("drafts").iterdir():
        if not is_drafting(project, folder.name):
            shutil.rmtree(folder, ignore_errors=True)


def publish(
    project: Project, draft: Path, run_id: str, copies: list[str]
) -> tuple[Path, list[str]]:
    """Move a finished run into output/, and replace the named copies, such as `latest`.

    Returns its folder, and the copies that stay as they were because a program has them open.
    """
    project.output.mkdir(exist_ok=True)
    held_open = []
    with FileLock(project.internal("locks") / "output.lock"):
        folder = draft.rename(project.output / run_id)
        for name in copies:
            try:
                _replace(project.output / name, folder, scratch=project.internal("swap"))
            except PermissionError:  # Windows will not rename a folder with a file open in Excel
                held_open.append(name)
        _prune(project, keep=folder)
    return folder, held_open


def _draft_lock(project: Project, owner: str) -> FileLock:
    return FileLock(project.internal("locks") / f"run-{owner}.lock")


def _replace(target: Path, source: Path, scratch: Path) -> None:
    shutil.rmtree(scratch)  # whatever a killed run left
    try:
        shutil.copytree(source, scratch / "new")
        if target.exists():
            target.rename(scratch / "old")
        (scratch / "new").rename(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _prune(project: Project, keep: Path) -> None:
    runs = sorted(path for path in project.output.iterdir() if _RUN_FOLDER.fullmatch(path.name))
    for folder in runs[: -project.config.retention.outputs]:
        if folder != keep:
            shutil.rmtree(folder, ignore_errors=True)  # a file open elsewhere waits for next time
