from datetime import date

import pandas as pd
import pytest

from crimecast.config.texts import Topics
from crimecast.tensors.corpus import read_corpus
from crimecast.warehouse.connection import open_warehouse
from crimecast.warehouse.text_ingest import ingest_texts
from crimecast.warehouse.word_counts import count_new_texts
from tests.news import text_project, write_articles

THEFT = {"id": "a", "date": "2024-03-01", "title": "Theft", "text": "Bicycle stolen from the café"}
FRAUD = {"id": "b", "date": "2024-03-14", "title": "Fraud", "text": 'A "scam",\nagain a scam'}
ARSON = {"id": "c", "date": "2024-04-20", "title": "Arson", "text": "Fire found in a shed"}


def without_id(article):
    return {name: value for name, value in article.items() if name != "id"}


def load(project):
    """The ledger by source, and each article's date and words."""
    result = ingest_texts(project)
    assert result.failures == []
    count_new_texts(project)
    with open_warehouse(project) as connection:
        corpus = read_corpus(connection, Topics(min_words=1))
    table = pd.DataFrame(corpus.word_counts.toarray(), columns=corpus.vocabulary)
    words = [" ".join(row.index.repeat(row)) for _, row in table.iterrows()]
    ledger = {source: tuple(rest) for source, *rest in result.ledger.itertuples(index=False)}
    return ledger, sorted(zip(corpus.days.astype(str), words, strict=True))


BOTH = [("2024-03-01", "bicycle café stolen"), ("2024-03-14", "scam scam")]


@pytest.mark.parametrize(
    "names",
    [
        {"id": "ID", "date": "Publication Date", "title": "Headline", "text": "Body"},
        {"id": "author", "date": "first_published", "title": "subject", "text": "content"},
    ],
)
def test_a_csv_reads_like_json_lines(tmp_path, names):
    pd.DataFrame([THEFT, FRAUD]).rename(columns=names).to_csv(tmp_path / "news.csv", index=False)
    assert load(text_project(tmp_path, "news.csv")) == ({"news.csv": (2, 2, 0, 0)}, BOTH)


def test_repeats_and_overlapping_files_count_once(tmp_path):
    respaced = FRAUD | {"id": "7", "text": ' a "SCAM", again a scam'}
    write_articles(tmp_path / "news/1.jsonl", [THEFT, THEFT, FRAUD, {"text": "No date"}])
    write_articles(tmp_path / "news/2.jsonl", [respaced, without_id(respaced)])
    ledger, articles = load(text_project(tmp_path, "news"))
    assert articles == BOTH
    assert ledger == {"news/1.jsonl": (4, 1, 2, 1), "news/2.jsonl": (2, 1, 1, 0)}


def test_row_numbers_reused_as_ids_do_not_merge_articles(tmp_path):
    write_articles(tmp_path / "a.jsonl", [THEFT | {"id": 1}])
    write_articles(tmp_path / "b.jsonl", [FRAUD | {"id": 1}])
    assert load(text_project(tmp_path, "a.jsonl", "b.jsonl"))[1] == BOTH


def test_a_later_file_replaces_an_edited_article(tmp_path):
    write_articles(tmp_path / "a.jsonl", [THEFT | {"text": "First draft"}, FRAUD])
    write_articles(tmp_path / "b.jsonl", [THEFT])
    assert load(text_project(tmp_path, "a.jsonl", "b.jsonl"))[1] == BOTH


def test_a_rolling_export_keeps_old_articles_and_takes_edits(tmp_path):
    project = text_project(tmp_path, "news.jsonl")
    write_articles(tmp_path / "news.jsonl", map(without_id, [THEFT, FRAUD | {"text": "Draft"}]))
    load(project)
    write_articles(tmp_path / "news.jsonl", map(without_id, [FRAUD, ARSON]))
    ledger, articles = load(project)
    assert articles == [*BOTH, ("2024-04-20", "fire found shed")]
    assert ledger == {"news.jsonl": (2, 2, 0, 0)}


def test_only_new_texts_are_counted(tmp_path):
    project = text_project(tmp_path, "news.jsonl")
    counted = []
    for articles in ([THEFT, FRAUD], [THEFT, FRAUD], [THEFT, FRAUD, ARSON]):
        write_articles(tmp_path / "news.jsonl", articles)
        ingest_texts(project)
        counted.append(count_new_texts(project))
    assert counted == [2, 0, 1]


def test_a_source_taken_out_of_the_settings_is_kept_but_not_read(tmp_path):
    write_articles(tmp_path / "a.jsonl", [THEFT])
    write_articles(tmp_path / "b.jsonl", [FRAUD])
    load(text_project(tmp_path, "a.jsonl", "b.jsonl"))
    assert load(text_project(tmp_path, "a.jsonl"))[1] == BOTH[:1]
    assert load(text_project(tmp_path, "a.jsonl", "b.jsonl"))[1] == BOTH


def test_a_bad_source_is_named_and_stops_no_other(tmp_path):
    (tmp_path / "undated.csv").write_text("when,text\nsoon,Some words\n")
    write_articles(tmp_path / "good.jsonl", [THEFT])
    result = ingest_texts(text_project(tmp_path, "gone.csv", "undated.csv", "good.jsonl"))
    gone, undated = result.failures
    assert "gone.csv does not exist" in gone
    assert 'columns = { date = "..." }' in undated
    assert result.ledger["source"].tolist() == ["good.jsonl"]


def test_times_become_local_days_and_only_web_links_are_kept(tmp_path):
    late = THEFT | {"date": "2024-03-02T02:00:00Z", "url": "javascript:alert(1)", "byline": "Desk"}
    write_articles(tmp_path / "news.jsonl", [late])
    project = text_project(tmp_path, "news.jsonl", settings='timezone = "America/Chicago"')
    ingest_texts(project)
    with open_warehouse(project) as connection:
        rows = connection.execute("select published_on, url from articles").fetchall()
    assert rows == [(date(2024, 3, 1), None)]


def test_short_articles_and_later_ones_are_left_out_when_read(tmp_path):
    write_articles(tmp_path / "news.jsonl", [THEFT, FRAUD, ARSON])
    project = text_project(tmp_path, "news.jsonl")
    load(project)
    with open_warehouse(project) as connection:
        corpus = read_corpus(connection, Topics(min_words=3), end=date(2024, 4, 20))
        nothing = read_corpus(connection, Topics(min_words=3, stop_words=("Café", "fire")))
    assert corpus.vocabulary == ("bicycle", "café", "stolen")
    assert len(nothing) == 0


def test_every_commons_question_is_loaded(tmp_path, shared_data):
    path = (shared_data / "london/text/commons_crime_questions.jsonl.gz").as_posix()
    ledger = ingest_texts(text_project(tmp_path, path)).ledger
    assert ledger[["rows_read", "rows_loaded"]].to_numpy().tolist() == [[2139, 2139]]
