"""The one way out to a web service: patient, bounded, and silent about keys."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from time import monotonic, sleep
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

import requests
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Retry

from crimecast.errors import CrimecastError
from crimecast.sources.keys import Key, scrub

USER_AGENT = f"crimecast/{version('crimecast')} (crime forecasting software)"
MAX_REPLY_BYTES = 256 * 2**20  # held in memory; both limits count bytes after decompression
MAX_DOWNLOAD_BYTES = 4 * 2**30
MAX_WAIT_SECONDS = 300
ATTEMPTS = 6
# 202 is Socrata's "still computing: ask again".
RETRY_STATUSES = frozenset({202, 408, 429, 500, 502, 503, 504, 509})

_CONNECT_SECONDS = 15
_MAX_REDIRECTS = 5
_CHUNK_BYTES = 2**16

Fields = Mapping[str, str | int | float]
Result = TypeVar("Result")


class ServiceError(CrimecastError):
    """A service failed, refused, or sent something that cannot be trusted."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(scrub(message))
        self.status = status


class TryAgain(ServiceError):
    """A failure that may pass. A `check` raises it for an error inside a 200."""

    wait_seconds = 0.0


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Leave redirects to HttpClient: requests would pass a key on, and read without limit."""


@dataclass
class HttpClient:
    """One service's connection. Use it as a context manager, from one thread."""

    service: str  # its name in messages
    key: Key | None = None
    calls_per_second: float | None = None
    timeout_seconds: float = 120  # of silence
    retry_statuses: Collection[int] = RETRY_STATUSES
    success_statuses: Collection[int] = (200,)
    attempts: int = ATTEMPTS
    throttled_wait_seconds: float = 0  # the least wait after a 429
    before_call: Callable[[], None] = lambda: None  # runs for retries too, so it can keep a quota
    _session: requests.Session = field(default_factory=_Session, init=False, repr=False)
    _next_call_at: float = field(default=0, init=False, repr=False)

    def __enter__(self) -> "HttpClient":
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def json(
        self,
        url: str,
        params: Fields | None = None,
        *,
        form: Fields | None = None,
        body: Mapping[str, Any] | None = None,
        check: Callable[[Any], None] = lambda reply: None,
    ) -> Any:
        """GET, or POST when given a form or a JSON body. `check` sees each whole reply."""

        def read(response: requests.Response) -> Any:
            content = b"".join(self._chunks(response, MAX_REPLY_BYTES))
            try:
                reply = json.loads(content)
            except (ValueError, RecursionError):
                raise TryAgain("its reply was cut off, or is not JSON") from None
            check(reply)
            return reply

        method = "GET" if form is None and body is None else "POST"
        return self._persist(
            requests.Request(method, url, params=params, data=form, json=body), read
        )

    def post(self, url: str, body: Mapping[str, Any]) -> None:
        """Send JSON where no answer is needed."""
        self._persist(requests.Request("POST", url, json=body), lambda response: None)

    def download(self, url: str, path: Path, *, size: int | None = None) -> Path:
        """Stream a file to `path`, which appears only when whole. `size` is its listed length."""
        partial = path.with_name(f"{path.name}.partial")

        def save(response: requests.Response) -> Path:
            with partial.open("wb") as file:
                received = sum(map(file.write, self._chunks(response, MAX_DOWNLOAD_BYTES)))
            if size is not None and received < size:
                raise TryAgain(f"it sent {received:,} of the file's {size:,} bytes")
            return partial.replace(path)

        try:
            return self._persist(requests.Request("GET", url), save)
        finally:
            partial.unlink(missing_ok=True)

    def _persist(
        self, request: requests.Request, read: Callable[[requests.Response], Result]
    ) -> Result:
        # Not urllib3's Retry: that stops watching at the headers, and bodies get cut off too.
        for attempt in range(1, self.attempts + 1):
            try:
                with self._open(request) as response:
                    self._check_status(response)
                    return read(response)
            except TryAgain as error:
                problem, status, wait = str(error), error.status, error.wait_seconds
            except (requests.RequestException, HTTPError) as error:
                problem, status, wait = f"{type(error).__name__}: {error}", None, 0
                if isinstance(error, ValueError | requests.exceptions.SSLError):
                    break  # a malformed address or a bad certificate will not mend itself
            if wait > MAX_WAIT_SECONDS:
                problem += f", and it asks for a wait of {wait:,.0f} s"
                break
            if attempt < self.attempts:
                sleep(max(wait, 2**attempt))
        # Raised out here so that nothing is chained to it: requests' errors quote the key.
        raise ServiceError(
            f"{self.service} gave no usable answer at {request.url} (tries: {attempt}): "
            f"{scrub(problem)[:500]}. "
            "Check the address and the network, or try again later.",
            status,
        )

    def _open(self, request: requests.Request) -> requests.Response:
        secret = self.key.read(self.service) if self.key else ""
        method, url, params = request.method, request.url, dict(request.params)
        payload = {"data": request.data, "json": request.json}
        headers = {"User-Agent": USER_AGENT}
        if self.key and secret and self.key.header:
            headers[self.key.header] = secret
        if self.key and secret and self.key.parameter:
            params[self.key.parameter] = secret
        timeout = (_CONNECT_SECONDS, self.timeout_seconds)
        for _ in range(_MAX_REDIRECTS + 1):
            self._wait_for_turn()
            response = self._session.request(
                method, url, params, headers=headers, timeout=timeout, stream=True, **payload
            )
            if not response.is_redirect:
                return response
            response.close()
            target = urljoin(url, response.headers["Location"])
            if secret and urlsplit(target)[:2] != urlsplit(url)[:2]:
                raise ServiceError(
                    f"{self.service} has moved to {target.partition('?')[0]}. Your key was not "
                    "sent there. If you trust that address, put it in crimecast.toml."
                )
            url = target
            if urlsplit(target).query:
                params = {}  # the redirect has repeated them
            if response.status_code == 303:
                method, payload = "GET", {}
        raise ServiceError(f"{self.service} redirects {request.url} in circles. Check the address.")

    def _wait_for_turn(self) -> None:
        self.before_call()
        if self.calls_per_second:
            sleep(max(0.0, self._next_call_at - monotonic()))
            self._next_call_at = monotonic() + 1 / self.calls_per_second

    def _check_status(self, response: requests.Response) -> None:
        status = response.status_code
        if status in self.success_statuses:
            return
        opening = next(response.iter_content(_CHUNK_BYTES), b"").decode(errors="replace")
        answer = f"HTTP {status} {' '.join(scrub(opening).split())[:300]}".strip()
        if status in self.retry_statuses:
            error = TryAgain(answer, status)
            error.wait_seconds = self.throttled_wait_seconds if status == 429 else 0
            asked = response.headers.get("Retry-After") or response.headers.get("RateLimit-Reset")
            if asked and (status == 429 or "Retry-After" in response.headers):
                with suppress(InvalidHeader):
                    error.wait_seconds = max(error.wait_seconds, Retry().parse_retry_after(asked))
            raise error
        fix = "Check this source's settings in crimecast.toml."
        if status in (401, 403, 404, 410):
            fix = "The data may have moved or been withdrawn: check its address in crimecast.toml."
        if self.key and status in (401, 403):
            fix += f" Check the key in {self.key.variable} too."
        address = response.url.partition("?")[0]
        raise ServiceError(f"{self.service} refused {address}: {answer}. {fix}", status)

    def _chunks(self, response: requests.Response, limit: int) -> Iterator[bytes]:
        refusal = ServiceError(
            f"{self.service} sent more than the limit of {limit / 2**20:,.0f} MiB in one reply. "
            "Check this source's address, or ask for less at a time."
        )
        declared = response.headers.get("Content-Length", "")
        if declared.isdecimal() and int(declared) > limit:
            raise refusal
        received = 0
        for chunk in response.iter_content(_CHUNK_BYTES):
            received += len(chunk)
            if received > limit:
                raise refusal
            yield chunk
