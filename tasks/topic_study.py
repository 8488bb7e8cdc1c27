"""Write what the topic study found. The project's published topics stay as they are."""

from crimecast.evaluation.honesty import Honesty
from crimecast.evaluation.topic_trials import Comparison
from crimecast.models.topics import TopicFit
from crimecast.report.csv_files import write_csv
from crimecast.report.page.figures import write_figures
from crimecast.report.page.shell import Heading
from crimecast.report.topic_files import score_summary
from crimecast.report.topic_study.claims import claims
from crimecast.report.topic_study.page import figures
from crimecast.report.topic_study.tables import study_tables
from crimecast.tasks.step import step
from crimecast.tensors.topic_inputs import TopicInputs
from crimecast.warehouse.runs import Run


@step("write the topic study")
def write_study(
    run: Run, inputs: TopicInputs, comparison: Comparison, fit: TopicFit, honesty: Honesty | None
) -> None:
    tables = study_tables(inputs, comparison, fit, honesty, run.started_at)
    tables["claims"] = claims(tables)
    for name, table in tables.items():
        write_csv(table, run.folder / f"{name}.csv")
    heading = Heading(
        "The topic paper's experiments",
        stamp=f"As of {run.as_of}. Run {run.run_id}.",
        simulated=run.project.config.simulated,
    )
    page = figures(tables, fit.settings.model)
    write_figures(run.folder / "study.html", heading, page, run.notes)
    run.summary += [*score_summary(comparison.scores), "The paper's claims:"]
    run.summary += [f"  {row.claim}: {row.verdict}" for row in tables["claims"].itertuples()]
