"""Held-out error on the paper's counts: counts-only beside two simple predictors, on five masks."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple

import numpy as np

from benchmarks.topics_data import paper_counts
from crimecast.evaluation import topic_scores as scores
from crimecast.models import topics

SETTINGS = topics.Settings(100, iterations=1000, chains=1, model="counts-only")
MASKS = 5


def score_mask(index: int) -> dict[str, scores.TopicScore]:
    counts = paper_counts()
    mask = scores.heldout_mask(counts, index)
    hidden = scores.hide(counts, mask)
    found = {
        name: scores.score_prediction(predict(hidden), counts, mask)
        for name, predict in scores.BASELINES.items()
    }
    fit = topics.fit(None, None, hidden, SETTINGS)
    return found | {"counts-only": scores.score_fit(fit, counts, mask)}


def main() -> None:
    with ThreadPoolExecutor() as threads:
        masks = list(threads.map(score_mask, range(MASKS)))
    drift_mae = np.mean([mask["drift"].mae for mask in masks])
    print("| Predictor | MAE | Against drift | MAE by mask | Log likelihood a cell ", end="")
    print("| WAIC | Unreliable WAIC cells |\n" + "|---" * 7 + "|")
    for name in masks[0]:
        loglik, waic, unreliable, mae = np.mean([astuple(mask[name]) for mask in masks], axis=0)
        by_mask = ", ".join(f"{mask[name].mae:.1f}" for mask in masks)
        fit_only = f"{waic:,.0f} | {unreliable:.0%}" if np.isfinite(waic) else " | "
        print(
            f"| {name} | {mae:.2f} | {mae / drift_mae - 1:+.1%} | {by_mask} | {loglik:.3f} "
            f"| {fit_only} |"
        )


if __name__ == "__main__":
    main()
