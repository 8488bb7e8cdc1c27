"""Prefect flows: each orders tasks."""

import crimecast.tasks  # noqa: F401  turns telemetry off before Prefect is imported
