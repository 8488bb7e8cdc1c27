import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from crimecast.warehouse.crimes.extent import Disc
from crimecast.warehouse.crimes.placer import Placer
from crimecast.warehouse.crimes.smooth_maps import floor_of_smooth


@settings(max_examples=25)
@given(
    st.floats(-55, 75),
    st.floats(-180, 180),
    st.sampled_from([0, 0.01, 0.3, 4]),
    st.sampled_from([0.05, 2]),
)
def test_the_cells_are_those_of_the_true_projection(lat, lon, spread, grid_km):
    placer = Placer("grid", grid_km, (Disc(lat, lon, 60),), {}, {})
    north, east = np.random.default_rng(0).uniform(-spread, spread, (2, 20_000))
    points = lat + north, (lon + east + 180) % 360 - 180
    found = floor_of_smooth(lambda *point: placer.to_km(*point) / grid_km, *points)
    assert (np.floor(placer.to_km(*points) / grid_km) == found.T).all()
