"""Complaints of offences that the project does not forecast, as predictors of those it does."""

from collections.abc import Iterator

from crimecast.config.features import Complaints
from crimecast.sources.enforcement import is_police_discovered
from crimecast.sources.features.context import Context
from crimecast.sources.features.labelled import Labelling, first_match, labelled_parts
from crimecast.sources.features.observations import POLICE_DISCOVERED, Part

_GROUPS = {
    "violence complaints": "assault|battery|violen|homicide|murder|robbery|rape|sex|kidnap",
    "theft complaints": "theft|larceny|burglary|shoplift|stolen|vehicle crime|vehicle offen",
    "damage complaints": "damage|mischief|vandal|arson|graffiti",
    "disorder complaints": "harr?ass|disorder|public order|pub ord|peace|anti.?social|trespass",
}
_OTHER = "other complaints"


def parts(settings: Complaints, context: Context) -> Iterator[Part]:
    crime = context.project.config.crime
    merged = {label.casefold(): name for label, name in crime.mapping.items()}
    forecast = {name.casefold() for name in crime.types}

    def feature_of(label: str) -> str | None:
        name = merged.get(label.casefold(), label)
        if name.casefold() in forecast:
            return None  # the models have its counts already
        # By name too: the user's list may cover only the types that they forecast.
        if is_police_discovered(name, crime) or is_police_discovered(label):
            return POLICE_DISCOVERED
        return first_match(_GROUPS, label, _OTHER)

    labelling = Labelling(
        features=(*_GROUPS, _OTHER, POLICE_DISCOVERED),
        feature_of=feature_of,
        columns={},
        fields={"date": "rpt_dt", "type": "ofns_desc", "lat": "latitude", "lon": "longitude"},
        depends_on=(crime.types, crime.mapping, crime.police_discovered),
    )
    return labelled_parts(settings, context, labelling)
