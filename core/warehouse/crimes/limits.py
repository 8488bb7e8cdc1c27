"""The largest counts that crimecast builds."""

from crimecast.errors import CrimecastError

MOST_DAYS = 40_000
MOST_TYPES = 2_000
MOST_REGIONS = 100_000
MOST_SERIES = 5_000_000  # regions × types
MOST_CELLS = 1_000_000_000  # forecast regions × periods × types


def check_periods(days: int, what: str) -> None:
    if days > MOST_DAYS:
        raise CrimecastError(
            f"The dates of {what} span {days:,} days, over the limit of {MOST_DAYS:,}. "
            "Check that the right column is read as the date."
        )


def check_types(types: int) -> None:
    if types > MOST_TYPES:
        raise CrimecastError(
            f"The data have {types:,} crime types, over the limit of {MOST_TYPES:,}. Name a column "
            "of broader categories as `type`, or set `types` or `mapping` in [crime]."
        )


def check_size(regions: int, periods: int, types: int, busiest: int | None) -> None:
    if regions > MOST_REGIONS or regions * types > MOST_SERIES:
        raise CrimecastError(
            f"The data fall in {regions:,} regions and {types:,} types, over the limit of "
            f"{MOST_REGIONS:,} regions or {MOST_SERIES:,} pairs of the two. Use a larger `grid_km` "
            "or a column of larger areas."
        )
    regions = min(regions, busiest or regions)
    if regions * periods * types > MOST_CELLS:
        raise CrimecastError(
            f"{regions:,} regions × {periods:,} periods × {types:,} types is over the limit of "
            f"{MOST_CELLS:,} counts. Use a larger `grid_km`, a longer `period`, fewer `types`, or "
            "set `busiest`."
        )
