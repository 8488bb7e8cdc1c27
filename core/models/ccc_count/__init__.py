"""The default forecaster: CCC's sharing across types, neighbours and time, for counts.

docs/ccc-count.md has the equations.
"""

from crimecast.models.ccc_count.model import MINIMUM_PERIODS, Explanation, explain, forecast
from crimecast.models.ccc_count.settings import Settings

__all__ = ["MINIMUM_PERIODS", "Explanation", "Settings", "explain", "forecast"]
