"""Prefect tasks: each wraps one plain step."""
