"""The London counts and Commons text that the topic benchmarks share."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks import SHARED_DATA

PAPER_ARTICLES, PAPER_PERIODS = 3300, 132


def paper_counts(data: Path = SHARED_DATA) -> np.ndarray:
    """Violence in 132 months by 32 boroughs, 2008 to 2018. It sums to the paper's 2,122,679."""
    tables = [
        pd.read_csv(data / "london/counts" / name)
        .query("`Major Category` == 'Violence Against the Person'")
        .groupby("Borough")
        .sum(numeric_only=True)
        for name in ("borough_200801_201612.csv", "borough_201701_201812.csv")
    ]
    return pd.concat(tables, axis=1, join="inner").to_numpy(float).T


def paper_scale_text() -> tuple[list[list[str]], sparse.csr_array, np.ndarray]:
    """Commons questions joined into 3,300 long articles: their words, word counts and periods.

    The articles are spread evenly over 132 periods, so their dates mean nothing.
    """
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

    path = SHARED_DATA / "london/text/commons_questions_large.jsonl.gz"
    questions = pd.read_json(path, lines=True).sort_values(["date", "id"])["text"]
    words = questions.str.lower().str.findall("[a-z]{2,}").to_numpy()
    articles = [
        [word for question in group for word in question if word not in ENGLISH_STOP_WORDS]
        for group in np.array_split(words, PAPER_ARTICLES)
    ]
    word_counts = sparse.csr_array(CountVectorizer(analyzer=list).fit_transform(articles))
    return articles, word_counts, np.arange(PAPER_ARTICLES) * PAPER_PERIODS // PAPER_ARTICLES
