"""The command line."""

import sys

from crimecast.cli.terminal import printable
from crimecast.errors import CrimecastError


def main() -> None:
    from crimecast.cli.commands import app

    try:
        app()
    except (CrimecastError, OSError) as error:
        sys.exit(printable(f"Error: {error}"))
    except KeyboardInterrupt:
        sys.exit(130)
