"""Settings for the sources of features."""

from typing import Literal

from crimecast.config.section import Section


class FeatureTable(Section):
    kind: Literal["table"]


FeatureSource = FeatureTable
