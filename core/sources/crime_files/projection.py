"""Turn projected coordinates into longitude and latitude."""

import numpy as np
import pandas as pd

from crimecast.errors import CrimecastError
from crimecast.sources.database import Connection
from crimecast.sql import query

_MARGIN_DEGREES = 2


def unproject(connection: Connection, rows: str, crs: str, file_name: str) -> None:
    """Replace the x and y that stand in the `lon` and `lat` of a batch."""
    from pyproj import CRS, Transformer  # slow to import, and most files are in degrees
    from pyproj.exceptions import ProjError

    try:
        system = CRS.from_user_input(crs)
        to_degrees = Transformer.from_crs(system, "EPSG:4326", always_xy=True)
    except ProjError:
        raise CrimecastError(
            f"'{crs}' is not a known projection. Give its code, such as EPSG:2263."
        ) from None
    points = connection.execute(query("reading/distinct_points").format(rows=rows)).df()
    lon, lat = to_degrees.transform(points["x"].to_numpy(), points["y"].to_numpy())
    # Unknown places are written as 0, 0, which would otherwise land somewhere real.
    known = (points["x"] != 0).to_numpy() & (points["y"] != 0).to_numpy()
    inside = np.isfinite(lon) & np.isfinite(lat)
    if (area := system.area_of_use) and area.west < area.east:
        inside &= (area.west - _MARGIN_DEGREES < lon) & (lon < area.east + _MARGIN_DEGREES)
        inside &= (area.south - _MARGIN_DEGREES < lat) & (lat < area.north + _MARGIN_DEGREES)
    if known.any() and inside[known].mean() < 0.5:
        raise CrimecastError(
            f"Most points in {file_name} fall outside the area that {crs} ({system.name}) is for. "
            "Check the projection, and that x and y are the right way round."
        )
    usable = known & np.isfinite(lon) & np.isfinite(lat)
    degrees = pd.DataFrame({"lon": lon, "lat": lat}).where(pd.Series(usable), axis=0)
    connection.register("unprojected", points.join(degrees))
    connection.execute(query("reading/unproject").format(rows=rows)).fetchall()
    connection.unregister("unprojected")
