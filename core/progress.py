"""Long work says how far it has got; the terminal and the Prefect UI decide how to show it."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # steps done, steps in all


def silent(done: int, total: int) -> None:
    """The default, for callers who show no progress."""
