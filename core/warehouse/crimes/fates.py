"""What can become of a row."""

from enum import IntEnum

BLANK_REASON = "blank count"


class Fate(IntEnum):
    COUNTED = 0
    REPLACED = 1
    SUPERSEDED = 2
    REPEATED_ID = 3
    UNREADABLE = 4  # the reader gave its own reason
    STRAY_DATE = 5
    IN_GAP = 6
    BLANK = 7
    BESIDE_BLANK = 8
    OTHER_TYPE = 9
    NON_CRIME = 10
    PART_PERIOD = 11


OUTCOMES: dict[int, tuple[str, str]] = {
    Fate.COUNTED: ("loaded", "counted"),
    Fate.REPLACED: ("duplicate", "replaced by a later version"),
    Fate.SUPERSEDED: ("duplicate", "superseded by another source"),
    Fate.REPEATED_ID: ("duplicate", "repeated id"),
    Fate.STRAY_DATE: ("dropped", "stray date"),
    Fate.IN_GAP: ("dropped", "in a nearly empty stretch"),
    Fate.BLANK: ("dropped", BLANK_REASON),
    Fate.BESIDE_BLANK: ("dropped", "part of a total that has a blank"),
    Fate.OTHER_TYPE: ("dropped", "type not chosen"),
    Fate.NON_CRIME: ("dropped", "not a crime"),
    Fate.PART_PERIOD: ("dropped", "period only partly covered"),
}
