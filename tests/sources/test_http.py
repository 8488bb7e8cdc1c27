import gzip
import logging
import threading
import traceback
import tracemalloc
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from crimecast.errors import CrimecastError
from crimecast.sources import http
from crimecast.sources.http import HttpClient, ServiceError, TryAgain
from crimecast.sources.keys import Key
from tests.fakes.server import FakeService, Reply, cut_off, cut_off_silently

SECRET = "in/vented+k3y"
ROWS = [{"n": n} for n in range(50)]


class Rows(FakeService):
    def respond(self, request):
        return ROWS


@pytest.fixture
def service(serve):
    return serve(Rows())


@pytest.fixture
def keyed(monkeypatch):
    monkeypatch.setenv("TEST_KEY", f"{SECRET}\n")
    return HttpClient("Rows", Key("TEST_KEY", parameter="api-key"))


def test_passing_faults_are_retried_with_growing_waits(service, waits):
    service.faults += [Reply(status=202), Reply(status=503), cut_off, cut_off_silently]
    assert HttpClient("Rows").json(service.url) == ROWS
    assert waits == [2, 4, 8, 16]
    assert service.requests[0].headers["user-agent"].startswith("crimecast/")


@pytest.mark.parametrize(("status", "calls"), [(500, http.ATTEMPTS), (400, 1), (404, 1), (204, 1)])
def test_retries_are_bounded_and_refusals_are_final(service, status, calls):
    service.intercept = lambda request: Reply(status=status)
    with pytest.raises(ServiceError, match=f"HTTP {status}") as caught:
        HttpClient("Rows").json(service.url)
    assert (caught.value.status, len(service.requests)) == (status, calls)


def test_retry_after_is_honoured_in_both_forms_and_bounded(service, waits):
    moment = format_datetime(datetime.now(UTC) + timedelta(seconds=200), usegmt=True)
    service.faults += [Reply(status=429, headers={"Retry-After": x}) for x in (40, moment, "soon")]
    HttpClient("Rows").json(service.url)
    assert waits == [40, pytest.approx(150, abs=50), 8]
    service.faults.append(Reply(status=429, headers={"Retry-After": 7200}))
    with pytest.raises(ServiceError, match="wait of 7,200 s"):
        HttpClient("Rows").json(service.url)
    assert len(waits) == 3


def test_calls_are_spaced(service, waits):
    client = HttpClient("Rows", calls_per_second=4)
    for _ in range(3):
        client.json(service.url)
    assert waits == [0.25, 0.25]


def test_a_silent_server_times_out(service):
    released = threading.Event()
    service.intercept = lambda request: released.wait(30) and None
    with pytest.raises(ServiceError, match="Timeout"):
        HttpClient("Rows", timeout_seconds=0.02).json(service.url)
    released.set()


def test_a_check_can_retry_an_error_inside_a_200(service):
    def check(reply):
        if "remark" in reply:
            raise TryAgain(reply["remark"])

    service.faults.append(Reply({"remark": "timed out"}))
    assert HttpClient("Rows").json(service.url, form={"q": "x"}, check=check) == ROWS
    assert [request.method for request in service.requests] == ["POST", "POST"]


def test_a_compressed_reply_is_refused_before_it_fills_memory(service, monkeypatch):
    monkeypatch.setattr(http, "MAX_REPLY_BYTES", 2**20)
    service.faults.append(Reply(gzip.compress(b" " * 2**25), headers={"Content-Encoding": "gzip"}))
    tracemalloc.start()
    with pytest.raises(ServiceError, match="limit of 1 MiB"):
        HttpClient("Rows").json(service.url)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**23


@pytest.mark.parametrize("fault", [cut_off, cut_off_silently])
def test_a_download_appears_only_when_whole(service, tmp_path, fault):
    whole = Reply(ROWS).content()
    service.intercept = lambda request: fault
    with pytest.raises(ServiceError):
        HttpClient("Rows").download(service.url, tmp_path / "rows", size=len(whole))
    assert not list(tmp_path.iterdir())
    service.faults += [fault, None]
    path = HttpClient("Rows").download(service.url, tmp_path / "rows", size=len(whole))
    assert path.read_bytes() == whole


@pytest.mark.parametrize(
    "fault",
    [
        lambda request: Reply(f"bad request {request.target} with {SECRET}", 401),
        lambda request: Reply(f"{'x' * 292}{SECRET}", 500),
        lambda request: Reply(status=302, headers={"Location": request.target}),
        lambda request: Reply(status=500, headers={"broken header": request.target}),
        lambda request: cut_off,
    ],
)
def test_a_key_reaches_no_error_or_log(service, keyed, caplog, fault):
    caplog.set_level(logging.DEBUG)
    service.intercept = fault
    with pytest.raises(ServiceError) as caught:
        keyed.json(service.url)
    assert service.requests[0].params["api-key"] == SECRET
    assert "api-key=***" in caplog.text
    assert caught.value.__context__ is None
    assert "vented" not in caplog.text + "".join(traceback.format_exception(caught.value))


def test_a_key_is_hidden_when_the_server_hangs_up(service, keyed):
    service.intercept = lambda request: Reply(status=99, headers={"Echo": request.target})
    with pytest.raises(ServiceError) as caught:
        keyed.json(service.url)
    assert caught.value.__context__ is None
    assert "vented" not in str(caught.value)


def test_a_key_does_not_follow_a_redirect_to_another_host(serve, service, keyed):
    other = serve(Rows())
    service.intercept = lambda request: Reply(
        status=307, headers={"Location": other.url + request.target}
    )
    with pytest.raises(ServiceError, match="has moved"):
        keyed.json(service.url)
    assert not other.requests
    assert HttpClient("Rows").json(service.url, {"page": 2}) == ROWS
    assert other.requests[0].target == "/?page=2"


def test_a_missing_key_names_its_variable(service, keyed, monkeypatch):
    monkeypatch.delenv("TEST_KEY")
    with pytest.raises(CrimecastError, match="TEST_KEY"):
        keyed.json(service.url)
    assert not service.requests
