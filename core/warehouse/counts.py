"""Bring the counts, and all that describes them, up to date with the loads and settings."""

import json
from datetime import date

import pandas as pd

from crimecast.errors import CrimecastError
from crimecast.project import Project
from crimecast.sources.database import Connection
from crimecast.sql import query
from crimecast.warehouse.crimes.changes import RULES, recount, signature
from crimecast.warehouse.crimes.days import to_date, to_dates
from crimecast.warehouse.crimes.finding import Finding
from crimecast.warehouse.crimes.placer import UNLOCATED
from crimecast.warehouse.crimes.plan import Plan, make_plan
from crimecast.warehouse.crimes.quality import quality_findings
from crimecast.warehouse.crimes.regions import region_table
from crimecast.warehouse.crimes.source_names import latest_loads


def rebuild_counts(connection: Connection, project: Project) -> bool:
    """Recount from the first quarter that could have changed. False if nothing has."""
    key = _build_key(connection, project)
    if connection.execute(query("crimes/build_key")).fetchall() == [(key,)]:
        return False
    plan = make_plan(connection, project)
    since, result, inputs = recount(connection, plan)
    regions = region_table(plan.placer, result.all_region_months)
    _check_boundaries(plan, regions)
    signatures, days = zip(*inputs, strict=True)
    tables = {
        "counts": result.counts,
        "area_counts": result.area_counts,
        "coverage": result.coverage,
        "regions": regions,
        "region_months": result.region_months,
        "blank_cells": result.blank_cells,
        "row_fates": result.row_fates,
        "pile_ups": result.pile_ups.assign(since=to_dates(result.pile_ups["since"])),
        "findings": _finding_table([*result.overlaps, *quality_findings(plan, result, regions)]),
        "source_coverage": _source_table(plan),
        "count_settings": _settings_table(plan, key),
        "count_inputs": pd.DataFrame({"signature": signatures, "date": to_dates(days)}),
    }
    connection.register("rebuilt", pd.DataFrame({"since": to_dates([since])}))
    connection.execute(query("crimes/clear"))
    connection.unregister("rebuilt")
    for name, table in tables.items():
        if len(table):
            connection.append(name, table, by_name=True)
    return True


def _check_boundaries(plan: Plan, regions: pd.DataFrame) -> None:
    has_points = any(source.located for source in plan.sources)
    is_all_outside = regions["region"].tolist() == [UNLOCATED]
    if plan.placer.kind == "polygons" and has_points and is_all_outside:
        raise CrimecastError(
            f"No crime lies in any polygon of {plan.config.regions.file}. Check that it is for "
            "this city, and that latitude and longitude are the right way round."
        )


def _build_key(connection: Connection, project: Project) -> str:
    config = project.config
    settings = config.model_dump(include={"period", "week_start", "regions", "crime", "sources"})
    boundaries = project.resolve(config.regions.file or "")
    outlines = signature(boundaries.read_bytes()) if boundaries.is_file() else None
    return signature(RULES, settings, outlines, latest_loads(connection))


def _finding_table(findings: list[Finding]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "kind": each.kind,
            "source": each.source,
            "message": each.message,
            "figures": json.dumps(each.figures),
            "date": None if each.day is None else to_date(each.day),
        }
        for each in findings
    )


def _source_table(plan: Plan) -> pd.DataFrame:
    loaded_at = plan.timeline.loads.groupby("source")["loaded_at"].max()
    return pd.DataFrame(
        {
            "source": source.name,
            "kind": source.settings.kind,
            "first_day": to_date(source.start + int(source.covered.argmax()))
            if source.covered.any()
            else None,
            "last_day": to_date(source.stop - 1) if source.covered.any() else None,
            "provisional_days": source.settings.provisional_days,
            "loaded_at": loaded_at[source.name],
        }
        for source in plan.sources
    )


def _settings_table(plan: Plan, key: str) -> pd.DataFrame:
    loads = plan.timeline.loads
    meanings = set(loads.loc[loads["owns"], "dates_mean"])
    settings = {
        "period": plan.calendar.period,
        "week_start": plan.calendar.week_start,
        "region_kind": plan.placer.kind,
        "grid_km": plan.placer.grid_km if plan.placer.kind == "grid" else None,
        "dates_mean": meanings.pop() if len(meanings) == 1 else "mixed",
        "provisional_from": _provisional_from(plan),
        "region_scheme": plan.placer.scheme,
        "build_key": key,
    }
    return pd.DataFrame([settings])


def _provisional_from(plan: Plan) -> date | None:
    """A source's last days stop mattering once another has gone on well past them."""
    latest = max(source.stop for source in plan.sources)
    starts = [
        source.stop - days
        for source in plan.sources
        if (days := source.settings.provisional_days) and source.stop > latest - days
    ]
    return plan.calendar.shift(to_date(min(starts))) if starts else None
