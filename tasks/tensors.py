"""Read the warehouse into arrays."""

from datetime import date

from crimecast.tasks.step import step
from crimecast.tasks.topic_features import with_topic_features
from crimecast.tensors.build import read_panel
from crimecast.tensors.panel import Panel
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.runs import Run
from crimecast.warehouse.span import Span, read_span


@step("build tensors as of {chosen_until}")
def build_panel(run: Run, chosen_until: date) -> Panel:
    with open_warehouse(run.project) as connection:
        panel = read_panel(connection, run.project.config, chosen_until)
    return with_topic_features(run, panel)


def current_span(run: Run) -> Span:
    with open_warehouse(run.project) as connection:
        return read_span(connection)
