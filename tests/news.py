"""Small projects with articles, and corpora made without a warehouse."""

import json
from collections import Counter

import numpy as np
import pandas as pd
from scipy import sparse

from crimecast.project import Project
from crimecast.tensors.corpus import Corpus


def write_articles(path, articles):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{json.dumps(each)}\n" for each in articles), encoding="utf-8")


def text_project(folder, *paths, settings=""):
    entries = "".join(f'[[texts]]\npath = "{path}"\n' for path in paths)
    (folder / "crimecast.toml").write_text(f"{settings}\n{entries}", encoding="utf-8")
    return Project.at(folder)


def corpus_of(dated_texts):
    """From (ISO date, words separated by spaces), oldest first."""
    days, texts = zip(*dated_texts, strict=True)
    table = pd.DataFrame([Counter(text.split()) for text in texts]).fillna(0).sort_index(axis=1)
    word_counts, blank = sparse.csr_array(table.to_numpy(np.int32)), np.full(len(days), None)
    return Corpus(word_counts, tuple(table.columns), np.array(days, "datetime64[D]"), blank, blank)
