"""Find many points' grid cells without projecting each one."""

from collections.abc import Callable

import numpy as np

from crimecast.arrays import Floats, Ints

_WORTH_FITTING = 5_000  # points
_LATTICE = np.linspace(-1, 1, 7)


def floor_of_smooth(project: Callable[[Floats, Floats], Floats], lat: Floats, lon: Floats) -> Ints:
    """(2, point): exactly the whole parts of `project(lat, lon)`, which gives (point, 2).

    Across a city a projection is all but quadratic. Only the points that a fitted quadratic puts
    within several times its own error of a cell's edge need the real thing.
    """
    if len(lat) < _WORTH_FITTING:
        return np.floor(project(lat, lon)).astype(np.int64).T
    middle_lat, middle_lon = ((each.min() + each.max()) / 2 for each in (lat, lon))
    up = np.repeat(_LATTICE, len(_LATTICE)) * np.ptp(lat) / 2
    across = np.tile(_LATTICE, len(_LATTICE)) * np.ptp(lon) / 2
    terms = np.column_stack([up**0, up, up**2, up * across, across, across**2])
    exact = project(middle_lat + up, middle_lon + across)
    weights = np.linalg.lstsq(terms, np.nan_to_num(exact, posinf=0))[0]
    error = 4 * np.abs(terms @ weights - exact).max() + 1e-6

    up, across = lat - middle_lat, lon - middle_lon
    cells = np.empty((2, len(lat)), dtype=np.int64)
    doubtful = np.zeros(len(lat), dtype=bool)
    for axis, (level, by_up, by_up2, by_both, by_across, by_across2) in enumerate(weights.T):
        fitted = level + up * (by_up + by_up2 * up + by_both * across)
        fitted += across * (by_across + by_across2 * across)
        cells[axis] = whole = np.floor(fitted)
        doubtful |= np.abs(fitted - whole - 0.5) > 0.5 - error
    cells[:, doubtful] = np.floor(project(lat[doubtful], lon[doubtful])).T
    return cells
