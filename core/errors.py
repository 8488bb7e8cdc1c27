"""The errors that people are meant to read."""


class CrimecastError(Exception):
    """Something the user can put right. The message names the cause and the fix."""


class ShortHistoryError(CrimecastError):
    """There are too few periods before an origin to fit a model."""
