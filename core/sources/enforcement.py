"""Recognise offences that police discover, which record where officers went."""

import re
from collections.abc import Iterable

from crimecast.config.places import Crime

_DISCOVERED = re.compile(
    r"""\b(
        drugs?|narcotics?|cannabis|mari[hj]uana|controlled\ substances?|paraphernalia
        |possess\w*|poss|carry\w*|concealed|cpw|going\ equipped|burglar\W?s?\ tools
        |dangerous\ weapons|(weapons?|firearms?)\ (laws?|violations?|offen[cs]es?)|^weapons?$
        |prostitut\w*|soliciting|vice|pandering|pimping|gambling|betting
        |liquor|alcoholic\ beverage|drunk\w*|intoxicat\w*|dui|dwi|under\ the\ influence
        |traffic\ (laws?|violations?|offen[cs]es?)|loiter\w*|vagrancy|curfew|fare\ evasion
        |resisting|obstruct\w*|interference\ with\ public\ officer|against\ public\ admin\w*
        |warrants?|arrests?|stop\ (and|&)\ (search|frisk)
    )\b""",
    re.VERBOSE,
)
# A victim reports these, whatever else the label mentions: "robbery of a drug store".
_REPORTED = re.compile(r"\b(robbery|burglary|assault|battery|murder|homicide|rape|theft|larceny)\b")


def is_police_discovered(label: str, crime: Crime | None = None) -> bool:
    """Whether the settings list this type or, when they list none, its name gives it away."""
    if crime is not None and crime.police_discovered is not None:
        return label.strip().casefold() in {each.casefold() for each in crime.police_discovered}
    words = " ".join(re.split(r"[\s_-]+", label.strip().casefold()))
    return bool(_DISCOVERED.search(words)) and not _REPORTED.search(words)


def police_discovered(crime_types: Iterable[str], crime: Crime | None = None) -> frozenset[str]:
    return frozenset(each for each in crime_types if is_police_discovered(each, crime))
