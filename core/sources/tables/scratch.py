"""A folder for unpacked copies, which may hold people's details and must not outlive us."""

import subprocess
import sys
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

# Its input ends when this process does, however that comes about.
_JANITOR = "import sys; sys.stdin.read(); import shutil; shutil.rmtree(sys.argv[1], True)"


class Scratch(ExitStack):
    @cached_property
    def folder(self) -> Path:
        """Made on first use, and removed on leaving or if the process is killed."""
        folder = TemporaryDirectory(prefix="crimecast-")
        janitor = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _JANITOR, folder.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.enter_context(janitor)
        self.callback(janitor.kill)
        return Path(self.enter_context(folder))
