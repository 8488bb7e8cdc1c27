"""Prefect flows: each orders tasks."""
