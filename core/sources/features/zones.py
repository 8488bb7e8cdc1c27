"""Where taxi zones are: their outlines, or the boroughs that they lie in."""

from collections import defaultdict
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import shapefile
import shapely
from pyproj import Transformer

from crimecast.config.features import Taxi
from crimecast.errors import CrimecastError
from crimecast.sources.boundaries import read_boundaries
from crimecast.sources.features.context import Context
from crimecast.sources.features.events import require
from crimecast.sources.features.observations import Observations
from crimecast.sources.tables import Text
from crimecast.sources.tables.cells import as_text, name_key
from crimecast.sources.tables.limits import MAX_IN_MEMORY_BYTES, check_size

_ID = "LocationID"


def read_zones(path: Path, context: Context) -> Observations:
    name = path.name.lower().removesuffix(".gz")
    zones: dict[str, shapely.Geometry | str]
    if name.endswith(".zip"):
        zones = _from_shapefile(path)
    elif name.endswith("json"):
        zones = dict(read_boundaries(path, _ID))
    else:
        zones = _from_table(path, context)
    return Observations((), pd.DataFrame(), rows_read=0, grain=None, zones=zones)


def _from_shapefile(path: Path) -> dict[str, shapely.Geometry | str]:
    """Records that share an id are one zone."""
    with ZipFile(path) as archive:
        check_size(path.name, sum(each.file_size for each in archive.filelist), MAX_IN_MEMORY_BYTES)
        members = {Path(name).suffix.lower(): name for name in sorted(archive.namelist())}
        if absent := {".shp", ".dbf", ".prj"} - members.keys():
            raise CrimecastError(f"{path.name} has no {min(absent)} file. Zip the whole shapefile.")
        projection = archive.read(members[".prj"]).decode("latin-1")
        pieces = defaultdict(list)
        with archive.open(members[".shp"]) as shapes, archive.open(members[".dbf"]) as records:
            for each in shapefile.Reader(shp=shapes, dbf=records, encoding="latin-1"):
                zone = {name_key(key): value for key, value in each.record.as_dict().items()}
                if name_key(_ID) not in zone:
                    raise CrimecastError(f"The zones in {path.name} have no {_ID}. Add one.")
                outline = shapely.make_valid(shapely.geometry.shape(each.shape))
                pieces[as_text(zone[name_key(_ID)])].append(outline)
    to_degrees = Transformer.from_crs(projection, "EPSG:4326", always_xy=True).transform
    return {
        zone: shapely.transform(shapely.union_all(outlines), to_degrees, interleaved=False)
        for zone, outlines in pieces.items()
    }


def _from_table(path: Path, context: Context) -> dict[str, shapely.Geometry | str]:
    with context.table(path, Taxi(kind="taxi")) as (connection, table):
        zone, area = require(table, "zone", _ID), require(table, "region", "borough", "region")
        rows = connection.table(table.load({"zone": Text(zone), "area": Text(area)})).fetchall()
    return {zone: area for zone, area in rows if zone and area}
