"""Print lines that may hold users' text."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """A label must not be able to move the cursor or retitle the window."""
    return _CONTROL.sub("?", text)


def show(*lines: str) -> None:
    for line in lines:
        print(printable(line), flush=True)
