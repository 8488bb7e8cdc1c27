"""What the news adds to `ccc-count`: on simulated cities with and without a link, and in London.

Each row forecasts the same periods from the same origins, with and without the topic features.
"""

import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks import SHARED_DATA
from crimecast.arrays import Floats, Ints
from crimecast.evaluation.measures import deviances, gain_interval
from crimecast.models import ccc_count
from crimecast.models.topic_features import topic_features
from crimecast.project import Project
from crimecast.sources.simulated.city import write_city
from crimecast.tensors.build import read_panel
from crimecast.tensors.corpus import read_corpus
from crimecast.tensors.panel import Panel
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.counts import rebuild_counts
from crimecast.warehouse.crime_files import load_files
from crimecast.warehouse.text_ingest import ingest_texts
from crimecast.warehouse.word_counts import count_new_texts

LONDON_FILES = ("201004_202309.csv.gz", "202211_202410.csv", "202407_202606.csv")
SEEDS = (1, 2, 3)


def ingested(folder: Path) -> Project:
    project = Project.at(folder)
    ingest_texts(project)
    count_new_texts(project)
    with open_warehouse(project) as connection:
        load_files(connection, project)
        rebuild_counts(connection, project)
    return project


def load(folder: Path) -> tuple[Panel, Panel]:
    """The project's panel, without and with the topic features."""
    project = ingested(folder)
    with open_warehouse(project) as connection:
        panel = read_panel(connection, project.config.model_copy(update={"features": ()}))
        corpus = read_corpus(connection, project.config.topics)
    return panel, replace(panel, features=topic_features(panel, corpus, project.config.topics))


def write_london(folder: Path) -> None:
    data = (SHARED_DATA / "london").as_posix()
    counts = "".join(
        f'[[sources]]\npath = "{data}/counts/borough_{name}"\n' for name in LONDON_FILES
    )
    text = f'[[texts]]\npath = "{data}/text/commons_crime_questions.jsonl.gz"\n'
    folder.mkdir()
    (folder / "crimecast.toml").write_text(counts + text, encoding="utf-8")


def losses(panel: Panel, targets: Ints) -> tuple[Floats, Floats]:
    """Each target's deviance a period ahead: of the regions, and of the city's total by type."""
    mean = ccc_count.forecast(panel, targets - 1, np.array([1])).mean[:, 0]
    observed = np.moveaxis(panel.counts[:, targets], 1, 0)
    by_region = np.nansum(deviances(observed, mean), axis=(1, 2))
    totals = np.nansum(observed, axis=1), np.where(np.isnan(observed), 0, mean).sum(axis=1)
    return by_region, deviances(*totals).sum(axis=1)


def row(name: str, folder: Path, periods: int, block: int) -> str:
    plain, with_news = load(folder)
    targets = np.arange(plain.periods - periods, plain.periods)
    cells = []
    for loss, reference in zip(losses(with_news, targets), losses(plain, targets), strict=True):
        low, high = gain_interval(loss, reference, block)
        cells.append(f"{1 - loss.sum() / reference.sum():+.2%} ({low:+.2%} to {high:+.2%})")
    return f"| {name} | {periods} {plain.calendar.period}s | {' | '.join(cells)} |"


def main() -> None:
    print(
        "| City | Scored on | Deviance saved, regions (95%) | Deviance saved, city totals (95%) |"
    )
    print("|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for link, seed in product((True, False), SEEDS):
            folder = Path(scratch) / f"{link}-{seed}"
            write_city(folder, seed, link=link)
            name = f"Simulated, {'planted' if link else 'no'} link, seed {seed}"
            print(row(name, folder, periods=364, block=14), flush=True)
        write_london(Path(scratch) / "london")
        print(row("London, Commons questions", Path(scratch) / "london", periods=18, block=3))


if __name__ == "__main__":
    main()
