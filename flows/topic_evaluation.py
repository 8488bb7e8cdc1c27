"""Score topic models on counts that they did not see."""

from prefect import flow

from crimecast.evaluation.topic_trials import Comparison, Trial, compare, score_trial
from crimecast.project import Project
from crimecast.tasks.topic_chains import fit_trials
from crimecast.tensors.topic_counts import AreaCounts


@flow(name="evaluate-topics", flow_run_name="score topic models", validate_parameters=False)
def evaluate_topics(project: Project, trials: list[Trial], crimes: AreaCounts) -> Comparison:
    """Fit each masked trial, and score it beside the simple predictors."""
    return compare(trials, fit_trials(project, trials, score_trial), crimes)
