"""Write crimecast.toml from crime files, or add to the one that is there."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from crimecast.config.document import read_config
from crimecast.config.editing import ConfigEditor, template_text
from crimecast.config.files import CrimeFile, CrimeSource, Role
from crimecast.config.section import suggestion
from crimecast.config.texts import TextFile
from crimecast.errors import CrimecastError
from crimecast.periods import Period, Weekday
from crimecast.project import Project
from crimecast.sources.articles import read_article_file
from crimecast.sources.crime_files import list_files
from crimecast.sources.crime_files.survey import Survey, survey

Point = tuple[float, float]  # longitude and latitude

_PERIODS = get_args(Period)


def initialise(
    project: Project,
    files: Sequence[Path],
    *,
    preset: str | None = None,
    grid_km: float | None = None,
    regions: Path | None = None,
    period: str | None = None,
    types: Sequence[str] | None = None,
    texts: Sequence[Path] = (),
    crs: str | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
) -> list[str]:
    """Returns lines that say how each file was read. Writes nothing unless all read well."""
    is_new = not project.config_path.exists()
    if is_new and not (files or preset):
        raise CrimecastError(
            "Name a crime file, as in `crimecast init crimes.csv`, or choose a city with --preset."
        )
    editor = _open_editor(project, preset, with_connectors=not files)
    _apply_options(editor, grid_km, regions, period, types)
    centre = _centre_of(_existing(regions)) if regions else None
    reading = {"crs": crs, "columns": _checked_roles(columns or {}), "date_order": date_order}
    options = {key: value for key, value in reading.items() if value}
    if options and not files:
        files = list(_file_sources(project, editor))
    surveys, lines = [], []
    for path in files:
        found = _add_source(project, editor, Path(path).expanduser().resolve(), options)
        surveys += found
        lines += [] if found else [f"{Path(path).name} is already a source."]
    if is_new and not preset:
        lines += _describe_city(project, editor, surveys, centre)
        surveys = _in_local_time(editor, surveys)
    for path in texts:
        _add_text(project, editor, path)
    if is_new and surveys:
        _check_options(editor, surveys, grid_km, types)
    editor.save()
    vars(project).pop("config", None)  # its cached copy is out of date
    described = [line for each in surveys for line in each.lines()]
    return [*described, *lines, f"Settings: {project.config_path}"]


def add_files(project: Project, files: Sequence[Path]) -> list[str]:
    """Add crime files or folders as sources. One that is a source already adds nothing."""
    return initialise(project, files)


def _open_editor(project: Project, preset: str | None, *, with_connectors: bool) -> ConfigEditor:
    path = project.config_path
    start = ConfigEditor(path, template_text())
    if preset:
        from crimecast.config.presets import preset_text

        start = ConfigEditor(path, preset_text(preset))
        if not with_connectors:
            start.document.pop("sources", None)
    if not path.exists():
        return start
    read_config(path)  # explains a file that cannot be read
    editor = ConfigEditor(path, path.read_text(encoding="utf-8-sig"))
    if preset:
        editor.fill_from(start.document.as_string())
    return editor


def _apply_options(
    editor: ConfigEditor,
    grid_km: float | None,
    regions: Path | None,
    period: str | None,
    types: Sequence[str] | None,
) -> None:
    if regions:
        editor.set("regions", "file", editor.spell(_existing(regions)))
        editor.set("regions", "kind", "polygons")
    if grid_km is not None:
        editor.set("regions", "grid_km", grid_km)
        editor.set("regions", "kind", "grid")
    if period:
        editor.document["period"] = period
    if types:
        editor.set("crime", "types", list(types))


def _existing(path: Path) -> Path:
    whole = Path(path).expanduser().resolve()
    if not whole.exists():
        raise CrimecastError(f"There is no file at {whole}. Check the path.")
    return whole


def _centre_of(regions: Path) -> Point:
    from crimecast.sources.boundaries import read_boundaries

    polygons = read_boundaries(regions).values()
    inside = max(polygons, key=lambda polygon: polygon.area).representative_point()
    return inside.x, inside.y


def _add_text(project: Project, editor: ConfigEditor, path: Path) -> None:
    known = [project.resolve(each.path) for each in editor.config.texts if each.kind == "file"]
    if _existing(path) not in known:
        for file in list_files(_existing(path)):
            read_article_file(file, TextFile(path=str(file)), editor.config.timezone)
        editor.append("texts", {"path": editor.spell(Path(path))})


def _checked_roles(columns: Mapping[str, str]) -> dict[str, str]:
    roles = list(get_args(Role))
    for role in columns:
        if role not in roles:
            raise CrimecastError(f"--column has no role '{role}'. {suggestion(role, roles)}")
    return dict(columns)


def _file_sources(project: Project, editor: ConfigEditor) -> dict[Path, tuple[int, CrimeFile]]:
    return {
        project.resolve(source.path): (index, source)
        for index, source in enumerate(editor.config.sources)
        if isinstance(source, CrimeFile)
    }


def _add_source(
    project: Project, editor: ConfigEditor, path: Path, options: dict[str, Any]
) -> list[Survey]:
    """Add or amend the source for a file or folder. Gives no surveys if there is nothing to do."""
    sources = _file_sources(project, editor)
    timezone = editor.config.timezone
    if holder := next((known for known in sources if path.is_relative_to(known)), None):
        _existing(path)
        if not options:
            return []
        index, source = sources[holder]
        surveys, entry = _read(holder, _amended(_how_read(source), options), timezone)
        editor.update("sources", index, entry)
        return surveys
    surveys, entry = _read_like(path, [source for _, source in sources.values()], options, timezone)
    editor.append("sources", {"path": editor.spell(path), **entry})
    return surveys


def _how_read(source: CrimeFile) -> dict[str, Any]:
    return source.model_dump(exclude_defaults=True, exclude={"path", *CrimeSource.model_fields})


def _amended(settings: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    """Lay options over settings. A column given for a role displaces those that rival it."""
    given = options.get("columns", {})
    rivals = (
        ({"date"}, {"year", "month", "week", "day"}),
        ({"lat", "lon"}, {"x", "y"}, {"point"}),
        ({"region"}, {"region_code"}),
    )
    displaced = {
        role
        for ways in rivals
        for way in ways
        if way.isdisjoint(given) and any(other & given.keys() for other in ways)
        for role in way - {"region"}
    }
    kept = {
        role: column
        for role, column in settings.get("columns", {}).items()
        if role not in displaced and column not in given.values()
    }
    return settings | options | {"columns": kept | given}


def _read_like(
    path: Path, earlier: list[CrimeFile], options: dict[str, Any], timezone: str
) -> tuple[list[Survey], dict[str, Any]]:
    """A later export from the same system is read as the earlier one is, choices included."""
    for source in reversed(earlier):
        if source.columns:
            with suppress(CrimecastError):
                return _read(path, _amended(_how_read(source), options), timezone)
    return _read(path, options, timezone)


def _read(path: Path, settings: dict[str, Any], zone: str) -> tuple[list[Survey], dict[str, Any]]:
    """Survey a source's files, and pin the columns if every file has the same."""
    source = CrimeFile(path=str(path), **settings)
    surveys = [survey(file, source, zone) for file in list_files(path)]
    first, *others = (each.reading.layout for each in surveys)
    pinned: dict[str, Any] = {}
    if all(layout.columns == first.columns for layout in others):
        pinned["columns"] = source.columns | first.columns
        if first.headings in ("type", "region"):
            pinned["headings"] = f"{first.headings}s"
    return surveys, {key: value for key, value in (settings | pinned).items() if value}


