"""Find or start the Prefect server for a project, without importing Prefect.

Left to itself, Prefect imports its client, then its server's code, then starts a process that
imports both again. Starting that process first lets the two imports run side by side.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import requests
from filelock import FileLock, Timeout

from crimecast.errors import CrimecastError
from crimecast.project import Project

_START_SECONDS = 300
_STOP_SECONDS = 15
_ANSWER_SECONDS = 10

WaitUntilReady = Callable[[], None]


@contextmanager
def any_server(project: Project) -> Iterator[WaitUntilReady]:
    """Use the server in PREFECT_API_URL, else that of `serve`, else a temporary one."""
    os.environ.setdefault("PREFECT_HOME", str(project.internal("prefect")))
    if url := os.environ.get("PREFECT_API_URL"):
        _require_answer(url)
        yield lambda: None
    elif url := _served_url(project):
        _use_local(url)
        yield lambda: None
    else:
        with _own_server(project, port=0, with_ui=False) as wait:
            yield wait


@contextmanager
def ui_server(project: Project, port: int) -> Iterator[str]:
    """The lasting server, which other commands on this project then use. Yields its address."""
    os.environ.setdefault("PREFECT_HOME", str(project.internal("prefect")))
    with ExitStack() as stack:
        try:
            stack.enter_context(_serve_lock(project).acquire(timeout=2))
        except Timeout:
            raise CrimecastError(
                f"`crimecast serve` is already running for {project.folder}."
            ) from None
        address = _address_file(project)
        address.unlink(missing_ok=True)
        stack.enter_context(_own_server(project, port, with_ui=True))()
        address.write_text(os.environ["PREFECT_API_URL"], encoding="utf-8")
        stack.callback(address.unlink)
        yield os.environ["PREFECT_API_URL"].removesuffix("/api")


def _served_url(project: Project) -> str | None:
    try:
        with _serve_lock(project).acquire(blocking=False):
            return None  # the address, if there is one, was left by a server that was killed
    except Timeout:
        address = _address_file(project)
        return address.read_text(encoding="utf-8") if address.exists() else None


@contextmanager
def _own_server(project: Project, port: int, with_ui: bool) -> Iterator[WaitUntilReady]:
    home = Path(os.environ["PREFECT_HOME"])
    home.mkdir(parents=True, exist_ok=True)
    migrated = home / f"migrated-for-{version('prefect')}"
    migration = FileLock(home / "migration.lock")
    migration.acquire()  # two servers must not make the same tables at once
    settings = {
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": str(
            not (migrated.exists() and (home / "prefect.db").exists())
        ),
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": str(with_ui),
        # Automations are for a server that stays up, and matching each task's events is costly.
        "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": str(with_ui),
        # By default each change of a task's state is a transaction of its own.
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "200",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "3",
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "200",
        "PREFECT_SERVER_UI_API_URL": "/api",  # otherwise the UI calls port 4200 whatever it is on
        "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
    }
    log_path = project.internal("logs") / "server.log"
    module = "crimecast.deployments.server_process"
    with log_path.open("w" if with_ui else "a", encoding="utf-8") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(port), "ui" if with_ui else "api"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=settings | dict(os.environ),
            start_new_session=True,  # on Ctrl-C it must stay up to record that the run ended
        )
    assert process.stdin and process.stdout

    def wait() -> None:
        try:
            with requests.Session() as session:
                session.trust_env = False
                session.get(f"{url}/health", timeout=_START_SECONDS).raise_for_status()
        except requests.RequestException:
            raise CrimecastError(f"Prefect's server did not start. See {log_path}.") from None
        migrated.touch()
        migration.release()

    try:
        if not (chosen_port := process.stdout.readline().strip()):
            raise CrimecastError(
                f"Port {port} is taken or not allowed. Choose another with --port."
            )
        url = f"http://127.0.0.1:{int(chosen_port)}/api"
        _use_local(url)
        yield wait
    finally:
        migration.release()
        os.environ.pop("PREFECT_API_URL", None)
        process.stdin.close()
        process.stdout.close()
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()


def _use_local(url: str) -> None:
    os.environ["PREFECT_API_URL"] = url
    # An office's proxy cannot reach a server on this machine's loopback.
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["no_proxy"] = f"{direct},127.0.0.1" if direct else "127.0.0.1"


def _require_answer(url: str) -> None:
    """Any reply will do: logins and certificates are for Prefect's own settings to handle."""
    try:
        with suppress(requests.exceptions.SSLError, requests.ReadTimeout):
            requests.get(f"{url.rstrip('/')}/health", timeout=_ANSWER_SECONDS)
    except requests.RequestException:
        raise CrimecastError(
            "No Prefect server answers at the address in PREFECT_API_URL. Start that server, or "
            "unset the variable and crimecast will start its own."
        ) from None


def _serve_lock(project: Project) -> FileLock:
    return FileLock(project.internal("locks") / "serve.lock")


def _address_file(project: Project) -> Path:
    return project.internal("locks") / "serve.url"
