"""Named districts that tile the simulated city."""

from itertools import product
from typing import Any

import numpy as np
import shapely

from crimecast.arrays import Floats
from crimecast.sources.simulated.plan import CitySize, to_degrees

_STEMS = ("Ash", "Mill", "Stone", "Elm", "Fox", "Kiln", "Reed", "Oak", "Salt", "Wheat", "Lark")
_ENDINGS = ("field", "gate", "bridge", "hill", "market", "wood", "bank", "ford", "side")


def district_names(count: int) -> list[str]:
    """Invented names, numbered once the pairs of stem and ending run out."""
    pairs = len(_STEMS) * len(_ENDINGS)
    return [
        f"{_STEMS[index % len(_STEMS)]}{_ENDINGS[index % len(_ENDINGS)]}"
        + (f" {index // pairs + 1}" if index >= pairs else "")
        for index in range(count)
    ]


def district_centres(random: np.random.Generator, size: CitySize) -> Floats:
    """(district, 2) in km: a shaken lattice, so that districts are of similar size."""
    across = int(np.ceil(np.sqrt(size.districts)))
    lattice = np.array(list(product(range(across), repeat=2)))
    chosen = random.permutation(lattice)[: size.districts]
    return (chosen + random.uniform(0.2, 0.8, chosen.shape)) * size.side_km / across


def district_polygons(centres_km: Floats, size: CitySize) -> dict[str, Any]:
    """GeoJSON in which each district holds the land nearest to its centre."""
    city = shapely.box(0, 0, size.side_km, size.side_km)
    cells = shapely.voronoi_polygons(shapely.multipoints(centres_km), extend_to=city, ordered=True)
    outlines = shapely.transform(shapely.intersection(shapely.get_parts(cells), city), to_degrees)
    return {
        "type": "FeatureCollection",
        "features": [
            {
                "type": "Feature",
                "properties": {"name": name, "simulated": True},
                "geometry": outline.__geo_interface__,
            }
            for name, outline in zip(district_names(len(centres_km)), outlines, strict=True)
        ],
    }
