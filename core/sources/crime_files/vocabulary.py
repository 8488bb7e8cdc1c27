"""What the words in a heading say about its column.

Each `*_score` is above zero for a heading that could fill the role, and higher for a likelier one.
"""

import re
from functools import lru_cache

from crimecast.sources.tables.cells import words

# Short and foreign forms, under the word that the rules below use.
_FORMS = {
    "date": "dt dte dat dates datetime timestamp datum fecha",
    "year": "yr yyyy jahr annee ano anio jaar",
    "month": "mon mth mo mnth mm monat mois mes maand",
    "day": "dd dom tag jour dia dag",
    "week": "wk weekly",
    "occurred": "occ occur occurs occurrence occurence occured committed hecho hechos tatzeit",
    "from": "fr start started begin began first earliest",
    "to": "end ended ending last latest poss",
    "reported": "report reports rpt rptd rep recorded received created logged dispatch call",
    "offence": "offense offenses offences ofns off crime crimes crm delito delit delikt straftat "
    "infraction misdrijf ucr uc nibrs ibr nibr mci anzsoc offensecode violation charge",
    "incident": "incidents inc event events complaint complaints cmplnt case cases",
    "category": "categories cat categorie categoria kategorie class classification grouping",
    "type": "typ types tipo kind nature",
    "description": "desc descr descript text literal label title",
    "name": "nm nme names",
    "code": "cd id no num nbr nr number key ky codes",
    "count": "counts cnt n freq frequency tally qty quantity anzahl nombre aantal cantidad",
    "lat": "latitude latitud breitengrad",
    "lon": "longitude long lng longitud langengrad",
    "x": "xcoord xcoordinate easting eastings",
    "y": "ycoord ycoordinate northing northings",
    "borough": "boro bocu boroughs",
    "precinct": "pct precincts",
    "district": "dist districts distrito bezirk arrondissement",
    "neighbourhood": "neighborhood nbhd hood neighborhoods neighbourhoods barrio quartier wijk",
    "location": "loc locn",
    "victim": "vic vict victims",
    "sub": "minor secondary detail detailed",
    "major": "primary parent main broad general top",
}
_WORD_FOR = {form: word for word, forms in _FORMS.items() for form in [word, *forms.split()]}


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PEOPLE = _set("victim susp suspect offender perp officer sex gender race age ethnicity birth dob")
_OTHER_DATES = _PEOPLE | _set(
    "updated update modified edited closed cleared clearance arrest approved load loaded extract "
    "extracted export exported refresh published disposition status outcome due entered"
)
_OTHER_KINDS = _PEOPLE | _set(
    "location premise premises premis prem place weapon outcome status disposition resolution "
    "clearance juris jurisdiction law shift watch address street property vehicle geometry bias "
    "against attempt atpt date time year month day week hour count lat lon agency geo geography"
)
# Larger, better-known units first.
_AREAS = (
    "neighbourhood", "borough", "precinct", "district", "division", "area", "region", "ward",
    "community", "suburb", "lga", "csp", "zone", "municipality", "town", "city", "county",
    "locality", "lsoa", "msoa", "sector", "beat", "psa", "tract", "geography", "station", "command",
    "zip", "zipcode", "postcode",
)  # fmt: skip
_NOT_AREAS = _PEOPLE | _set("type transit housing x y lat lon km sq shape offence count population")
_KNOWN = sorted(
    {*_WORD_FOR, *_AREAS, *_OTHER_KINDS, *_OTHER_DATES, "group", "total", "coord", "of"},
    key=lambda word: (-len(word), word),
)
_KNOWN_WORD = re.compile("|".join(word for word in _KNOWN if len(word) > 1))

_OFFENCES = re.compile(
    r"theft|larceny|burglar|robber|assault|batter(y|ies)|homicide|murder|violen|arson|drug|narcotic"
    r"|fraud|weapon|vandal|damage|shoplift|rape|sexual|stolen|mischief|break.{1,5}enter|offen[cs]e"
    r"|crime|disorder|public order|anti.?social|trespass|property",
    re.IGNORECASE,
)
# The label of a row or column that adds up others. "All other larceny" is no such thing.
TOTAL = (
    r"(?i)^((grand|sub|overall)[ -]?)?totals?\b.*|.*[ (]((sub-?)?totals?)\)?:?$|^(sum|overall):?$"
    r"|^all( (recorded )?(crimes?|offen[cs]es|types|categories|areas|boroughs|districts|regions))?$"
    r"|^(citywide|gesamt|insgesamt|summe|totaal)$"
)


