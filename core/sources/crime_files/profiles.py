"""What a column's sampled values show about it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from crimecast.sources.crime_files import vocabulary
from crimecast.sources.tables.dates import is_date

_NUMBER = r"-?\d+\.\d+"
_PAIR = rf"({_NUMBER})[,; ]\s*({_NUMBER})"
# Each captures one number of a pair, such as "(40.8, -73.9)" or "POINT (-73.9 40.8)".
FIRST_OF_PAIR = rf"({_NUMBER})[,; ]\s*{_NUMBER}"
SECOND_OF_PAIR = rf"{_NUMBER}[,; ]\s*({_NUMBER})"

_WHOLE = re.compile(
    r"-?\d{1,3}([,.'’\s]\d{3})+([.,]0+)?|-?\d+([.,]0+)?|[\d.,]+[eE]\+?\d+|[<≤] ?\d+|\*+|x|\[.\]"
)
_NUMERIC = re.compile(r"[-+−(]?[\d.,'’\s]*\d[.,]?([eE][-+]?\d+)?\s?[-)%°]?\s?[NSEW]?")
_CLOCK = re.compile(r"(?:^|[ T])(\d\d?:\d\d)")
_FLAGS = {"y", "n", "yes", "no", "true", "false", "t", "f"}
_MOST = 0.8


@dataclass(frozen=True)
class Profile:
    name: str
    cells: list[str | None]

    @cached_property
    def values(self) -> list[str]:
        return [cell for cell in self.cells if cell and cell != self.name]

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.values)

    @property
    def filled(self) -> float:
        return len(self.values) / len(self.cells)

    def share(self, test: Callable[[str], object]) -> float:
        spread = self.values[:: len(self.values) // 100 + 1]
        return sum(bool(test(value)) for value in spread) / max(len(spread), 1)

    @cached_property
    def holds_dates(self) -> bool:
        return self.share(is_date) >= 0.5

    @property
    def holds_times(self) -> bool:
        """True times of day, and not one filler in summer and another in winter."""
        return len({found[1] for value in self.distinct if (found := _CLOCK.search(value))}) > 2

    @cached_property
    def holds_numbers(self) -> bool:
        return self.share(_NUMERIC.fullmatch) >= _MOST or self.holds_whole_numbers

    @cached_property
    def holds_whole_numbers(self) -> bool:
        return self.share(_WHOLE.fullmatch) >= _MOST and any(map(str.isdigit, "".join(self.values)))

    @cached_property
    def holds_words(self) -> bool:
        is_flag = {value.lower() for value in self.distinct} <= _FLAGS
        return not (is_flag or self.holds_numbers or self.holds_dates or self.holds_points)

    @property
    def recurs(self) -> bool:
        """Unlike ids, addresses and prose."""
        return len(self.distinct) <= max(50, 0.7 * len(self.values))

    @property
    def holds_labels(self) -> bool:
        return self.holds_words and self.recurs

    @cached_property
    def holds_offences(self) -> bool:
        return self.holds_words and self.share(vocabulary.is_offence) >= 0.25

    @property
    def counts_up(self) -> bool:
        """Whether it numbers the rows."""
        numbers = [int(value) for value in self.values[:50] if re.fullmatch("[0-9]{1,18}", value)]
        return len(numbers) > 5 and all(after - each == 1 for each, after in pairwise(numbers))

    @cached_property
    def holds_points(self) -> bool:
        return self.share(re.compile(_PAIR).search) >= 0.5

    @cached_property
    def size(self) -> float | None:
        """The typical size of its numbers, zeros aside."""
        sizes = []
        for value in self.values[:: len(self.values) // 500 + 1]:
            if re.fullmatch(r"-?\d\.\d+[eE][-+]?\d\d?", value):
                sizes.append(abs(float(value)))
            elif found := re.match(r"[-+−(]?(\d+)([.,]\d+)?([.,]\d)?", value):
                fraction = (found[2] or "").replace(",", ".")
                # A second mark shows that the first separated thousands.
                sizes.append(1e6 if found[3] else float(found[1][:20] + fraction))
        return median(filter(None, sizes)) if any(sizes) else None

    @property
    def holds_degrees(self) -> bool:
        """True also with no values yet, since the newest rows often await their coordinates."""
        return (self.size or 0) <= 360

    @property
    def is_latitude_first(self) -> bool:
        """For pairs. WKT and GeoJSON put the longitude first, and people the latitude."""
        if self.share(re.compile(r"point|\[", re.IGNORECASE).search) >= 0.5:
            return False
        firsts = [abs(float(pair[1])) for value in self.values if (pair := re.search(_PAIR, value))]
        return not re.search(r"lo?ng?.*lat|x.?y", self.name.lower()) and median(firsts or [0]) <= 90

    @property
    def pair_size(self) -> float:
        pairs = (re.search(_PAIR, value) for value in self.values[:100])
        return median([abs(float(pair[1])) for pair in pairs if pair] or [0])

    def nests_in(self, broader: "Profile") -> bool:
        """Whether each of this column's labels falls under one of the other's, which are fewer."""
        pairs, labels, groups = self._pairs_with(broader)
        return 1 < groups < labels and pairs <= 1.1 * labels

    def is_code_for(self, named: "Profile") -> bool:
        """Whether each code has one name, and few names have more than one code."""
        pairs, codes, names = self._pairs_with(named)
        return 0 < pairs <= 1.05 * codes and codes <= 2 * names

    def _pairs_with(self, other: "Profile") -> tuple[int, int, int]:
        """How many distinct pairs the two columns make, and how many values each brings."""
        pairs = {pair for pair in zip(self.cells, other.cells, strict=True) if all(pair)}
        return len(pairs), len({own for own, _ in pairs}), len({theirs for _, theirs in pairs})
