"""What a chain remembers of its sweeps, in memory that does not grow with their number."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from crimecast.arrays import Floats


@dataclass
class Draws:
    """Evenly spaced draws: when there are too many, every other one goes and the gap doubles."""

    capacity: int  # even
    gap: int = 1
    offered: int = 0
    kept: list[Floats] = field(default_factory=list)

    def offer(self, draw: Floats, dtype: type = np.float32) -> None:
        if self.offered % self.gap == 0:
            if len(self.kept) == self.capacity:
                self.kept, self.gap = self.kept[::2], self.gap * 2
            self.kept.append(np.array(draw, dtype))
        self.offered += 1

    def stacked(self) -> Floats:
        return np.stack(self.kept)


@dataclass
class Record:
    expected_counts: Draws  # of (period, region)
    log_likelihood: Draws  # of the observed counts
    log_activity: Draws  # of (period, topic); this and the next two are kept in step
    weights: Draws  # of (topic, region)
    smoothness: Draws  # of (topic,)
    expected_total: Floats  # (period, region), summed over every sweep after warm-up
    crime_total: Floats  # (topic,) expected crimes, summed likewise
    word_snapshots: int = 0
    topic_word_total: sparse.csr_array | None = None  # (K + 1, word): topics, then common words
    article_label_total: sparse.csr_array | None = None  # (article, K + 2)


def empty_record(periods: int, regions: int, topics: int) -> Record:
    def capacity(values_in_a_draw: int, budget: int, least: int, most: int) -> int:
        return min(most, max(least, budget // values_in_a_draw)) // 2 * 2

    count_draws = capacity(periods * regions, 10_000_000, 40, 500)
    parameter_draws = capacity((periods + regions) * topics, 4_000_000, 20, 128)
    return Record(
        expected_counts=Draws(count_draws),
        log_likelihood=Draws(count_draws),
        log_activity=Draws(parameter_draws),
        weights=Draws(parameter_draws),
        smoothness=Draws(parameter_draws),
        expected_total=np.zeros((periods, regions)),
        crime_total=np.zeros(topics),
    )