@lru_cache(maxsize=4096)
def terms(heading: str) -> frozenset[str]:
    """A heading's words in their usual forms: OCCURDATE and Occur_Dt give the same."""
    found: list[str] = []
    for word in words(heading):
        pieces = _KNOWN_WORD.findall(word)
        found += pieces if "".join(pieces) == word else [word]
    return frozenset(_WORD_FOR.get(word, word) for word in found if not word.isdigit())


def is_offence(label: str) -> bool:
    return bool(_OFFENCES.search(label))


def is_total(label: str) -> bool:
    return bool(re.match(TOTAL, label))


def is_personal(heading: str) -> bool:
    return bool(terms(heading) & _PEOPLE)


def is_no_type(heading: str) -> bool:
    """Whether the heading says that its labels are something other than kinds of crime."""
    return bool(
        terms(heading) & (_OTHER_KINDS | {"code", "block", "reported", "falls"} | set(_AREAS))
    )


def is_reported(heading: str) -> bool:
    return "reported" in terms(heading) and "occurred" not in terms(heading)


def is_code(heading: str) -> bool:
    return "code" in terms(heading) and not terms(heading) & {"description", "name"}


def date_score(heading: str) -> float:
    said = terms(heading)
    if said & _OTHER_DATES or {"as", "of"} <= said:
        return 0
    if not said & {"date", "month", "week", "period", "day", "time", "occurred", "reported"}:
        return 0
    return (
        10
        + 4 * bool(said & {"occurred", "offence", "incident"})
        + ("from" in said)
        + 2 * ("date" in said)
        - 6 * is_reported(heading)
        - 3 * ("to" in said)
    )


def date_part_score(heading: str, part: str) -> float:
    others = {"year", "month", "day", "week", "date", "fiscal", "financial"} - {part}
    if part == "day":
        others.remove("month")  # day of month
    is_part = part in terms(heading) and not terms(heading) & others
    return date_score(f"{heading} date") if is_part else 0


PROSE_SCORE = 7  # of a bare "Description", which may be a narrative


def type_score(heading: str) -> float:
    said = terms(heading)
    if said & _OTHER_KINDS or said.intersection(_AREAS) - {"division"}:
        return 0
    kind = 3 * bool(said & {"category", "group"}) or 2 * ("type" in said) or "description" in said
    if not kind and "offence" not in said and said - {"name"} not in ({"incident"}, {"major"}):
        return 0
    return (
        6
        + kind
        + 3 * ("offence" in said)
        + 2 * ("major" in said)
        + ("incident" in said)
        - 4 * ("sub" in said)
        - 5 * is_code(heading)
    )


def area_unit(heading: str) -> str | None:
    said = terms(heading)
    if said & _NOT_AREAS:
        return None
    if said in ({"place"}, {"place", "name"}, {"local", "authority"}):
        return "area"
    return next((unit for unit in _AREAS if unit in said), None)


def is_bare_area(heading: str) -> bool:
    """Whether the heading names a kind of area, like "Police district", and not one area."""
    kinds = {*_AREAS, "code", "name", "police", "council", "reported", "patrol", "census"}
    return bool(area_unit(heading)) and terms(heading) <= kinds and not re.search(r"\d", heading)


def area_score(heading: str) -> float:
    unit = area_unit(heading)
    if unit is None:
        return 0
    minor = terms(heading) & {"reported", "patrol", "council", "sub"}
    return 50 - _AREAS.index(unit) + 5 * ("name" in terms(heading)) - 20 * bool(minor)


def count_score(heading: str) -> float:
    """Above 1 for a heading that can mean nothing else."""
    said, spelt = terms(heading) - {"of", "reported"}, words(heading)
    things = {"offence", "incident"}
    if "count" in said and said <= things | {"count", "total", "code", "record", "row", "actual"}:
        return 3
    # "Number of offences" and "num_crimes" are counts, but "Crime number" names one.
    if spelt[:1] in (["number"], ["num"], ["no"]) and said <= things | {"code"}:
        return 2 if spelt[-1].endswith("s") else len(spelt) == 1
    if said and said <= things | {"total", "value", "sum", "obs", "volume", "amount"}:
        return 2 if {"crimes", "incidents", "offences", "offenses"} & set(spelt) else 1
    return 0


def axis_score(heading: str, axis: str) -> float:
    """For "lat", "lon", "x" or "y"."""
    said = terms(heading)
    if said & _PEOPLE or len(said & {"lat", "lon"}) > 1:
        return 0
    return (axis in said) / len(said or "_")
