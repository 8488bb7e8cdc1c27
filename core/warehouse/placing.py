"""Place anything in the regions that the crime counts use."""

from crimecast.project import Project
from crimecast.sources.database import Connection
from crimecast.warehouse.crimes.placer import UNLOCATED, Placer
from crimecast.warehouse.crimes.plan import make_plan

__all__ = ["UNLOCATED", "Placer", "open_placer"]


def open_placer(connection: Connection, project: Project) -> Placer:
    """The placer for the project's loads and settings. It needs no connection afterwards."""
    return make_plan(connection, project).placer
