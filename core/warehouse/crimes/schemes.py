"""Refuse to join sources that sort crime into different categories."""

import re
from itertools import combinations

import pandas as pd

from crimecast.errors import CrimecastError

_FILLER = {"and", "or", "of", "the", "other", "offence", "offense", "crime"}
_OWN_SHARE = 0.2
_OWN_TYPES = 3


def check_schemes(held: pd.DataFrame, types: list[str]) -> None:
    """`held` has the `count` of each `type` in each `release` of a `source`.

    Two schemes share some names, yet each puts much of its crime under names that the other lacks,
    and several of those are rewordings of each other. A shared name then counts different things.
    Files that merely hold different types have no such rewordings.
    """
    schemes: dict[frozenset[int], tuple[str, dict[int, float]]] = {}
    for (source, _), release in held.groupby(["source", "release"], sort=False):
        counts = release.groupby("type")["count"].sum()
        if len(counts) > _OWN_TYPES:
            schemes.setdefault(frozenset(counts.index), (source, (counts / counts.sum()).to_dict()))
    for (first, first_shares), (second, second_shares) in combinations(schemes.values(), 2):
        own_first = first_shares.keys() - second_shares.keys()
        own_second = second_shares.keys() - first_shares.keys()
        if not (_weighs(own_first, first_shares) and _weighs(own_second, second_shares)):
            continue
        reworded = rewordings(
            sorted(types[each] for each in own_first), sorted(types[each] for each in own_second)
        )
        shared = sorted(types[each] for each in first_shares.keys() - own_first)
        if shared and len(reworded) >= 2:
            examples = "; ".join(f"'{old}' against '{new}'" for old, new in reworded[:3])
            second = "its later version" if second == first else second
            raise CrimecastError(
                f"{first} and {second} use different category schemes ({examples}), so even a "
                f"shared name such as '{shared[-1]}' does not count the same offences, and joining "
                "them would show a false change in crime. Keep them in separate projects, or "
                "declare which categories are equal with `mapping` in [crime]."
            )


def _weighs(own: set[int], shares: dict[int, float]) -> bool:
    return len(own) >= _OWN_TYPES and sum(shares[each] for each in own) >= _OWN_SHARE


def rewordings(firsts: list[str], seconds: list[str]) -> list[tuple[str, str]]:
    """Pairs in which the words of one name are all in the other, each name used once."""
    unused, pairs = {name: _words(name) for name in seconds}, []
    for first in firsts:
        words = _words(first)
        for second, others in unused.items():
            if words and others and (words <= others or others <= words):
                pairs.append((first, second))
                del unused[second]
                break
    return pairs


def _words(name: str) -> set[str]:
    """Their first letters, so that an abbreviation matches."""
    words = {word.removesuffix("s") for word in re.findall(r"\w+", name.casefold())}
    return {word[:4] for word in words - _FILLER}
