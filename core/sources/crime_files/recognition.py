"""Work out which column fills each role, from names and values, the surest roles first."""

from crimecast.config.files import CrimeFile
from crimecast.sources.crime_files import vocabulary
from crimecast.sources.crime_files.casting import Casting
from crimecast.sources.crime_files.count_roles import assign_labels, find_count, find_unnamed_counts
from crimecast.sources.crime_files.date_roles import find_dates
from crimecast.sources.crime_files.layout import Layout
from crimecast.sources.crime_files.place_roles import check_places, find_coordinates, find_region
from crimecast.sources.crime_files.profiles import Profile
from crimecast.sources.tables import Table


def recognise(table: Table, settings: CrimeFile) -> Layout:
    casting = Casting(table, settings)
    find_dates(casting)
    find_coordinates(casting)
    find_count(casting)
    casting.take("type", _type_column(casting))
    find_region(casting)
    find_unnamed_counts(casting)
    if casting.is_counts:
        assign_labels(casting)
    check_places(casting)
    _check_type(casting)
    return casting.layout


def _type_column(casting: Casting) -> Profile | None:
    """Labels that read as offences, else any labels under a fitting name, else codes."""
    named = [each for each in casting.free() if vocabulary.type_score(each.name)]
    offences = [
        each
        for each in casting.free()
        if each.holds_offences
        and (each in named or not vocabulary.is_no_type(each.name))
        and (each.recurs or vocabulary.type_score(each.name) > vocabulary.PROSE_SCORE)
    ]
    labels = [each for each in named if each.holds_labels]
    # With dates down the side, numbers under "Violent crime" are counts and not codes.
    codes = [
        each
        for each in named
        if each.holds_numbers
        and each.recurs
        and (casting.shows_incidents or vocabulary.terms(each.name) & {"code", "type", "category"})
    ]
    blank = [each for each in named if not each.values and "offence" in vocabulary.terms(each.name)]
    pool = offences or labels or codes or blank
    if not pool:
        return None
    best = max(pool, key=lambda each: vocabulary.type_score(each.name) + 6 * each.filled)
    levels = [each for each in pool if each in named and each.filled >= 0.95 * best.filled]
    for level in sorted(levels, key=lambda each: -len(each.distinct)):
        if best.nests_in(level):
            best = level
    return best


def _check_type(casting: Casting) -> None:
    """Count every row as one type only when no column could be the type."""
    if not casting.lacks("type"):
        return
    doubts = [
        each
        for each in casting.free()
        if each.holds_labels and len(each.distinct) > 1 and not vocabulary.is_no_type(each.name)
    ]
    if doubts:
        raise casting.doubt("type", "has no column that is clearly the crime type", doubts)
    casting.layout.notes.append("There is no column of crime types, so every row is one type.")
