"""Read keys from the environment, and keep them out of everything that people see."""

import json
import logging
import os
from dataclasses import dataclass
from urllib.parse import quote, quote_plus

from crimecast.errors import CrimecastError

# These log the address of each request, and some services want the key in the address.
_URLLIB3_LOGGERS = ("connection", "connectionpool", "poolmanager", "response", "util.retry")

_spellings_in_use: set[str] = set()


@dataclass(frozen=True)
class Key:
    """Where to find a key and how to send it. Holds the variable's name, never the key."""

    variable: str
    parameter: str | None = None
    header: str | None = None
    required: bool = True

    def read(self, service: str) -> str:
        """The key, or nothing when it is optional and unset."""
        secret = os.environ.get(self.variable, "").strip()
        if not secret:
            if self.required:
                raise CrimecastError(
                    f"{service} needs a key of your own. "
                    f"Put it in the environment variable {self.variable}."
                )
            return ""
        if not (secret.isascii() and secret.isprintable()):
            raise CrimecastError(
                f"The key in {self.variable} has a line break or another character that no key "
                "has. Copy it again."
            )
        escaped = (
            quote(secret),
            quote(secret, safe=""),
            quote_plus(secret),
            json.dumps(secret)[1:-1],
        )
        _spellings_in_use.update((secret, *escaped))
        for name in _URLLIB3_LOGGERS:
            logging.getLogger(f"urllib3.{name}").addFilter(_scrub_record)
        return secret


def scrub(text: str) -> str:
    """Hide every key that this process has read."""
    for spelling in sorted(_spellings_in_use, key=len, reverse=True):
        text = text.replace(spelling, "***")
    return text


def _scrub_record(record: logging.LogRecord) -> bool:
    record.msg, record.args, record.exc_info = scrub(record.getMessage()), (), None
    return True
