"""Simulated cities: is a planted link found and used, and is none claimed where there is none?"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from crimecast.evaluation.honesty import ASSOCIATED, check_honesty
from crimecast.models import topics
from tests.planted_topics import PlantedCity, hide_months, interpolate, planted_city, recovery

SETTINGS = topics.Settings(6, iterations=400, chains=1)
LINKED_SEEDS, NULL_SEEDS = range(100, 105), range(200, 220)
LATE_MONTHS = 3


def is_claimed(city: PlantedCity) -> bool:
    result = check_honesty(city.word_counts, city.article_periods, city.counts, SETTINGS)
    return result.verdict == ASSOCIATED


def linked_city(seed: int) -> str:
    city = planted_city(seed)
    counts, hidden = hide_months(city.counts)
    late = len(counts) - LATE_MONTHS
    is_early = city.article_periods < late
    fit = topics.fit(
        city.word_counts[is_early], city.article_periods[is_early], counts[:late], SETTINGS
    )

    def error(estimate: np.ndarray, truth: np.ndarray) -> float:
        return np.abs(estimate[:late] - truth[:late])[hidden[:late]].mean()

    ratios = ", ".join(
        f"{error(fit.expected_counts, truth) / error(interpolate(counts), truth):.2f}"
        for truth in (city.expected_counts, city.counts)
    )

    nowcast = topics.nowcast(fit, city.word_counts, city.article_periods, len(counts))
    truth = city.counts[nowcast.periods]
    last_value = np.abs(truth - counts[fit.last_counted_period]).mean()
    covered = (nowcast.quantiles[0] <= truth) & (truth <= nowcast.quantiles[-1])
    return (
        f"| {seed} | {recovery(city, fit.topic_words)[1].min():.3f} | {ratios} "
        f"| {np.abs(nowcast.mean - truth).mean() / last_value:.2f} | {covered.mean():.0%} "
        f"| {'yes' if is_claimed(city) else 'no'} |"
    )


def null_city(seed: int) -> bool:
    """A quarter each: plain, a shared trend, a shared season, and both."""
    return is_claimed(planted_city(seed, False, trend=2 * (seed % 2), season=0.6 * (seed // 2 % 2)))


def main() -> None:
    print(
        "| Simulated city | Worst topic's cosine "
        "| Hidden months' error ÷ interpolation's (against true rates, against counts) "
        "| Nowcast error ÷ last value's | 95% nowcast coverage | Link found |\n" + "|---" * 6 + "|"
    )
    with ThreadPoolExecutor(2) as threads:
        print(*threads.map(linked_city, LINKED_SEEDS), sep="\n", flush=True)
        claims = sum(threads.map(null_city, NULL_SEEDS))
    print(f"\nLinks claimed in {len(NULL_SEEDS)} simulated cities that have none: {claims}")


if __name__ == "__main__":
    main()
