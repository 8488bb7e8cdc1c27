"""Tell tables of counts from incidents, and find their counts."""

import re

from crimecast.errors import CrimecastError
from crimecast.sources.crime_files import vocabulary
from crimecast.sources.crime_files.casting import Casting
from crimecast.sources.crime_files.layout import Heading
from crimecast.sources.crime_files.profiles import Profile
from crimecast.sources.tables.parts import SAMPLE_ROWS

_NOT_COUNTS = {"code", "year", "month", "day", "week", "hour", "time", "index", "unnamed"}
_NOT_COUNTS |= {"loss", "cost", "price", "worth"}
_OTHER_NUMBERS = re.compile(
    r"(?i)(object|f|row|g)id|population|quarter|minute|case|incident|report|record|ref(erence)?"
)
_MEASURES = {"measure", "measures", "statistic", "statistics", "metric", "indicator", "unit"}
# So many incidents could not all differ in date, place and type by chance.
_TOO_MANY_FOR_CHANCE = 500


def find_count(casting: Casting) -> None:
    if casting.layout.stacked:
        return
    count = casting.best(vocabulary.count_score, lambda each: each.holds_numbers)
    if not count or (vocabulary.is_total(count.name) and len(_spare_counts(casting)) > 2):
        return  # with dates down the side, the total is one column among the counts
    # Beside incidents, "Offence" may hold a code and "Value" the worth of what was taken.
    is_total = vocabulary.is_total(count.name) and not casting.has_times
    if vocabulary.count_score(count.name) > 1 or is_total:
        casting.take("count", count)


def find_unnamed_counts(casting: Casting) -> None:
    """Find counts under a name that we do not know, or in a column for each type or region."""
    counts = [each for each in _spare_counts(casting) if not vocabulary.is_total(each.name)]
    if casting.is_counts or "count" in casting.settings.columns or not counts:
        return
    if casting.settings.headings:
        casting.stack(counts, "type" if casting.settings.headings == "types" else "region")
        return
    if casting.has_times or casting.has("id", "reported"):
        return
    keys = _keys(casting)
    if len(set(keys)) < 0.98 * len(keys):
        return
    dates, labels = ({key[side] for key in keys} for side in (0, 1))
    is_grid = len(keys) >= 0.7 * len(dates) * len(labels) and len(keys) > len(labels)
    likely = [each for each in counts if vocabulary.count_score(each.name)]
    if is_grid and 1 in (len(counts), len(likely)):
        count = (likely or counts)[0]
        casting.take("count", count)
        casting.layout.notes.append(
            f"'{count.name}' was taken to be the count. If each row is one crime, give "
            "--column count=none."
        )
    elif is_grid and not (casting.has("type") and (casting.has("region") or casting.has_points)):
        casting.stack(counts, _meaning_of(casting, counts))
    elif is_grid or (not casting.has_points and (likely or len(keys) > _TOO_MANY_FOR_CHANCE)):
        raise casting.doubt("count", "could be a table of counts", counts)


def _spare_counts(casting: Casting) -> list[Profile]:
    return [
        each
        for each in casting.free()
        if each.holds_whole_numbers
        and not each.counts_up
        and not each.name.startswith("(column")
        and not vocabulary.terms(each.name) & _NOT_COUNTS
        and not vocabulary.is_bare_area(each.name)
        and (vocabulary.is_offence(each.name) or not vocabulary.is_personal(each.name))
        and not _OTHER_NUMBERS.fullmatch(each.name)
        and (each.size or 0) < 1e6
    ]


def _keys(casting: Casting) -> list[tuple[tuple[str | None, ...], tuple[str | None, ...]]]:
    """The date and the labels of each of the first rows, which unlike the rest are unbroken."""
    roles = {name: role for role, name in casting.layout.columns.items()}
    dates, labels = [], []
    for name, column in casting.profiles.items():
        if roles.get(name) in ("date", "year", "month", "week", "day"):
            dates.append(column.cells[:SAMPLE_ROWS])
        elif name in roles or (column.holds_labels and not vocabulary.date_score(name)):
            labels.append(column.cells)
    return [
        (when, tuple(cells[row] for cells in labels))
        for row, when in enumerate(zip(*dates, strict=True))
        if all(when)
    ]


def _meaning_of(casting: Casting, counts: list[Profile]) -> Heading:
    if casting.has("type", "region") or casting.has_points:
        return "region" if casting.has("type") else "type"
    are_offences = sum(vocabulary.is_offence(each.name) for each in counts) >= 0.3 * len(counts)
    casting.layout.notes.append(
        f"The columns were taken to be {'types' if are_offences else 'regions'}. "
        "Set `headings` if that is wrong."
    )
    return "type" if are_offences else "region"


def assign_labels(casting: Casting) -> None:
    """Every label in a table of counts means something, whatever its heading."""
    layout = casting.layout
    if casting.has_times and not layout.stacked:
        return  # incidents, each with a number of offences
    layout.shape = "wide counts" if layout.stacked else "long counts"
    labels = [each for each in casting.free() if each.holds_words]
    places = [each for each in labels if _could_be_place(each)]
    if len(places) == 1 and not casting.has_points:
        casting.take("region", places[0])
    others = [each for each in labels if each is not casting["region"]]
    layout.other_labels = tuple(each.name for each in others)
    for each in others:
        if vocabulary.terms(each.name) & _MEASURES and len(each.distinct) > 1:
            raise CrimecastError(
                f"{casting.file_name} mixes measures, which must not be added up: '{each.name}' "
                f"holds {', '.join(sorted(each.distinct)[:4])}. Keep only the counts of crimes."
            )
    for key in filter(None, (casting["type"], casting["region"])):
        if key.filled <= 0.6 and key.cells[0] and len(key.cells) > 5:
            raise CrimecastError(
                f"Many rows of {casting.file_name} leave '{key.name}' blank, as a pivot table "
                "does. Repeat the label on every row (in Excel, Repeat All Item Labels)."
            )


def _could_be_place(column: Profile) -> bool:
    return not (
        len(column.distinct) < 2
        or column.holds_offences
        or vocabulary.terms(column.name) & _MEASURES
        or vocabulary.type_score(column.name)
        or vocabulary.date_score(column.name)
        or vocabulary.is_personal(column.name)
    )
