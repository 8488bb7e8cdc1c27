from datetime import date, timedelta

import pytest

from crimecast.config.connectors import Guardian
from crimecast.errors import CrimecastError
from crimecast.sources.connectors.guardian import QuotaSpent
from crimecast.warehouse import article_fetching
from crimecast.warehouse.article_fetching import guardian_windows
from tests.fakes.cities import write_project
from tests.fakes.guardian import CRIME_TAGS, KEY, FakeGuardian, article
from tests.fakes.server import Reply, cut_off

START, UNTIL = date(2024, 1, 1), date(2024, 3, 31)
WANTED = [article(n, START + timedelta(days=n // 4)) for n in range(240)]  # March has none
IDS = {each["id"] for each in WANTED}


@pytest.fixture
def paper(serve, monkeypatch):
    monkeypatch.setenv("GUARDIAN_API_KEY", KEY)
    others = [
        article("opinion", START, tags=(*CRIME_TAGS, "tone/comment")),
        article("elsewhere", START, tags=("uk/ukcrime",)),
        article("sport", START, section="football"),
    ]
    return serve(FakeGuardian(WANTED + others))


@pytest.fixture
def fetch(tmp_path, paper):
    def fetch(stored, refetch=None, **changes):
        settings = Guardian(kind="guardian", url=paper.url, start=START, **changes)
        for window in guardian_windows(write_project(tmp_path), settings, UNTIL, refetch):
            stored.update(window.articles["id"])
        return stored

    return fetch


def test_the_paper_s_query_is_paged_at_one_call_a_second_and_only_once(
    fetch, paper, waits, tmp_path
):
    assert fetch(set()) == IDS
    assert (len(paper.requests), waits) == (7, [1] * 6)
    assert fetch(set()) == set()
    assert len(paper.requests) == 7
    assert KEY.encode() not in (tmp_path / "warehouse.duckdb").read_bytes()
    assert len(fetch(set(), refetch=(date(2024, 2, 1), date(2024, 2, 3)))) == 8


def test_it_stops_at_the_quota_and_goes_on_the_next_day(fetch, paper, monkeypatch):
    stored = set()
    paper.faults.append(cut_off)  # retries count too
    for _ in range(2):
        with pytest.raises(QuotaSpent):
            fetch(stored, calls_per_day=3)
        assert (len(paper.requests), len(stored)) == (3, 100)
    monkeypatch.setattr(article_fetching, "_today", lambda: date.today() + timedelta(days=2))
    assert fetch(stored, calls_per_day=5) == IDS


def test_the_server_s_own_quota_is_a_pause_too(fetch, paper):
    paper.quota = 1
    with pytest.raises(QuotaSpent):
        fetch(set())
    assert len(paper.requests) == 2


def test_a_window_that_was_not_stored_is_fetched_again(fetch):
    class FullDisk(set):
        def update(self, ids):
            raise OSError("no space left")

    with pytest.raises(OSError, match="no space"):
        fetch(FullDisk())
    assert fetch(set()) == IDS


def test_shifted_and_short_pages_lose_nothing(fetch, paper):
    def withdraw_an_article(reply):
        paper.articles = paper.articles[1:]
        return reply

    def shorten(reply):
        return Reply({"response": reply.body["response"] | {"results": []}})

    paper.faults += [shorten, Reply({"response": {"status": "error"}}), withdraw_an_article]
    assert fetch(set()) == IDS


@pytest.mark.parametrize(("key", "calls"), [("", 0), ("somebody-else-s", 1)])
def test_it_needs_the_user_s_own_key(fetch, paper, monkeypatch, key, calls):
    monkeypatch.setenv("GUARDIAN_API_KEY", key)
    with pytest.raises(CrimecastError, match="GUARDIAN_API_KEY") as caught:
        fetch(set())
    assert "somebody" not in str(caught.value)
    assert len(paper.requests) == calls
