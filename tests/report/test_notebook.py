from datetime import UTC, datetime

import duckdb
import pandas as pd
import pytest

import crimecast
from crimecast.errors import CrimecastError
from crimecast.flows.ingest import ingest
from tests.projects import incidents, make_project, read


def test_counts_tell_zero_from_missing(town):
    rows, finished = town
    counts = crimecast.open_project(finished.project.folder).counts("2024-03-01", "2024-03-17")
    by_day = counts.groupby("date")["count"].sum(min_count=1)
    assert by_day[:"2024-03-15"].tolist() == rows.groupby("date").size()["2024-03-01":].tolist()
    assert by_day["2024-03-16":].isna().tolist() == [True, True]
    assert counts["count"].eq(0).any()
    assert counts.loc[counts["provisional"], "date"].dt.day.unique().tolist() == [13, 14, 15]


def test_results_match_the_files_and_leave_the_snapshot_closed(town):
    finished = town[1]
    project = crimecast.open_project(finished.project.folder)
    assert project.runs()["run_id"].tolist() == [finished.run_id]
    for name, column in (("forecasts", "mean"), ("totals", "mean"), ("scores", "deviance")):
        ours, written = getattr(project, name)()[column], read(finished, name)[column]
        assert sorted(ours) == pytest.approx(sorted(written))
    assert project.alerts()["alert"].sum() == read(finished, "alerts")["alert"].sum() > 0
    assert project.scores(by="type")["crime_type"].nunique() == 3
    assert project.topics()["crime_share"].sum() == pytest.approx(1, abs=1e-3)
    assert set(project.topic_timelines()["topic_id"]) == set(project.topics()["topic_id"])
    duckdb.connect(str(finished.project.snapshot_path)).close()  # refused while a reader is open
    with pytest.raises(CrimecastError, match="no run 'x'"):
        project.scores("x")


@pytest.mark.usefixtures("prefect_server")
def test_counts_can_be_read_as_they_were_known(tmp_path):
    rows = incidents(days=40)
    early = rows[rows["date"] < "2024-02-01"].drop(index=5)
    ingest(make_project(tmp_path, early))
    project, between = crimecast.open_project(tmp_path), datetime.now(UTC)
    before = project.counts().drop(columns="provisional")
    later = ingest(make_project(tmp_path, rows))

    assert project.counts()["count"].sum() == len(rows)
    pd.testing.assert_frame_equal(project.counts(known_at=between), before)
    assert project.counts("2024-02-02", "2024-02-03", known_at=between)["count"].isna().all()
    assert project.revisions(later.run_id)["change"].tolist() == [1]
    with pytest.raises(CrimecastError, match="No crimes had been loaded"):
        project.counts(known_at="2020-01-01")


def test_a_folder_without_a_project_is_refused_and_left_alone(tmp_path):
    with pytest.raises(CrimecastError, match="no data yet"):
        crimecast.open_project(tmp_path)
    assert not list(tmp_path.iterdir())
