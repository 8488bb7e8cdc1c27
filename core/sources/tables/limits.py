"""How large a file may be. Each limit is well above the largest city's whole history."""

from crimecast.errors import CrimecastError

MEGABYTE = 1_000_000
MAX_BYTES = 20_000 * MEGABYTE  # of a file, and of everything that it unpacks to
MAX_IN_MEMORY_BYTES = 1_000 * MEGABYTE  # of workbooks and JSON documents, which are parsed whole
MAX_ROW_BYTES = 2 * MEGABYTE
MAX_COLUMNS = 20_000  # fifty years of days
MAX_CELLS = 50_000_000  # of one sheet
MAX_MEMBERS = 10_000
# Real tables shrink 5 to 40 times. Small files may shrink by any amount.
MAX_EXPANSION = 200
ANY_EXPANSION_BYTES = 100 * MEGABYTE


def check_size(name: str, size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise CrimecastError(
            f"{name} holds more than {limit // MEGABYTE:,} MB, the limit for a file of its kind. "
            "Save it as CSV files of a year each, and name their folder."
        )


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    check_size(name, unpacked)
    if unpacked > max(ANY_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise CrimecastError(
            f"{name} unpacks to more than {MAX_EXPANSION} times its size, which is past the limit. "
            "If it really is a table, unpack it yourself first."
        )


def check_columns(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise CrimecastError(
            f"{name} has more than {MAX_COLUMNS:,} columns, which is the limit. "
            "Save it with one row for each date, place and type."
        )
