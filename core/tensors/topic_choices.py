"""Read the topic model's inputs, and settle every choice that the settings leave open."""

from datetime import date, timedelta

from crimecast.config.schema import Config
from crimecast.config.texts import Topics
from crimecast.errors import CrimecastError
from crimecast.sources.database import Connection
from crimecast.tensors.build import read_panel
from crimecast.tensors.corpus import read_corpus
from crimecast.tensors.topic_inputs import TopicInputs, topic_inputs
from crimecast.warehouse.articles import has_articles
from crimecast.warehouse.span import Span, read_span


def known_until(span: Span, as_of: date | None) -> tuple[date, date]:
    """The first days whose counts, and whose news, a run on `as_of` may not use."""
    counts_end = span.calendar.shift(span.origin(as_of), 1)
    return counts_end, max(counts_end, as_of + timedelta(days=1)) if as_of else date.max


def read_topic_inputs(
    connection: Connection, config: Config, settings: Topics, as_of: date | None = None
) -> tuple[TopicInputs, Topics]:
    """Also returns the settings with `models`, `topics` and `masks` filled in."""
    models = tuple(dict.fromkeys(settings.models)) or ("joint" if config.texts else "counts-only",)
    needs_text = [model for model in models if model != "counts-only"]
    if needs_text and config.texts and not has_articles(connection):
        raise CrimecastError(
            "No article could be loaded from [[texts]]. Run `crimecast ingest` to see why, or use "
            "`--models counts-only`."
        )
    if needs_text and not config.texts:
        raise CrimecastError(
            f"The {needs_text[0]} model needs articles, and this project has none. Add a "
            '[[texts]] table with path = "FILE" to crimecast.toml, or use `--models counts-only`.'
        )
    span = read_span(connection)
    origin = span.origin(as_of)
    panel = read_panel(connection, config.model_copy(update={"features": ()}), origin)
    _, text_end = known_until(span, as_of)
    corpus = read_corpus(connection, settings, end=text_end) if needs_text else None
    inputs = topic_inputs(panel.until(panel.index(origin)), corpus, settings)

    sizes = tuple(dict.fromkeys(settings.topics)) or (inputs.default_topics,)
    masks = int(len(models) * len(sizes) > 1) if settings.masks is None else settings.masks
    return inputs, settings.model_copy(update={"models": models, "topics": sizes, "masks": masks})
