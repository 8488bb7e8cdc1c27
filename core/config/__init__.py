"""The settings in crimecast.toml."""
