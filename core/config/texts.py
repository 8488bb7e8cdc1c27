"""Settings for articles and the topic model."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt

from crimecast.config.connectors import Guardian
from crimecast.config.files import TableFile
from crimecast.config.section import AnyCase, Labels, Section
from crimecast.periods import Period

TextRole = Literal["date", "text", "title", "id", "url"]
TopicModel = Literal["joint", "counts-only", "two-step"]


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, int | str) else value


class TextFile(TableFile):
    kind: Literal["file"] = "file"
    path: str
    """A file of dated articles, or a folder of them, relative to the project."""
    columns: dict[Annotated[TextRole, AnyCase], str] = Field(default_factory=dict)
    """The column for each role. Those left out are recognised from their names."""


TextSource = TextFile | Guardian


class Topics(Section):
    crime_type: str | None = None
    """The type of crime to model. Left out: all types added together."""
    topics: Annotated[
        tuple[Annotated[int, Field(ge=2, le=1000)], ...], BeforeValidator(_as_list)
    ] = ()
    """How many topics, or several numbers to choose among. Left out: from the amount of text."""
    models: Annotated[tuple[Annotated[TopicModel, AnyCase], ...], BeforeValidator(_as_list)] = ()
    """The first is published. Left out: "joint", or "counts-only" when there is no text."""
    masks: int | None = Field(None, ge=0, le=100)
    """How many times to hide a fifth of the counts, and score each model on them.
    Left out: once if there are several models or numbers of topics to compare, else never."""
    iterations: PositiveInt | None = None
    """The exact number of sweeps. Left out: until the chains agree, or `max_iterations`."""
    max_iterations: PositiveInt = 5000
    chains: int = Field(4, ge=1, le=64)
    seed: NonNegativeInt = 0
    period: Annotated[Period, AnyCase] | None = None
    """Left out: weeks, or months when the text is thin or the span is over five years."""
    areas: Annotated[Literal["districts", "regions"], AnyCase] = "districts"
    """Whether to add regions up into the districts that they lie in, where they have any."""
    min_words: PositiveInt = 10
    """Shorter articles are left out."""
    min_articles: PositiveInt = 2
    """Words found in fewer articles are left out."""
    stop_words: Labels = ()
    """Words to leave out, besides English function words."""
    as_feature: bool = False
    """Gives the forecasters each topic's share of the recent news."""
