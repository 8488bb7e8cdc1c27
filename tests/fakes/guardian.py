"""The Guardian's search endpoint. Every article is invented."""

import math

from tests.fakes.server import FakeService, Reply

KEY = "invented-guardian-key"
CRIME_TAGS = ("uk/ukcrime", "uk/london")


def article(number, published, body="Invented text.", tags=CRIME_TAGS, section="uk-news"):
    id = f"{section}/2020/jan/01/made-up-{number}"  # the date in an id need not be the article's
    return {
        "id": id,
        "type": "article",
        "sectionId": section,
        "webPublicationDate": f"{published}T18:20:11Z",
        "webTitle": f"Made up {number}",
        "webUrl": f"https://news.example/{id}",
        "fields": {"headline": f"Made up {number}", "bodyText": body, "byline": "Invented"},
        "tags": list(tags),
    }


class FakeGuardian(FakeService):
    def __init__(self, articles, quota=500):
        super().__init__()
        self.articles, self.quota = articles, quota

    def respond(self, request):
        params = request.params
        if params.get("api-key") != KEY:
            return Reply({"message": "Unauthorized"}, 401)
        if len(self.requests) > self.quota:
            return Reply({"message": "API rate limit exceeded"}, 429, {"ratelimit-reset": 40_000})
        found = [each for each in self.articles if _matches(each, params)]
        found.sort(key=lambda each: each["webPublicationDate"])
        if params.get("order-by") != "oldest":
            found.reverse()
        page, size = int(params.get("page", 1)), int(params.get("page-size", 10))
        pages = math.ceil(len(found) / size)
        if page > max(pages, 1):
            message = "requested page is beyond the number of available pages"
            return Reply({"response": {"status": "error", "message": message}}, 400)
        shown = params.get("show-fields", "").split(",")
        results = [
            each | {"fields": {name: each["fields"][name] for name in shown if name}}
            for each in found[(page - 1) * size : page * size]
        ]
        paging = {"total": len(found), "pageSize": size, "currentPage": page, "pages": pages}
        return {"response": {"status": "ok", "results": results, **paging}}


def _matches(article, params):
    return (
        params["from-date"] <= article["webPublicationDate"][:10] <= params["to-date"]
        and params.get("q", "").lower() in str(article).lower()
        and _satisfies(article["tags"], params.get("tag"))
        and _satisfies([article["sectionId"]], params.get("section"))
    )


def _satisfies(labels, expression):
    return not expression or all(
        term.startswith("-") != any(each in labels for each in term.strip("-()").split("|"))
        for term in expression.split(",")
    )
