"""Schedules for the flows, and the Prefect server that they run against."""

import crimecast.tasks  # noqa: F401  turns telemetry off before Prefect is imported
