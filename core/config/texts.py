"""Settings for articles and the topic model."""

from typing import Literal

from crimecast.config.section import Section


class TextFile(Section):
    kind: Literal["file"] = "file"
    path: str


TextSource = TextFile


class Topics(Section):
    pass
