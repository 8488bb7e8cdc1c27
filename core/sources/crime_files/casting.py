"""The columns of a table, and the roles that they have been given so far."""

from collections.abc import Callable, Iterable
from functools import cached_property

from crimecast.config.files import NO_COLUMN, CrimeFile, Role
from crimecast.errors import CrimecastError
from crimecast.sources.crime_files.layout import Heading, Layout
from crimecast.sources.crime_files.profiles import Profile
from crimecast.sources.tables import Table


class Casting:
    def __init__(self, table: Table, settings: CrimeFile) -> None:
        self.file_name = table.name
        self.settings = settings
        self.profiles = {name: Profile(name, cells) for name, cells in table.sample.items()}
        self.layout = Layout(
            {
                role: table.require(name)
                for role, name in settings.columns.items()
                if name.lower() != NO_COLUMN
            }
        )

    def __getitem__(self, role: Role) -> Profile | None:
        return self.profiles.get(self.layout.columns.get(role, ""))

    def free(self) -> list[Profile]:
        taken = {*self.layout.columns.values(), *self.layout.stacked}
        return [column for name, column in self.profiles.items() if name not in taken]

    def has(self, *roles: Role) -> bool:
        """Whether a column has any of these roles."""
        return any(role in self.layout.columns for role in roles)

    def lacks(self, role: Role) -> bool:
        """Whether nothing fills a role, and the user has not said that nothing does."""
        return role not in (*self.layout.columns, *self.settings.columns, self.layout.headings)

    def take(self, role: Role, column: Profile | None) -> None:
        if column and self.lacks(role):
            self.layout.columns[role] = column.name

    def stack(self, columns: Iterable[Profile], headings: Heading) -> None:
        self.layout.stacked = tuple(column.name for column in columns)
        self.layout.headings = headings

    def best(
        self, score: Callable[[str], float], fits: Callable[[Profile], object]
    ) -> Profile | None:
        """The free and fitting column with the likeliest name. A mostly empty one comes last."""
        fitting = [each for each in self.free() if score(each.name) > 0 and fits(each)]
        return max(fitting, key=lambda each: (each.filled > 0.5, score(each.name)), default=None)

    @property
    def is_counts(self) -> bool:
        return bool(self.layout.stacked) or self.has("count")

    @property
    def has_points(self) -> bool:
        return self.has("lat", "lon", "x", "y", "point")

    @cached_property
    def has_times(self) -> bool:
        return any(column.holds_times for column in self.profiles.values())

    @property
    def shows_incidents(self) -> bool:
        return self.has("id", "reported") or self.has_points or self.has_times

    def missing(self, role: str, problem: str) -> CrimecastError:
        columns = ", ".join(name[:30] for name in list(self.profiles)[:40])
        return CrimecastError(
            f"{self.file_name} {problem}. Its columns are: {columns}. "
            f"Name the right one with `crimecast init FILE --column {role}=NAME`."
        )

    def doubt(self, role: Role, problem: str, candidates: list[Profile]) -> CrimecastError:
        names = ", ".join(f"'{each.name}'" for each in candidates[:8])
        return CrimecastError(
            f"{self.file_name} {problem}: see {names}. Say which with `crimecast init FILE "
            f"--column {role}=NAME`, or give `--column {role}={NO_COLUMN}` if there is none."
        )
