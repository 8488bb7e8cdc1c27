"""Every kind of source. To add one, write its settings and a module with `parts`, and list it."""

from collections.abc import Callable, Iterator
from typing import Any

from crimecast.config import features as settings
from crimecast.sources.features import (
    check_ins,
    complaints,
    own_table,
    places,
    service_requests,
    stops,
    taxi,
    weather,
)
from crimecast.sources.features.context import Context
from crimecast.sources.features.observations import Part

PARTS: dict[type, Callable[[Any, Context], Iterator[Part]]] = {
    settings.CheckIns: check_ins.parts,
    settings.Complaints: complaints.parts,
    settings.FeatureTable: own_table.parts,
    settings.Places: places.parts,
    settings.ServiceRequests: service_requests.parts,
    settings.Stops: stops.parts,
    settings.Taxi: taxi.parts,
    settings.Weather: weather.parts,
}