def _describe_city(
    project: Project, editor: ConfigEditor, surveys: list[Survey], centre: Point | None
) -> list[str]:
    name = project.folder.name.replace("_", " ")
    editor.document["name"] = name.upper() if len(name) <= 3 else name[:1].upper() + name[1:]
    if weekly := [each for each in surveys if each.reading.grain == "week"]:
        editor.document["week_start"] = get_args(Weekday)[weekly[0].last_day.weekday()]
    centre = next((each.centre for each in surveys if each.centre), centre)
    if not centre:
        return [
            "With no coordinates the time zone is unknown. Set `timezone` to allow for holidays."
        ]
    from tzfpy import get_tz

    editor.document["timezone"] = zone = get_tz(*centre) or "UTC"
    if zone.startswith("Etc/") or zone == "UTC":
        return [
            f"The points centre on latitude {centre[1]:.2f}, longitude {centre[0]:.2f}, at sea. "
            "Check that the two columns are the right way round, and set `timezone`."
        ]
    return [f"Time zone: {zone}, from the coordinates."]


def _in_local_time(editor: ConfigEditor, surveys: list[Survey]) -> list[Survey]:
    """Read again the files whose times carry a zone, now that the city's is known."""
    zone = editor.config.timezone
    return [
        survey(each.path, each.settings, zone)
        if zone != "UTC" and any("`timezone`" in note for note in each.reading.notes)
        else each
        for each in surveys
    ]


def _check_options(
    editor: ConfigEditor, surveys: list[Survey], grid_km: float | None, types: Sequence[str] | None
) -> None:
    config = editor.config
    for each in surveys:
        grain = each.reading.grain
        if config.period and _PERIODS.index(config.period) < _PERIODS.index(grain):
            raise CrimecastError(
                f"{each.path.name} is dated by {grain}, so it cannot be counted by "
                f"{config.period}. Give --period {grain}."
            )
    if grid_km is not None and not any(each.centre for each in surveys):
        raise CrimecastError("A grid needs coordinates, and none were found. Leave out --grid-km.")
    labels = {label for each in surveys for label in each.types} | {*config.crime.mapping.values()}
    known = {label.casefold() for label in labels}
    for wanted in types or ():
        if wanted.strip().casefold() not in known:
            raise CrimecastError(
                f"No crime has the type '{wanted}'. {suggestion(wanted, sorted(labels))}"
            )
