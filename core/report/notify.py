"""Tell a webhook about a failed run, a stale feed or an alert."""

from html import escape

from crimecast.config.operations import Event
from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.sources.http import HttpClient, ServiceError
from crimecast.sources.keys import Key, scrub


def notify(project: Project, event: Event, message: str) -> list[str]:
    """Returns what went wrong, if anything: a webhook that is down must not fail a run."""
    config = project.config
    name = config.name or project.folder.name
    # Chat services read <...> in `text` as a link or a mention.
    text = escape(scrub(f"crimecast, {name}: {message}"), quote=False)
    body = {"text": text, "event": event, "project": name, "simulated": config.simulated}
    try:
        address = Key(config.notify.webhook_env, required=False).read("The webhook")
        if address and event in config.notify.on:
            with HttpClient(
                "The webhook", timeout_seconds=10, success_statuses=range(200, 300), attempts=2
            ) as http:
                http.post(address, body)
    except CrimecastError as error:
        # The address is itself the secret, and the error may quote a part of it.
        status = error.status if isinstance(error, ServiceError) else None
        answer = f"answered HTTP {status}" if status else "could not be reached"
        return [f"The webhook in {config.notify.webhook_env} {answer}, so nobody was notified."]
    return []
