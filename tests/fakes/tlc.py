"""The host of New York's taxi trip records."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import duckdb
import shapefile
from pyproj import CRS, Transformer

from tests.fakes.server import FakeService, Reply


class FakeTlc(FakeService):
    """`months` maps "2019-03" to a frame of trips; `zones` lists (id, west, south, east, north)."""

    def __init__(self, months, zones):
        super().__init__()
        self.months, self.zones = months, zones

    def respond(self, request):
        if request.path == "/misc/taxi_zones.zip":
            return Reply(_zipped_shapefile(self.zones))
        month = request.path.removeprefix("/trip-data/yellow_tripdata_").removesuffix(".parquet")
        if month not in self.months:
            return Reply("<Error><Code>AccessDenied</Code></Error>", 403)
        with TemporaryDirectory() as folder, duckdb.connect() as connection:
            path = Path(folder) / "trips.parquet"
            connection.from_df(self.months[month]).write_parquet(str(path))
            return Reply(path.read_bytes())


def _zipped_shapefile(zones):
    to_feet = Transformer.from_crs("EPSG:4326", "EPSG:2263", always_xy=True).transform
    files = {ending: io.BytesIO() for ending in ("shp", "shx", "dbf")}
    with shapefile.Writer(**files) as writer:
        writer.field("LocationID", "N", 4)
        for zone, west, south, east, north in zones:
            corners = [(west, south), (west, north), (east, north), (east, south), (west, south)]
            writer.poly([[to_feet(*corner) for corner in corners]])
            writer.record(zone)
    zipped = io.BytesIO()
    with ZipFile(zipped, "w") as archive:
        archive.writestr("taxi_zones.prj", CRS.from_epsg(2263).to_wkt("WKT1_ESRI"))
        for ending, content in files.items():
            archive.writestr(f"taxi_zones.{ending}", content.getvalue())
    return zipped.getvalue()
