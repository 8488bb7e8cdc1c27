"""Daily weather for the whole city, from Open-Meteo or from files."""

from collections.abc import Iterator
from pathlib import Path

from crimecast.config.features import Weather
from crimecast.sources.features import noaa, open_meteo
from crimecast.sources.features.context import Context
from crimecast.sources.features.documents import json_document
from crimecast.sources.features.observations import Observations, Part


def parts(settings: Weather, context: Context) -> Iterator[Part]:
    def read(path: Path) -> Observations:
        document = json_document(path)
        replies = document if isinstance(document, list) else [document]
        if replies and isinstance(replies[0], dict) and {"daily", "hourly"} & set(replies[0]):
            return open_meteo.read_replies(replies, context.timezone)
        return noaa.read(path, settings, context)

    if settings.path:
        return context.file_parts(settings, read)
    return open_meteo.monthly_parts(settings, context)
