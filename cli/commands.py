"""The commands and their options. Each imports what it needs, so that the rest start quickly."""

from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter

from crimecast.cli.options import Folder, ListOption, numbers, pairs, words
from crimecast.cli.terminal import show

app = App(
    name="crimecast",
    help="Crime forecasts by place and type, and the news themes that move with them.",
    version=lambda: version("crimecast"),
    default_parameter=Parameter(negative=()),
    help_format="plaintext",
)

FirstDay = Annotated[date, Parameter(name="--from", help="The first day, as YYYY-MM-DD.")]
LastDay = Annotated[date, Parameter(name="--to", help="The last day, which is included.")]


@app.command(sort_key=1)
def demo(*, project: Folder = Path()) -> None:
    """Make a simulated city with crimes, news and weather, and run everything on it, offline."""
    from crimecast.cli.demo import make_demo
    from crimecast.cli.launch import launch

    launch(make_demo(project), "run")


@app.command(sort_key=2)
def init(
    *files: Path,
    project: Folder = Path(),
    preset: Literal["nyc", "chicago", "london"] | None = None,
    grid_km: float | None = None,
    regions: Path | None = None,
    period: Literal["day", "week", "month"] | None = None,
    types: ListOption = None,
    texts: list[Path] | None = None,
    crs: str | None = None,
    column: list[str] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
) -> None:
    """Write a commented crimecast.toml from crime files, and say how they were read.

    Args:
        files: Incidents, long counts or wide counts, or folders of them.
        preset: Start from a city's live sources.
        grid_km: The side of a grid cell. The default is 2.
        regions: GeoJSON polygons to use as the regions.
        period: The default is the finest that the dates support.
        types: Count only these crime types, separated by commas.
        texts: A file of dated articles.
        crs: The projection of x and y columns, such as EPSG:2263.
        column: ROLE=NAME, where the role is date, type, lat, lon, x, y, region, count or id.
        date_order: Day or month first, for a file whose dates could be either.
    """
    from crimecast.cli.initialise import initialise
    from crimecast.project import Project

    lines = initialise(
        Project.at(project),
        list(files),
        preset=preset,
        grid_km=grid_km,
        regions=regions,
        period=period,
        types=words(types),
        texts=texts or [],
        crs=crs,
        columns=pairs(column, "--column"),
        date_order=date_order,
    )
    show(*lines)


@app.command(sort_key=3)
def ingest(*, project: Folder = Path()) -> None:
    """Load what is new from every source."""
    from crimecast.cli.launch import launch

    launch(project, "ingest")


@app.command(sort_key=4)
def run(*files: Path, project: Folder = Path(), as_of: date | None = None) -> None:
    """Ingest, train, forecast and report.

    Args:
        files: Crime files, or folders of them, to add as sources.
        as_of: The last period to use, by its first or last day. The default is the last with data.
    """
    from crimecast.cli.launch import launch

    launch(project, "run", new_files=files, as_of=as_of)


@app.command(sort_key=5)
def backtest(
    *,
    first_day: FirstDay,
    last_day: LastDay,
    project: Folder = Path(),
    horizons: ListOption = None,
    models: ListOption = None,
) -> None:
    """Forecast every covered period in a range from earlier origins, and score it.

    Args:
        horizons: How many periods ahead, such as 1,7.
        models: Such as ccc-count,ccc. The simple baselines are always added.
    """
    from crimecast.cli.launch import launch

    launch(
        project,
        "backtest",
        first_day=first_day,
        last_day=last_day,
        horizons=numbers(horizons, "--horizons"),
        models=words(models),
    )


@app.command(sort_key=6)
def topics(
    *,
    project: Folder = Path(),
    crime_type: str | None = None,
    topics: ListOption = None,
    models: ListOption = None,
    masks: int | None = None,
    iterations: int | None = None,
) -> None:
    """Find the news topics that move with crime.

    Args:
        crime_type: The type to model. The default is all types together.
        topics: How many topics, such as 100,300.
        models: Any of joint,counts-only,two-step.
        masks: Score each model on this many random masks of held-out counts.
        iterations: Run exactly this many sweeps, rather than until convergence.
    """
    from crimecast.cli.launch import launch

    launch(
        project,
        "topics",
        crime_type=crime_type,
        topics=numbers(topics, "--topics"),
        models=words(models),
        masks=masks,
        iterations=iterations,
    )


@app.command(sort_key=7)
def study(
    paper: Literal["ccc", "topics"],
    /,
    *,
    project: Folder = Path(),
    quick: bool = False,
    first_day: Annotated[date | None, Parameter(name="--from")] = None,
    last_day: Annotated[date | None, Parameter(name="--to")] = None,
    every: int | None = None,
    sweep_every: int | None = None,
    crime_type: str | None = None,
    topics: ListOption = None,
    masks: int | None = None,
    iterations: int | None = None,
) -> None:
    """Rerun a paper's experiments on this project's data, and test each of its claims.

    Args:
        paper: Which paper.
        quick: A small run, to see what a study gives.
        first_day: For ccc, the first day to score. The default is a year before the last.
        last_day: For ccc, the last day to score, which is included.
        every: For ccc, score every model on one period in this many.
        sweep_every: The same for its ablations and sensitivity. The default leaves about 16.
        crime_type: For topics, the type to model. The default is all types together.
        topics: For topics, the numbers of them to try. The default is 100,200,300,400.
        masks: For topics, how many masks score every model. The default is 5.
        iterations: For topics, the sweeps of every fit. The default is 2000.
    """
    from crimecast.cli.launch import launch

    launch(
        project,
        "study",
        paper=paper,
        quick=quick,
        first_day=first_day,
        last_day=last_day,
        every=every,
        sweep_every=sweep_every,
        crime_type=crime_type,
        topics=numbers(topics, "--topics"),
        masks=masks,
        iterations=iterations,
    )


@app.command(sort_key=8)
def backfill(*, first_day: FirstDay, last_day: LastDay, project: Folder = Path()) -> None:
    """Fetch a past range again and recompute its forecasts, marked as made after the fact."""
    from crimecast.cli.launch import launch

    launch(project, "backfill", first_day=first_day, last_day=last_day)


@app.command(sort_key=9)
def serve(*, project: Folder = Path(), port: int = 4200) -> None:
    """Start the Prefect server, its UI and the schedules, on this machine only."""
    from crimecast.cli import launch

    launch.serve(project, port)


@app.command(sort_key=10)
def status(*, project: Folder = Path()) -> None:
    """Show how fresh each source is, the gaps in the counts, and recent runs."""
    from crimecast.cli.inspect import print_status

    print_status(project)


@app.command(sort_key=11)
def sql(query: str, /, *, project: Folder = Path()) -> None:
    """Run a read-only query: a table in a terminal, CSV when piped."""
    from crimecast.cli.inspect import print_query

    print_query(project, query)
