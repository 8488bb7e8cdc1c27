"""How soon four counts-only chains agree on the paper's counts, and what each sample costs."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.topics_data import paper_counts
from crimecast.models import topics


def main() -> None:
    counts = paper_counts()
    topics.fit(None, None, counts, topics.Settings(2, 10, 1, model="counts-only"))  # compiles
    settings = topics.Settings(100, chains=4, model="counts-only")
    data = topics.prepare(None, None, counts, settings)
    chains = [topics.start_chain(data, settings, index) for index in range(settings.chains)]
    print("| Iterations | R-hat, 99th percentile | R-hat, log likelihood | ESS, median ", end="")
    print("| ESS, 1st percentile | CPU s | ESS a CPU second (median, 1st) | Converged |")
    print("|---" * 8 + "|")
    seconds = 0.0
    with ThreadPoolExecutor() as threads:
        while sweeps := topics.sweeps_wanted(chains):
            start = time.process_time()
            chains = list(threads.map(partial(topics.advance, data, sweeps=sweeps), chains))
            seconds += time.process_time() - start
            if chains[0].sweeps > settings.warmup:
                found = topics.convergence(chains)
                print(
                    f"| {chains[0].sweeps:,} | {found.rhat:.3f} | {found.rhat_loglik:.3f} "
                    f"| {found.ess:.0f} | {found.ess_low:.0f} | {seconds:.0f} "
                    f"| {found.ess / seconds:.1f}, {found.ess_low / seconds:.1f} "
                    f"| {'yes' if found.converged else 'no'} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
