"""311 requests, in groups that do not depend on any city's own list of types."""

from collections.abc import Iterator

from crimecast.config.features import ServiceRequests
from crimecast.sources.features.context import Context
from crimecast.sources.features.labelled import Labelling, first_match, labelled_parts
from crimecast.sources.features.observations import Part

_GROUPS = {
    "311 noise": "noise|loud",
    "311 disorder": "graffiti|abandoned|derelict|vacant|encampment|homeless|drinking|drug|urinat"
    "|panhandl|disorderly|fireworks|loiter|vandal",
    "311 sanitation": "rodent|rats?\\b|dirty|dump|litter|trash|garbage|rubbish|sanitation"
    "|unsanitary|missed collection|clean|sewer|waste|fly.?tip",
    "311 streets": "street|alley|pothole|sidewalk|traffic|parking|driveway|highway|road|curb",
    "311 housing": "heat|water|plumb|paint|electric|elevator|building|door|floor|appliance|housing",
}
_OTHER = "311 other"
_LABELLING = Labelling(
    features=(*_GROUPS, _OTHER),
    feature_of=lambda label: first_match(_GROUPS, label, _OTHER),
    columns={
        "date": ("created date", "requested datetime", "creation date", "opened", "open dt"),
        "type": ("complaint type", "problem", "service name", "sr type", "request type"),
    },
    fields={
        "date": "created_date",
        "type": "complaint_type",
        "lat": "latitude",
        "lon": "longitude",
    },
)


def parts(settings: ServiceRequests, context: Context) -> Iterator[Part]:
    return labelled_parts(settings, context, _LABELLING)
