"""Write regions.geojson: a feature for each region, with flat fields that QGIS can style by."""

import json
from pathlib import Path

import pandas as pd
import shapely

from crimecast.evaluation.joint import ALL_TYPES
from crimecast.report.briefing.contents import Briefing
from crimecast.report.briefing.outlook import View
from crimecast.report.page.formats import records

_FIGURES = ["mean", "q025", "q10", "q90", "q975", "hot_spot_rank"]


def write_geojson(briefing: Briefing, path: Path) -> None:
    outlook = briefing.outlook
    leading = outlook.views[0]
    stamp = {
        "run_id": briefing.run.run_id,
        "as_of": briefing.last_day.isoformat(),
        "simulated": briefing.config.simulated,
        "model": outlook.model,
    }
    regions = outlook.regions.set_index("region")
    rows = leading.rows(outlook.by_region)
    by_type = rows[rows["crime_type"] != ALL_TYPES].pivot(
        index="region", columns="crime_type", values="mean"
    )
    all_types = outlook.by_region[outlook.by_region["crime_type"] == ALL_TYPES].set_index("region")
    columns = [
        regions[["label", "district", "area_km2"]].assign(
            **stamp, first_day=str(leading.first_day), last_day=str(leading.last_day)
        ),
        leading.rows(all_types)[_FIGURES],
        by_type.add_prefix("mean: "),
        *(
            view.rows(all_types)[_FIGURES].add_prefix(_prefix(view, briefing.span.calendar.period))
            for view in outlook.views[1:]
        ),
    ]
    properties = records(pd.concat(columns, axis=1).reset_index())
    shapes = shapely.from_geojson(regions["geometry"].to_numpy(object, na_value=None))
    geometries = shapely.to_geojson(shapely.orient_polygons(shapes))  # as RFC 7946 winds them
    features = [
        {"type": "Feature", "properties": fields, "geometry": geometry and json.loads(geometry)}
        for fields, geometry in zip(properties, geometries, strict=True)
    ]
    name = "Simulated forecast" if briefing.config.simulated else "Forecast"
    collection = {"type": "FeatureCollection", "name": name, **stamp, "features": features}
    path.write_text(json.dumps(collection, ensure_ascii=False), encoding="utf-8")


def _prefix(view: View, period: str) -> str:
    return f"next_{view.periods}_{period}s_" if view.periods > 1 else f"{period}_{view.horizon}_"
