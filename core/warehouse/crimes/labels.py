"""From the words in the data to crime types and named areas.

Each keeps the spelling in which it first appears, so later rows never rename it.
"""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crimecast.arrays import Ints
from crimecast.config.places import Crime
from crimecast.config.section import suggestion
from crimecast.errors import CrimecastError
from crimecast.sources.boundaries import label_key
from crimecast.warehouse.crimes.fates import Fate

NO_AREA = -1
WHOLE_CITY = "All areas"  # what the reader gives a file with no place at all

_NON_CRIME = re.compile(r"anti-?socialbehaviou?r|asb|non-?crim(e|inal).*")
_NOT_A_PLACE = re.compile(
    r"un(known|located|assigned|specified|defined).*|not(known|recorded|stated|applicable)|n/?[ak]"
    r"|none|null|missing|other|out(side|of).*|nolocation|nonathenaforce|aviation.*|.*airports"
)


@dataclass(frozen=True)
class Labels:
    """`held` has a row for each load and combination of words, with its `type` and `place`."""

    held: pd.DataFrame
    types: list[str]
    type_fates: Ints  # (type,)
    areas: list[str]
    area_keys: dict[str, int]  # every name and code by which an area is known
    type_of: Ints  # (label_id,)
    area_of: Ints

    @property
    def wanted_types(self) -> Ints:
        return np.flatnonzero(self.type_fates == Fate.COUNTED)


def is_place(name: str) -> bool:
    return not _NOT_A_PLACE.fullmatch(label_key(name))


def resolve_labels(held: pd.DataFrame, label_count: int, crime: Crime) -> Labels:
    """`held` comes earliest first."""
    mapping = {label_key(label): target.strip() for label, target in crime.mapping.items()}
    spellings = {label_key(target): target for target in reversed(mapping.values())}
    keys, names = {}, {}
    for label in held["crime_type"].unique():
        keys[label] = label_key(label)
        name = mapping.get(keys[label], " ".join(label.split()) or "Unspecified")
        names[label] = spellings.setdefault(label_key(name), name)
    codes, types = pd.factorize(held["crime_type"].map(names), sort=True)
    places, areas, area_keys = _areas(held)
    held = held.assign(type=codes, place=places, label=held["crime_type"].map(keys))
    type_of, area_of = np.zeros(label_count, np.int32), np.zeros(label_count, np.int32)
    type_of[held["label_id"]], area_of[held["label_id"]] = codes, places
    return Labels(
        held, list(types), _type_fates(list(types), crime), areas, area_keys, type_of, area_of
    )


def _type_fates(types: list[str], crime: Crime) -> Ints:
    keys = [label_key(name) for name in types]
    if not crime.types:
        left_out = [not crime.keep_non_crime and bool(_NON_CRIME.fullmatch(key)) for key in keys]
        return np.where(np.array(left_out, dtype=bool), Fate.NON_CRIME, Fate.COUNTED)
    chosen = {label_key(name) for name in crime.types}
    if types and chosen.isdisjoint(keys):
        raise CrimecastError(absent_type(crime.types[0], types))
    return np.where(np.isin(keys, list(chosen)), Fate.COUNTED, Fate.OTHER_TYPE)


def absent_type(name: str, types: list[str]) -> str:
    return f"`types` in [crime] names '{name}', which the data do not hold. " + suggestion(
        name, types
    )


def _areas(held: pd.DataFrame) -> tuple[Ints, list[str], dict[str, int]]:
    """A code, where there is one, is the area's identity; otherwise its name is."""
    pairs = held.drop_duplicates(["area", "area_code"])
    found: dict[str, tuple[str, str, int]] = {}  # by identity: its name, code and first day
    by_name: dict[str, list[str]] = defaultdict(list)
    identities: dict[tuple[str, str], str] = {}
    for area, code, day in zip(pairs["area"], pairs["area_code"], pairs["first_day"], strict=True):
        name = " ".join((area or code).split())
        if not name:
            continue
        namesakes = by_name[label_key(name)]
        identity = f"code {label_key(code)}" if code else f"name {label_key(name)}"
        if identity not in found and len(namesakes) == 1:
            # A file with codes meets one without: the name joins them, while it is unambiguous.
            first_name, first_code, first_day = found[namesakes[0]]
            if not code or label_key(first_code) in ("", label_key(code)):
                identity = namesakes[0]
                found[identity] = (first_name, first_code or code, first_day)
        if identity not in found:
            found[identity] = (name, code, day)
            namesakes.append(identity)
        identities[area, code] = identity
    titles = {}
    for identity, (name, code, day) in found.items():
        rivals = [found[each][2] for each in by_name[label_key(name)] if each != identity]
        shares_name = bool(rivals) and min(rivals) <= day
        titles[identity] = f"{name} ({code or 'no code'})" if shares_name else name
    areas = sorted(titles.values())
    position = {title: number for number, title in enumerate(areas)}
    number = {pair: position[titles[identity]] for pair, identity in identities.items()}
    keys = {
        label_key(area): at
        for (area, _), at in number.items()
        if len(by_name[label_key(area)]) <= 1
    }
    keys |= {label_key(code): at for (_, code), at in number.items()}
    keys |= {label_key(title): at for title, at in position.items()}
    keys.pop("", None)
    places = [
        number.get(pair, NO_AREA) for pair in zip(held["area"], held["area_code"], strict=True)
    ]
    return np.array(places, dtype=np.int32), areas, keys
