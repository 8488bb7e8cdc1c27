"""Where the city is, so that points far from it can be told apart."""

from dataclasses import dataclass

import numpy as np

from crimecast.arrays import Floats, Mask

KM_PER_DEGREE = 111.2
_SHORTEST_REACH_KM = 60.0
_FARTHEST_NEIGHBOUR_KM = 1000.0


@dataclass(frozen=True)
class Disc:
    lat: float
    lon: float
    reach_km: float

    @classmethod
    def around(cls, lat: Floats, lon: Floats) -> "Disc":
        """A generous disc round most of these points, which a few strays do not move."""
        middle = [float(np.quantile(each, 0.5, method="lower")) for each in (lat, lon)]
        distances = cls(middle[0], middle[1], 0).distances_km(lat, lon)
        spread = float(np.quantile(distances, 0.75, method="lower"))
        return cls(middle[0], middle[1], max(_SHORTEST_REACH_KM, 5 * spread))

    def distances_km(self, lat: Floats, lon: Floats) -> Floats:
        east = np.abs(lon - self.lon)
        east = np.minimum(east, 360 - east) * np.cos(np.radians(self.lat))
        return np.sqrt(east**2 + (lat - self.lat) ** 2) * KM_PER_DEGREE

    def holds(self, lat: Floats, lon: Floats) -> Mask:
        return self.distances_km(lat, lon) <= self.reach_km

    def km_to(self, other: "Disc") -> float:
        return float(self.distances_km(np.array(other.lat), np.array(other.lon)))


def city_discs(candidates: list[Disc]) -> tuple[Disc, ...]:
    """The first disc, and each later one that adds ground in the same part of the world."""
    kept = candidates[:1]
    for disc in candidates[1:]:
        is_new = all(each.km_to(disc) + disc.reach_km / 2 > each.reach_km for each in kept)
        if is_new and kept[0].km_to(disc) < _FARTHEST_NEIGHBOUR_KM:
            kept.append(disc)
    return tuple(kept)
