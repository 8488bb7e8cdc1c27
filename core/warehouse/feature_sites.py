"""Put the sites of features in regions, and settle which part counts where two overlap."""

import numpy as np
import pandas as pd
import shapely

from crimecast.config.features import FeatureTable, active_sources
from crimecast.project import Project
from crimecast.sources.boundaries import label_key
from crimecast.sources.database import Connection
from crimecast.sql import query
from crimecast.warehouse.placing import Placer, open_placer


def district_key(name: str) -> str:
    """Stands for every region in a district. Which those are is decided from training data."""
    return f"district:{label_key(name)}"


def region_outlines(connection: Connection) -> pd.Series:
    """By region, in longitude and latitude. None for a region that is only a name."""
    rows = dict(connection.execute(query("features/regions")).fetchall())
    outlines = shapely.from_geojson(np.array(list(rows.values()), dtype=object))
    return pd.Series(outlines, index=list(rows), dtype=object)


def settle_features(connection: Connection, project: Project) -> None:
    """Does nothing unless the parts, the sources in use or the regions have changed."""
    sources = active_sources(project.config.features)
    in_use = {"sources": list(sources)}
    [(digest, settled)] = connection.execute(query("features/state"), in_use).fetchall()
    if digest == settled:
        return
    connection.execute(query("features/clear_placement"))
    connection.execute(query("features/find_overlaps"), in_use)
    placer, outlines = open_placer(connection, project), region_outlines(connection)
    for label, source in sources.items():
        sites = connection.execute(query("features/sites"), {"source": label}).df()
        zones = connection.execute(query("features/zones"), {"source": label}).df()
        points = _place(sites[sites["zone"].isna()], placer, outlines.index)
        if isinstance(source, FeatureTable):
            points["region"] = points["region"].fillna(_districts(connection, points["area"]))
        shares = _share_zones(zones, placer, outlines)
        for placed in (points.dropna(subset="region"), sites.merge(shares, on="zone")):
            connection.register("new_sites", placed)
            connection.execute(query("features/insert_sites"), {"source": label})
            connection.unregister("new_sites")
    connection.execute(query("features/tally_parts"))
    connection.execute(query("features/record_state"), {"digest": digest})


def _place(sites: pd.DataFrame, placer: Placer, regions: pd.Index) -> pd.DataFrame:
    """Each site's region, by its point or else by its area's name. Null when it has none."""
    by_point = pd.Series(None, index=sites.index, dtype=object)
    points = sites.dropna(subset=["lat", "lon"])
    by_point[points.index] = placer.place_points(points["lat"].to_numpy(), points["lon"].to_numpy())
    names = sites["area"].dropna().unique().tolist()
    by_name = sites["area"].map(dict(zip(names, placer.place_names(names), strict=True)))
    region = by_point.where(by_point.isin(regions), by_name.where(by_name.isin(regions)))
    return sites.assign(region=region, share=1.0)


def _districts(connection: Connection, names: pd.Series) -> pd.Series:
    known = connection.execute(query("features/districts")).fetchall()
    keys = names.map(district_key, na_action="ignore")
    return keys.where(keys.isin([district_key(name) for (name,) in known]))


def _share_zones(zones: pd.DataFrame, placer: Placer, outlines: pd.Series) -> pd.DataFrame:
    """The share of each zone's area that lies in each region."""
    drawn = zones.dropna(subset="wkb")
    shapes = shapely.from_wkb(np.array([bytes(each) for each in drawn["wkb"]], dtype=object))
    regions = shapely.make_valid(outlines.to_numpy())
    zone, region = shapely.STRtree(regions).query(shapes, predicate="intersects")
    # A zone is small enough that a ratio of areas in degrees is the ratio on the ground.
    share = shapely.area(shapely.intersection(shapes[zone], regions[region]))
    share /= shapely.area(shapes[zone])
    by_area = pd.DataFrame(
        {"zone": drawn["zone"].to_numpy()[zone], "region": outlines.index[region], "share": share}
    )
    named = zones.dropna(subset="area").assign(lat=np.nan, lon=np.nan)
    by_name = _place(named, placer, outlines.index)[by_area.columns].dropna()
    return pd.concat([by_area[share > 0], by_name])
