"""Clean the text of cells and headings."""

import json
import re
import unicodedata
from datetime import date

# What exports write in a cell that holds nothing, in lower case.
BLANKS = (
    "", "-", "--", "–", "—", ".", "..", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "none",
    "null", "(null)", "<null>", "(blank)", "\\n",
)  # fmt: skip
PADDING = " \0\t\r\n\u00a0\u202f\u200b\ufeff"

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\xad\u200b\u200e\u200f\ufeff]")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")


def as_text(value: object) -> str:
    """A workbook's or a JSON document's value, as a CSV file would spell it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    return str(value)


def clean(cell: str | None) -> str | None:
    text = (cell or "").strip(PADDING)
    return None if text.lower() in BLANKS else text


def tidy_label(cell: str) -> str | None:
    """One spelling for labels that look alike: in accents, spaces, or as 25.0 for 25."""
    visible = _INVISIBLE.sub("", unicodedata.normalize("NFKC", cell)).replace("’", "'")
    return clean(re.sub(r"^(\d+)[.,]0$", r"\1", " ".join(visible.split())))


def words(name: str) -> list[str]:
    """The words of a heading, in lower case without accents: "OccurDate_2" has three."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", name))
    return [word.lower() for word in _WORD.findall(plain)]


def name_key(name: str) -> str:
    """What is left of a heading without its letter case, spaces and punctuation."""
    return "".join(words(name))
