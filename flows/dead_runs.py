"""Mark runs that were killed as Crashed. Prefect alone would show them Running for ever."""

import time

from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.states import Crashed

from crimecast.project import Project
from crimecast.report.folders import discard_abandoned_drafts, is_drafting
from crimecast.report.notify import notify

# A living run holds its lock for all but its first and last moments.
_GRACE_SECONDS = 3
_RUNNING = {"type": {"any_": ["RUNNING"]}}
_MESSAGE = "Its process was killed. Nothing is lost: the next run finishes the job."


def bury_dead_runs(project: Project) -> None:
    discard_abandoned_drafts(project)
    with get_client(sync_client=True) as client:
        suspects = {run.id for run in _unlocked(client, project)}
        if not suspects:
            return
        time.sleep(_GRACE_SECONDS)
        for run in _unlocked(client, project):
            if run.id in suspects:
                _crash(client, run)
                notify(project, "failure", f"'{run.name}' crashed. {_MESSAGE}")


def _unlocked(client: SyncPrefectClient, project: Project) -> list[FlowRun]:
    return [
        run
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter(state=_RUNNING))
        if run.parameters.get("project") == str(project.folder)
        and run.parent_task_run_id is None
        and not is_drafting(project, owner=str(run.id))
    ]


def _crash(client: SyncPrefectClient, run: FlowRun) -> None:
    only_this = {"any_": [run.id]}
    children = FlowRunFilter(state=_RUNNING, parent_flow_run_id=only_this)
    for child in client.read_flow_runs(flow_run_filter=children):
        _crash(client, child)
    tasks = TaskRunFilter(state=_RUNNING, flow_run_id=only_this)
    for task in client.read_task_runs(task_run_filter=tasks):
        client.set_task_run_state(task.id, Crashed(message=_MESSAGE), force=True)
    client.set_flow_run_state(run.id, Crashed(message=_MESSAGE), force=True)
