"""Describe each region: its label, district and shape."""

import numpy as np
import pandas as pd
import shapely

from crimecast.sources.boundaries import label_key
from crimecast.warehouse.crimes.labels import WHOLE_CITY, is_place
from crimecast.warehouse.crimes.placer import UNLOCATED, Placer

_UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])


def region_table(placer: Placer, region_months: pd.DataFrame) -> pd.DataFrame:
    """Rows for the table `regions`."""
    months = region_months[region_months["wanted"]]
    table = months.groupby("region", observed=True)["first_date"].min().reset_index()
    table["region"] = table["region"].astype(str)
    table = table.assign(label=table["region"], district=None, district_from_map=False)
    if placer.kind == "grid":
        table["is_place"] = table["region"] != UNLOCATED
        cells = _cells(placer, table[table["is_place"]], months)
        return pd.concat([cells, table[~table["is_place"]]])
    drawn = {
        placer.regions_by_key.get(label_key(name), name): shape
        for name, shape in placer.shapes.items()
    }
    shapes = np.array([drawn.get(name) for name in table["region"]], dtype=object)
    in_km = shapely.transform(shapes, lambda points: placer.to_km(points[:, 1], points[:, 0]))
    centres = shapely.centroid(in_km)
    return table.assign(
        is_place=[name in drawn or is_place(name) for name in table["region"]],
        x_km=shapely.get_x(centres),
        y_km=shapely.get_y(centres),
        area_km2=shapely.area(in_km),
        geometry=shapely.to_geojson(shapes),
    )


def _cells(placer: Placer, cells: pd.DataFrame, months: pd.DataFrame) -> pd.DataFrame:
    corners = placer.cell_corners_km(cells["region"].tolist())
    rings = placer.to_degrees((corners[:, None] + _UNIT_SQUARE * placer.grid_km).reshape(-1, 2))
    squares = shapely.polygons(rings.round(6).reshape(-1, 5, 2))
    named = months[months["area"] != WHOLE_CITY].groupby(["region", "area"], observed=True)
    totals = named["count"].sum().reset_index().astype({"region": str, "area": str})
    main = totals.sort_values(["count", "area"], ascending=[False, True]).drop_duplicates("region")
    districts = cells["region"].map(dict(zip(main["region"], main["area"], strict=True))).tolist()
    from_map = bool(placer.shapes) and main.empty
    if from_map:
        districts = _largest_overlaps(squares, placer.shapes)
    return cells.assign(
        label=[
            f"{district} ({cell})" if isinstance(district, str) else cell
            for cell, district in zip(cells["region"], districts, strict=True)
        ],
        district=pd.Series(districts, index=cells.index, dtype=object),
        district_from_map=from_map,
        x_km=corners[:, 0] + placer.grid_km / 2,
        y_km=corners[:, 1] + placer.grid_km / 2,
        area_km2=placer.grid_km**2,
        geometry=shapely.to_geojson(squares),
    )


def _largest_overlaps(squares: np.ndarray, shapes: dict[str, shapely.Geometry]) -> list[str | None]:
    names, polygons = list(shapes), np.array(list(shapes.values()))
    polygon, square = shapely.STRtree(squares).query(polygons, predicate="intersects")
    order = np.argsort(shapely.area(shapely.intersection(squares[square], polygons[polygon])))
    largest = {at: names[number] for at, number in zip(square[order], polygon[order], strict=True)}
    return [largest.get(at) for at in range(len(squares))]
