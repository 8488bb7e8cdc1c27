"""The errors that people are meant to read."""


class CrimecastError(Exception):
    """Something the user can put right. The message names the cause and the fix."""


class ShortHistoryError(CrimecastError):
    """There are too few periods before an origin to fit a model."""


def explain(error: Exception) -> str:
    """Any failure of a run, as its cause and what to do."""
    if isinstance(error, CrimecastError):
        return str(error)
    if isinstance(error, MemoryError):
        return (
            "There is not enough memory. In crimecast.toml, raise `grid_km`, or set `busiest` or "
            "`workers`."
        )
    if isinstance(error, OSError):
        return f"{error}\nCheck the disk's free space and the path's permissions, then run again."
    return (
        f"Unexpected {type(error).__name__}: {error}\nRun again. If it recurs, report it with the "
        "end of .crimecast/logs/prefect.log in the project's folder."
    )
