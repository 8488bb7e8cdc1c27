"""Overpass, for unions of `nwr` statements with one tag and a box."""

import re

from tests.fakes.server import FakeService, Reply

_STATEMENT = re.compile(r'nwr\["(\w+)"(?:~"([^"]*)")?\]\(([^)]*)\);')


class FakeOverpass(FakeService):
    """A query that finds more than `capacity` elements times out, inside a 200."""

    def __init__(self, elements=(), capacity=1_000_000):
        super().__init__()
        self.elements, self.capacity = list(elements), capacity

    def respond(self, request):
        if request.headers["user-agent"].startswith("python-requests"):
            return Reply("<html>Not Acceptable</html>", 406)
        query = request.params.get("data", "")
        statements = _STATEMENT.findall(query)
        if not statements or not query.startswith("[out:json]"):
            return Reply("<html>parse error</html>", 400)
        found = [each for each in self.elements if any(_matches(each, *s) for s in statements)]
        reply = {"version": 0.6, "elements": found[: self.capacity]}
        if len(found) > self.capacity:
            reply["remark"] = (
                'runtime error: Query timed out in "query" at line 1 after 181 seconds.'
            )
        return reply


def _matches(element, key, pattern, box):
    south, west, north, east = map(float, box.split(","))
    point = element.get("center", element)
    inside = south <= point["lat"] <= north and west <= point["lon"] <= east
    return inside and key in element["tags"] and re.search(pattern, element["tags"][key])
