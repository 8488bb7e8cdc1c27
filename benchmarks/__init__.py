"""Side-by-side measurements. Run one from the checkout: `python -m benchmarks.NAME`."""

from pathlib import Path

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
