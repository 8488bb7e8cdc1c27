import numpy as np
import pytest

from crimecast.evaluation.topic_trials import Trial, score_trial
from crimecast.models import topics
from crimecast.tasks import topic_chains
from crimecast.tasks.topic_chains import fit_trials, whole_fit
from tests.news import text_project

COUNTS = np.random.default_rng(0).poisson(20, (12, 4)).astype(float)
SETTINGS = topics.Settings(topics=2, model="counts-only", iterations=260, chains=2)


class Killed(Exception):
    pass


@pytest.fixture
def rounds(monkeypatch):
    """The names of each round's jobs. A None put in beforehand kills the second round."""
    names = []

    def serially(project, title, jobs):
        if len(names) == 2 and names[0] is None:
            names.clear()
            raise Killed
        names.append([job.name for job in jobs])
        return [job.work() for job in jobs]

    monkeypatch.setattr(topic_chains, "fan_out", serially)
    return names


def test_a_killed_fit_resumes_and_ends_as_an_unbroken_one_does(tmp_path, rounds):
    project, trial = text_project(tmp_path), Trial(SETTINGS, None, None, COUNTS)
    rounds.append(None)
    with pytest.raises(Killed):
        fit_trials(project, [trial], whole_fit)
    [resumed] = fit_trials(project, [trial], whole_fit)
    assert int(rounds[0][0].split()[-1]) > 250
    unbroken = topics.fit(None, None, COUNTS, SETTINGS)
    np.testing.assert_array_equal(resumed.expected_counts, unbroken.expected_counts)

    rounds.clear()
    fit_trials(project, [trial], whole_fit)
    assert rounds == []


def test_hidden_counts_do_not_reach_the_fit(tmp_path, rounds):
    settings = topics.Settings(topics=2, model="counts-only", iterations=40, chains=1)
    trial = Trial(settings, None, None, COUNTS, mask=1)
    changed = Trial(settings, None, None, COUNTS + 500 * trial.hidden, mask=1)
    first, second = fit_trials(text_project(tmp_path), [trial, changed], score_trial)
    np.testing.assert_array_equal(first.expected_counts, second.expected_counts)
    assert second.score.mae > first.score.mae + 400
