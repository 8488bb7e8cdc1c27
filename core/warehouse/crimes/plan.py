"""Everything that is settled before any row is read."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
import pandas as pd
import shapely

from crimecast.arrays import Mask
from crimecast.config.schema import Config
from crimecast.errors import CrimecastError
from crimecast.periods import Calendar
from crimecast.project import Project
from crimecast.sources.boundaries import label_key, read_boundaries
from crimecast.sources.database import Connection
from crimecast.sql import query
from crimecast.warehouse.crimes.days import first_day, period_of
from crimecast.warehouse.crimes.extent import Disc, city_discs
from crimecast.warehouse.crimes.labels import NO_AREA, WHOLE_CITY, Labels, resolve_labels
from crimecast.warehouse.crimes.limits import check_periods, check_types
from crimecast.warehouse.crimes.placer import UNLOCATED, Placer, RegionKind
from crimecast.warehouse.crimes.schemes import check_schemes
from crimecast.warehouse.crimes.source_names import counting_sources
from crimecast.warehouse.crimes.timeline import Source, Timeline, coarsest, read_timeline

_POINTS_FOR_A_DISC = 10


@dataclass(frozen=True)
class Contest:
    """Two sources, by position, that cover some of the same days."""

    winner: int
    loser: int
    start: int
    stop: int


@dataclass(frozen=True)
class Plan:
    config: Config
    timeline: Timeline
    labels: Labels
    calendar: Calendar
    placer: Placer

    @property
    def sources(self) -> list[Source]:
        return self.timeline.sources

    @cached_property
    def start(self) -> int:
        return self.sources[0].start

    @cached_property
    def stop(self) -> int:
        return max(source.start + len(source.covered) for source in self.sources)

    @cached_property
    def holdings(self) -> list[pd.DataFrame]:
        """For each source, its rows of `labels.held`."""
        held = dict(list(self.labels.held.groupby("position")))
        return [held.get(at, self.labels.held[:0]) for at in range(len(self.sources))]

    @cached_property
    def names_areas(self) -> Mask:
        """(source,)"""
        return np.array([_names_areas(held) for held in self.holdings])

    @cached_property
    def by_points(self) -> Mask:
        """(source,): whether its rows are placed by their coordinates."""
        has_points = np.array([source.located > 0 for source in self.sources])
        if self.placer.kind == "names":
            return has_points & ~self.names_areas & bool(self.placer.shapes)
        return has_points | (self.placer.kind == "grid")

    @cached_property
    def contests(self) -> list[Contest]:
        """Strongest winner first: by priority, then the later end, then the later load."""
        starts = np.array([source.start for source in self.sources])
        stops = np.array([source.stop for source in self.sources])
        ranked = np.argsort(-self.ranks)
        contests = []
        for place, winner in enumerate(ranked):
            weaker = ranked[place + 1 :]
            for loser in weaker[
                np.maximum(starts[weaker], starts[winner])
                < np.minimum(stops[weaker], stops[winner])
            ]:
                # The days in common, widened to the loser's whole periods.
                calendar, pair = self.sources[loser].calendar, [winner, loser]
                first, last = period_of(calendar, [max(starts[pair]), min(stops[pair]) - 1])
                start, stop = first_day(calendar, [first, last + 1]).tolist()
                contests.append(Contest(int(winner), int(loser), start, stop))
        return contests

    def evidence(self, contest: Contest) -> tuple[int, int]:
        """The days whose rows decide a contest: those in common, and all of a small source's."""
        pair = (self.sources[contest.winner], self.sources[contest.loser])
        spans: list[Contest | Source] = [contest, *(source for source in pair if source.is_small)]
        return min(each.start for each in spans), max(each.stop for each in spans)

    @cached_property
    def ranks(self) -> np.ndarray:
        """(source,): the higher wins."""
        strength = [(each.latest_load, each.stop, each.settings.priority) for each in self.sources]
        return np.argsort(np.lexsort(np.array(strength).T))


def make_plan(connection: Connection, project: Project, known_at: datetime = datetime.max) -> Plan:
    config = project.config
    settings = counting_sources(connection, config, known_at)
    if not settings:
        raise CrimecastError(
            "No crimes are loaded. Add a file with `crimecast run FILE`, or list a source in "
            "crimecast.toml and run `crimecast ingest`."
        )
    timeline = read_timeline(connection, settings, known_at)
    labels = _read_labels(connection, timeline, config)
    calendar = _calendar(timeline.sources, config)
    plan = Plan(config, timeline, labels, calendar, _placer(project, timeline, labels))
    check_periods(plan.stop - plan.start, "the sources")
    return plan


