"""The command line."""

import io
import os
import sys

from crimecast.cli.terminal import printable
from crimecast.errors import CrimecastError


def main() -> None:
    from crimecast.cli.commands import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal can show every label
    try:
        app()
    except BrokenPipeError:  # as in `crimecast sql ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (CrimecastError, OSError) as error:
        sys.exit(printable(f"Error: {error}"))
    except KeyboardInterrupt:
        sys.exit(130)
