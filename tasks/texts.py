"""Load articles and count their words."""

from datetime import date

from crimecast.project import Project
from crimecast.tasks.progress import progress_bar
from crimecast.tasks.step import step
from crimecast.warehouse.text_ingest import TextLoad, ingest_texts
from crimecast.warehouse.word_counts import count_new_texts


@step("load articles")
def load_texts(
    project: Project, until: date | None = None, refetch: tuple[date, date] | None = None
) -> TextLoad:
    return ingest_texts(project, until, refetch)


@step("count the words of new articles")
def tokenize_texts(project: Project) -> int:
    with progress_bar("Counting words") as progress:
        return count_new_texts(project, progress)