def _read_labels(connection: Connection, timeline: Timeline, config: Config) -> Labels:
    current = timeline.loads[timeline.loads["owns"]]
    held = connection.execute(query("crimes/held_labels"), {"loads": current.index.tolist()}).df()
    loads = current.reindex(held["load_id"])
    held = held.assign(
        position=loads["position"].to_numpy(),
        source=loads["source"].to_numpy(),
        # A connector's windows of incidents are parts of one release.
        release=np.where(loads["vouched"] & (loads["layout"] == "incidents"), 0, loads.index),
    )
    [(label_count,)] = connection.execute(query("crimes/label_count")).fetchall()
    labels = resolve_labels(held, label_count, config.crime)
    check_types(len(labels.wanted_types))
    check_schemes(labels.held, labels.types)
    return labels


def _calendar(sources: list[Source], config: Config) -> Calendar:
    period = config.period or coarsest({source.calendar.period for source in sources})
    for source in sources:
        grain, week_start = source.calendar.period, source.calendar.week_start
        if grain not in ("day", period):
            raise CrimecastError(
                f"{source.name} is dated by {grain}, so it cannot be counted by {period}. "
                f'Set period = "{grain}" in crimecast.toml, or remove that source.'
            )
        if grain == "week" and week_start != config.week_start:
            raise CrimecastError(
                f"The weeks in {source.name} begin on {week_start.title()}. "
                f'Set week_start = "{week_start}" in crimecast.toml.'
            )
    return config.calendar(period)


def _names_areas(held: pd.DataFrame) -> bool:
    return bool(((held["place"] != NO_AREA) & (held["area"] != WHOLE_CITY)).any())


def _placer(project: Project, timeline: Timeline, labels: Labels) -> Placer:
    settings = project.config.regions
    shapes = {}
    if settings.file:
        shapes = read_boundaries(
            project.resolve(settings.file), settings.name_property, labels.area_keys
        )
    kind = _region_kind(project.config, timeline.sources, labels)
    titles = [UNLOCATED if label_key(area) == UNLOCATED else area for area in labels.areas]
    regions_by_key = {key: titles[area] for key, area in labels.area_keys.items()}
    drawn = {label_key(name): name for name in shapes}
    if kind == "grid":
        regions_by_key = {}
    elif kind == "polygons":
        redrawn = {regions_by_key[key]: drawn[key] for key in drawn.keys() & regions_by_key.keys()}
        regions_by_key = {key: redrawn.get(area, area) for key, area in regions_by_key.items()}
        regions_by_key |= drawn
    elif shapes and drawn.keys().isdisjoint(regions_by_key):
        raise CrimecastError(
            f"No polygon in {settings.file} is named like an area in the data, such as "
            f"'{labels.areas[0]}'; they have names like '{next(iter(shapes))}'. Set "
            "`name_property` in [regions]."
        )
    return Placer(kind, settings.grid_km, _discs(timeline.loads, shapes), shapes, regions_by_key)


def _region_kind(config: Config, sources: list[Source], labels: Labels) -> RegionKind:
    """The earliest source decides, so that later data cannot change the regions."""
    settings = config.regions
    first = next((source for source in sources if source.count), sources[0])
    has_points = first.located > (first.count / 20 if labels.areas else 0)
    any_points = any(source.located for source in sources)
    by_points: RegionKind = "polygons" if settings.file else "grid"
    kind = settings.kind or (
        by_points if has_points or (any_points and not labels.areas) else "names"
    )
    if kind == "polygons" and not settings.file:
        raise CrimecastError('kind = "polygons" in [regions] needs `file`, a GeoJSON file of them.')
    if kind == "grid" and first.count and not any_points:
        raise CrimecastError(
            f"A grid needs coordinates, and {first.name} has none. Name its `lat` and `lon` "
            'columns, or set kind = "names" in [regions].'
        )
    if kind == "names" and first.count and not labels.areas:
        raise CrimecastError(
            f"{first.name} names no areas and so cannot be counted by name. Name its `region` "
            "column, or give it coordinates and remove `kind` from [regions]."
        )
    return kind


def _discs(loads: pd.DataFrame, shapes: dict[str, shapely.Geometry]) -> tuple[Disc, ...]:
    """The user's boundaries say where the city is; failing that, the earliest points do."""
    seen = loads[loads["owns"] & (loads["points_seen"] > 0)].sort_values(["start", "source"])
    if (enough := seen["points_seen"] >= _POINTS_FOR_A_DISC).any():
        seen = seen[enough]
    discs = [
        Disc(*each) for each in seen[["centre_lat", "centre_lon", "reach_km"]].to_numpy().tolist()
    ]
    if shapes:
        west, south, east, north = shapely.total_bounds(list(shapes.values())).tolist()
        middle = Disc((south + north) / 2, (west + east) / 2, 0)
        reach = max(middle.km_to(Disc(lat, west, 0)) for lat in (south, north))
        discs.insert(0, Disc(middle.lat, middle.lon, 1.2 * reach + 5))
    return city_discs(discs)
