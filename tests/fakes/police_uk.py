"""data.police.uk: no paging, and a 503 for an area with too many crimes."""

import shapely

from tests.fakes.server import FakeService, Reply

NAMES = {
    "anti-social-behaviour": "Anti-social behaviour",
    "burglary": "Burglary",
    "violent-crime": "Violence and sexual offences",
}


class FakePoliceUk(FakeService):
    """`crimes` is a list of (month, category, lat, lon, persistent id). A place may be None."""

    def __init__(self, crimes, limit=10_000):
        super().__init__()
        self.crimes, self.limit = crimes, limit
        self.faults.append(Reply(status=429))

    def respond(self, request):
        months = sorted({crime[0] for crime in self.crimes}, reverse=True)
        month = request.params.get("date", months[0])
        crimes = [crime for crime in self.crimes if crime[0] == month]
        match request.path.removeprefix("/api/"):
            case "crimes-street-dates":
                return [{"date": each, "stop-and-search": []} for each in months]
            case "crime-categories":
                return [{"url": slug, "name": name} for slug, name in NAMES.items()]
            case "crimes-no-location":
                return [self._record(*crime) for crime in crimes if crime[2] is None]
            case "crimes-street/all-crime":
                corners = [corner.split(",") for corner in request.params["poly"].split(":")]
                area = shapely.Polygon([(float(lat), float(lon)) for lat, lon in corners])
                found = [c for c in crimes if c[2] and shapely.intersects_xy(area, c[2], c[3])]
                if len(found) > self.limit:
                    return Reply(status=503)
                return [self._record(*crime) for crime in found]
        return super().respond(request)

    def _record(self, month, category, lat, lon, persistent_id):
        return {
            "category": category,
            "location": lat and {"latitude": f"{lat:.6f}", "longitude": f"{lon:.6f}"},
            "persistent_id": persistent_id,
            "id": len(self.requests),  # not stable
            "month": month,
        }
