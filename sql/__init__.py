"""Every query and migration, one to a file."""

from functools import cache
from importlib.resources import files


@cache
def query(name: str) -> str:
    """The text of a query, named by its path without the ending: `query("runs/recent")`."""
    return files(__name__).joinpath(f"{name}.sql").read_text(encoding="utf-8")


def migrations() -> list[str]:
    """The names of the migrations in order. A warehouse's version is how many it has had."""
    folder = files(__name__).joinpath("migrations")
    return sorted(f"migrations/{file.name.removesuffix('.sql')}" for file in folder.iterdir())
