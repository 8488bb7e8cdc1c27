"""The folders in output/. Each appears whole or not at all."""

import re
import shutil
from pathlib import Path

from filelock import FileLock

from crimecast.project import Project

_RUN_FOLDER = re.compile(r"\d{8}-\d{6}-[a-z-]+-[0-9a-f]{4}")


def draft_folder(project: Project, run_id: str) -> Path:
    """Where a run writes until it has finished."""
    folder = project.internal("drafts") / run_id
    folder.mkdir()
    return folder


def publish(project: Project, draft: Path, copies: list[str]) -> Path:
    """Move a finished run into output/, and replace the named copies, such as `latest`."""
    project.output.mkdir(exist_ok=True)
    with FileLock(project.internal("locks") / "output.lock"):
        folder = draft.rename(project.output / draft.name)
        for name in copies:
            _replace(project.output / name, folder, scratch=project.internal("swap"))
        _prune(project, keep=folder)
    return folder


def _replace(target: Path, source: Path, scratch: Path) -> None:
    shutil.rmtree(scratch)  # whatever a killed run left
    shutil.copytree(source, scratch / "new")
    if target.exists():
        target.rename(scratch / "old")
    (scratch / "new").rename(target)
    shutil.rmtree(scratch)


def _prune(project: Project, keep: Path) -> None:
    runs = sorted(path for path in project.output.iterdir() if _RUN_FOLDER.fullmatch(path.name))
    for folder in runs[: -project.config.retention.outputs]:
        if folder != keep:
            shutil.rmtree(folder, ignore_errors=True)  # a file open elsewhere waits for next time
