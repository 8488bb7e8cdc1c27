"""The parameter sets that a project tries when it names none."""

from crimecast.models.ccc.settings import Settings
from crimecast.tensors.panel import Panel


def default_grid(panel: Panel) -> list[Settings]:
    return [
        Settings(cross_type=cross_type, temporal=1.0, spatial=1000.0, ridge=0.01, window=window)
        for cross_type, window in ((0.03, 7), (0.03, 28), (0.3, 28))
    ]
