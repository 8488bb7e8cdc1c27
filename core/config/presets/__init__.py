"""Ready-made settings for cities with open data."""

from importlib.resources import files

from crimecast.config.section import suggestion
from crimecast.errors import CrimecastError

PRESETS = ("nyc", "chicago", "london")


def preset_text(name: str) -> str:
    """A whole commented crimecast.toml."""
    preset = name.strip().lower()
    if preset not in PRESETS:
        raise CrimecastError(f"There is no preset '{name}'. {suggestion(preset, list(PRESETS))}")
    return files(__name__).joinpath(f"{preset}.toml").read_text(encoding="utf-8")
