"""A whole joint iteration at the paper's scale, against one sweep of tomotopy's plain LDA."""

import pickle
import time
import tracemalloc
from collections.abc import Callable

import tomotopy

from benchmarks.topics_data import paper_counts, paper_scale_text
from crimecast.models import topics

TOPICS = 300
SETTLING, ROUNDS, ROUND_SWEEPS = 100, 3, 25


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    articles, word_counts, periods = paper_scale_text()
    counts = paper_counts()
    peer = tomotopy.LDAModel(k=TOPICS, eta=0.01, seed=0)
    for article in articles:
        peer.add_doc(article)
    peer.train(0, workers=1)

    tracemalloc.start()
    topics.fit(word_counts, periods, counts, topics.Settings(TOPICS, iterations=12, chains=1))
    peak_bytes = tracemalloc.get_traced_memory()[1]  # that fit also compiled the kernels
    tracemalloc.stop()
    settings = topics.Settings(TOPICS, iterations=2 * SETTLING, chains=1)
    data = topics.prepare(word_counts, periods, counts, settings)
    chain = topics.start_chain(data, settings)

    def advance(sweeps: int) -> None:
        nonlocal chain
        chain = topics.advance(data, chain, sweeps)

    def measure(sweeps: int) -> tuple[float, float]:
        return (
            cpu_seconds(lambda: advance(sweeps)) / sweeps,
            cpu_seconds(lambda: peer.train(sweeps, workers=1)) / sweeps,
        )

    early = measure(SETTLING)
    ours, theirs = zip(*(measure(ROUND_SWEEPS) for _ in range(ROUNDS)), strict=True)
    settled = sum(ours) / ROUNDS, sum(theirs) / ROUNDS
    print(f"{len(articles):,} articles, {word_counts.sum():,} tokens, K = {TOPICS}, one core\n")
    print(
        "| Sweeps | Joint iteration, ms | tomotopy sweep, ms | Times as fast |\n|---|---|---|---|"
    )
    for name, (own, other) in ((f"First {SETTLING}", early), ("After warm-up", settled)):
        print(f"| {name} | {1000 * own:.0f} | {1000 * other:.0f} | {other / own:.1f} |")
    print(
        f"\nA short fit allocates at most {peak_bytes / 1e6:.0f} MB; "
        f"a chain with its draws holds {len(pickle.dumps(chain)) / 1e6:.0f} MB."
    )


if __name__ == "__main__":
    main()
