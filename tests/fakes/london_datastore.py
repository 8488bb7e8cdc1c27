"""The London Datastore's page of recorded crime, and its downloads."""

import hashlib
from urllib.parse import quote

import numpy as np
import pandas as pd

from tests.fakes.server import FakeService, Reply

RECENT = "MPS Borough Level Crime.csv"
HISTORICAL = "MPS Borough Level Crime (Historical).csv"
BOROUGHS = ["Barnet", "Brent", "Camden", "Ealing", "Hackney", "Lambeth"]


def borough_table(first_month, last_month, seed=0, header=("Group", "SubGroup", "BOCU")):
    """Invented counts in the real layout."""
    kinds = [
        ("VIOLENCE AGAINST THE PERSON", "VIOLENCE WITH INJURY"),
        ("VIOLENCE AGAINST THE PERSON", "VIOLENCE WITHOUT INJURY"),
        ("BURGLARY", "BURGLARY IN A DWELLING"),
    ]
    labels = pd.DataFrame(
        [(*kind, area) for area in [*BOROUGHS, "Unknown"] for kind in kinds], columns=header
    )
    months = pd.period_range(first_month, last_month, freq="M").strftime("%Y%m")
    counts = np.random.default_rng(seed).poisson(120, (len(labels), len(months)))
    return labels.join(pd.DataFrame(counts, columns=months))


class FakeDatastore(FakeService):
    def __init__(self):
        super().__init__()
        self.releases = {}
        self.publish("MPS Ward Level Crime.csv", b"WardName,WardCode\r\n", "2199-01-31")

    def publish(self, title, content, covers_to):
        """Each release has a new id, and earlier ones stay listed under the same title."""
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")
        self.releases[f"r{len(self.releases):02}"] = (title, content, str(covers_to))

    def respond(self, request):
        match request.path.strip("/").split("/"):
            case ["api", "dataset", "exy3m"]:
                return Reply(status=307, headers={"Location": "/api/v2/dataset/exy3m"})
            case ["api", "v2", "dataset", "exy3m"]:
                return {"resources": {id: self._resource(id) for id in reversed(self.releases)}}
            case ["download", "exy3m", id, _]:
                return Reply(self.releases[id][1])
        return super().respond(request)

    def _resource(self, id):
        title, content, covers_to = self.releases[id]
        return {
            "title": title,
            "format": "csv",
            "url": f"{self.url}/download/exy3m/{id}/{quote(title)}",
            "check_hash": hashlib.md5(content).hexdigest(),
            "check_size": len(content),
            "check_timestamp": f"2026-10-06T09:{id[1:]}:00Z",
            "temporal_coverage_to": covers_to,
        }
