"""Bring weather into one set of units, so that a feature can run on from one source to another."""

import pandas as pd

from crimecast.errors import CrimecastError

# Each unit's size in °C, mm, km/h, hPa or seconds.
_SIZES = {
    **{"°c": 1, "0.1 °c": 0.1},
    **{"mm": 1, "0.1 mm": 0.1, "cm": 10, "m": 1000, "inch": 25.4, "ft": 304.8},
    **{"km/h": 1, "m/s": 3.6, "0.1 m/s": 0.36, "mph": 1.609344, "mp/h": 1.609344, "kn": 1.852},
    **{"hpa": 1, "kpa": 10, "s": 1, "h": 1, "%": 1, "mj/m²": 1, "w/m²": 1, "": 1},
}


def to_metric(values: pd.Series, unit: str) -> pd.Series:
    if (key := unit.strip().lower()) == "°f":
        return (values - 32) / 1.8
    if key not in _SIZES:
        raise CrimecastError(
            f"The weather's {values.name} is in '{unit}', a unit that crimecast does not know. "
            'Download it in metric units, or read it as `kind = "table"`.'
        )
    return values * _SIZES[key]
