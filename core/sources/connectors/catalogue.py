"""Choose the connector for a source's settings."""

import shapely

from crimecast.config.connectors import ArcGis, FeedSettings, LondonDatastore, PoliceUk, Socrata
from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.sources.boundaries import read_boundaries
from crimecast.sources.connectors.arcgis import ArcGisFeed
from crimecast.sources.connectors.feed import Feed
from crimecast.sources.connectors.london_datastore import LondonDatastoreFeed
from crimecast.sources.connectors.police_uk import PoliceUkFeed
from crimecast.sources.connectors.socrata import SocrataFeed


def open_feed(project: Project, source: FeedSettings) -> Feed:
    match source:
        case Socrata():
            return SocrataFeed(source)
        case ArcGis():
            return ArcGisFeed(source, project.config.timezone)
        case LondonDatastore():
            return LondonDatastoreFeed(source, project.internal("downloads"))
        case PoliceUk():
            return PoliceUkFeed(source, _area(project, source))
    raise TypeError(f"{type(source).__name__} has no connector")


def _area(project: Project, source: PoliceUk) -> shapely.Geometry:
    regions = project.config.regions
    if source.area:
        return shapely.box(*source.area)
    if not regions.file:
        raise CrimecastError(
            f"{source.name} needs to know where to look. Give it `area = [west, south, east, "
            "north]` in crimecast.toml, or give [regions] a `file` of polygons."
        )
    boundaries = read_boundaries(project.resolve(regions.file), regions.name_property)
    return shapely.union_all(list(boundaries.values()))
