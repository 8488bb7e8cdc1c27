"""The Metropolis step that the positive hyperparameters share."""

from collections.abc import Callable

import numpy as np

from crimecast.arrays import Floats


def scale_move(
    values: Floats,
    log_density: Callable[[Floats], Floats],
    spread: float,
    random: np.random.Generator,
    repeats: int = 1,
) -> Floats:
    """Move independent positive values at once. `log_density` is that of their logarithms."""
    current = log_density(values)
    for _ in range(repeats):
        proposals = values * np.exp(spread * random.standard_normal(values.shape))
        proposed = log_density(proposals)
        accepted = proposed - current > -random.standard_exponential(values.shape)
        values = np.where(accepted, proposals, values)
        current = np.where(accepted, proposed, current)
    return values
