"""Settings for the crime connectors."""

from typing import Literal

from crimecast.config.files import CrimeSource


class Socrata(CrimeSource):
    kind: Literal["socrata"]


Connector = Socrata
