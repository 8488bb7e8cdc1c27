"""A real HTTP server on loopback, and the faults that any service can have."""

import json
import threading
from collections import deque
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from requests.adapters import HTTPAdapter

from crimecast.sources import http


@dataclass
class Request:
    method: str
    target: str  # as sent, with its query
    path: str
    params: dict  # from the query and from a form
    headers: dict  # names in lower case
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    body: object = b""  # bytes and text go as they are, anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: bool = False  # hang up half way
    framed: bool = True  # send Content-Length

    def content(self):
        if isinstance(self.body, bytes):
            return self.body
        return (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode()


def cut_off(reply):
    return replace(reply, cut=True)


def cut_off_silently(reply):
    """With no Content-Length, only the content shows the cut."""
    return replace(reply, cut=True, framed=False)


class FakeService:
    """Subclass it and write `respond`. Use it as a context manager, or through `serve`.

    Each entry of `faults` spoils one request, in order: a Reply replaces the answer, a function
    changes it, None leaves it. `intercept` may return a Reply for any request, or None.
    """

    def __init__(self):
        self.requests = []
        self.faults = deque()
        self.intercept = lambda request: None

    def respond(self, request):
        return Reply({"message": "Not found"}, 404)

    def answer(self, request):
        self.requests.append(request)
        fault = self.faults.popleft() if self.faults else self.intercept(request)
        if isinstance(fault, Reply):
            return fault
        reply = self.respond(request)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        return fault(reply) if fault else reply

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        params = dict(parse_qsl(address.query))
        if "urlencoded" in self.headers.get("Content-Type", ""):
            params |= dict(parse_qsl(body.decode()))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, unquote(address.path), params, headers, body)
        reply = self.server.service.answer(request)
        content = reply.content()
        length = {"Content-Length": len(content)} if reply.framed else {}
        try:
            self.send_response(reply.status)
            for name, value in (length | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if reply.cut else content)
        except ConnectionError:
            pass  # the client has had enough

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the HTTP layer has waited, on a clock that only waiting moves."""
    waited = []
    monkeypatch.setattr(http, "sleep", lambda seconds: seconds and waited.append(seconds))
    monkeypatch.setattr(http, "monotonic", lambda: sum(waited))
    return waited


@pytest.fixture
def serve(monkeypatch, waits):
    """Starts a fake for this test: `portal = serve(FakeSocrata())`. Only fakes can be reached."""
    started = []
    send = HTTPAdapter.send

    def send_to_a_fake(adapter, request, **options):
        if not any(request.url.startswith(f"{service.url}/") for service in started):
            pytest.fail(f"{request.url} is not one of this test's fakes")
        return send(adapter, request, **options)

    def start(service):
        started.append(service.__enter__())
        return service

    monkeypatch.setattr(HTTPAdapter, "send", send_to_a_fake)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield start
    for service in started:
        service.__exit__()
