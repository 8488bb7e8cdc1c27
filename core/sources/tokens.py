"""Turn a text into counts of its words, with nothing to download."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain

_LONGEST_WORD = 40  # anything longer is an identifier or an encoded image
_MARKUP = re.compile(
    r"<(script|style)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)|</?[a-z][^<>]*>", re.DOTALL
)
_ADDRESS = re.compile(r"(?:https?://|\bwww\.)\S+|(?<![\w.+-])[\w.+-]+@[\w.-]+")
_CLITIC = re.compile(r"'(?:s|d|m|ll|re|ve)$")
_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("’‘ʼ`´", "'")
    | dict.fromkeys("‐‑", "-")
    | dict.fromkeys("\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\N{WORD JOINER}\ufeff", "")
    | {"_": " "}
)


def count_words(text: str) -> Counter[str]:
    """Lower-case words, with accents and inner hyphens but no numbers, markup or addresses.

    Stop words are counted too, so that the list can change without reading a text again.
    """
    prose = html.unescape(_MARKUP.sub(" ", text.lower()))
    prose = unicodedata.normalize("NFKC", prose.translate(_PLAIN_PUNCTUATION)).lower()
    return Counter(chain.from_iterable(map(_words_between_spaces, prose.split())))


def stop_words(extra: Iterable[str] = ()) -> list[str]:
    """English function words and the user's own, spelt as `count_words` would."""
    listed = files(__package__).joinpath("stop_words.txt").read_text(encoding="utf-8").split()
    return sorted({*listed, *count_words(" ".join(extra))} if extra else listed)


@cache
def _tokenizer() -> Callable[[str], list[str]]:
    from nltk.tokenize import RegexpTokenizer  # a second to import, and most runs have no new text

    return RegexpTokenizer(r"\w+(?:['-]\w+)*").tokenize


@lru_cache(maxsize=2**17)  # most have been seen before, and the patterns are the slow part
def _words_between_spaces(piece: str) -> tuple[str, ...]:
    return tuple(filter(None, map(_word, _tokenizer()(_ADDRESS.sub(" ", piece)))))


def _word(token: str) -> str:
    """Drop numbers and possessives: 14-year-old's gives year-old. Empty if no word is left."""
    parts = _CLITIC.sub("", token).split("-")
    word = "-".join(part for part in parts if not any(map(str.isdigit, part)))
    return word if 1 < len(word) <= _LONGEST_WORD else ""
