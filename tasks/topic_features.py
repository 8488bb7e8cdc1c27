"""Give the forecasters the news, when `[topics] as_feature` asks for it."""

from dataclasses import replace
from functools import partial

from crimecast.models.topic_features import LEARNING_ARTICLES, LEARNING_DAYS, topic_features
from crimecast.tasks.jobs import Job, fan_out
from crimecast.tensors.corpus import read_corpus
from crimecast.tensors.panel import Panel
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.runs import Run


def with_topic_features(run: Run, panel: Panel) -> Panel:
    """Call it outside `open_warehouse`."""
    settings = run.project.config.topics
    if not settings.as_feature:
        return panel
    with open_warehouse(run.project) as connection:
        corpus = read_corpus(connection, settings)
    job = Job("topic activity", partial(topic_features, panel, corpus, settings))
    [features] = fan_out(run.project, "Reading the news", [job])
    if not features:
        run.note(
            f"The forecasts do not use the news yet: `as_feature` needs {LEARNING_ARTICLES} "
            f"articles and {LEARNING_DAYS} days of them within the dates of the counts."
        )
    return replace(panel, features=panel.features + features)
