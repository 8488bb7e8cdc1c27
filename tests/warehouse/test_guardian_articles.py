from datetime import date

import pytest

from crimecast.project import Project
from crimecast.warehouse.connection import open_snapshot, refresh_snapshot
from crimecast.warehouse.text_ingest import ingest_texts
from tests.fakes.guardian import KEY, FakeGuardian, article

BODY = "Invented: the lamp post was stolen from a very quiet lane."
UNTIL = date(2020, 2, 29)


@pytest.fixture
def guardian(serve, monkeypatch):
    monkeypatch.setenv("GUARDIAN_API_KEY", KEY)
    return serve(FakeGuardian([article(1, "2020-01-05", BODY), article(2, "2020-02-07", "Fog")]))


def project_for(folder, guardian, settings=""):
    (folder / "crimecast.toml").write_text(
        f'timezone = "Asia/Tokyo"\n[[texts]]\nkind = "guardian"\nstart = 2020-01-01\n'
        f'url = "{guardian.url}"\n{settings}'
    )
    return Project.at(folder)


def stored(project, sql):
    refresh_snapshot(project)
    with open_snapshot(project) as connection:
        return connection.execute(sql).fetchall()


@pytest.mark.parametrize("keep", [False, True])
def test_a_body_reaches_the_disk_only_when_asked(tmp_path, guardian, keep):
    project = project_for(tmp_path, guardian, "keep_bodies = true" if keep else "")
    load = ingest_texts(project, UNTIL)
    assert (load.failures, load.has_uncounted) == ([], False)
    assert stored(project, "select count from word_counts where word = 'lamp'") == [(1,)]
    assert stored(project, "select count(body) from texts") == [(2 * keep,)]
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert any(BODY.encode() in content for content in files) == keep


def test_a_spent_quota_is_reported_and_what_came_is_kept(tmp_path, guardian):
    project = project_for(tmp_path, guardian)
    guardian.quota = 1
    load = ingest_texts(project, UNTIL)
    assert "used up" in load.failures[0]
    assert stored(project, "select published_on from articles") == [(date(2020, 1, 6),)]
    guardian.quota = 500
    assert ingest_texts(project, UNTIL).ledger["rows_loaded"].tolist() == [2]


def test_a_backfill_replaces_an_edited_article(tmp_path, guardian):
    project = project_for(tmp_path, guardian)
    ingest_texts(project, UNTIL)
    guardian.articles[1] = article(2, "2020-02-07", "Sunshine")
    ingest_texts(project, UNTIL, refetch=(date(2020, 2, 1), date(2020, 4, 1)))
    words = "select word from articles join word_counts using (text_id) where title = 'Made up 2'"
    assert stored(project, words) == [("sunshine",)]
