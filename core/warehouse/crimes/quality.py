"""What an analyst should know about the data before trusting the counts."""

from collections.abc import Iterator
from difflib import get_close_matches

import numpy as np
import pandas as pd

from crimecast.sources.boundaries import label_key
from crimecast.warehouse.crimes.days import runs, span, to_date, to_day
from crimecast.warehouse.crimes.fates import Fate
from crimecast.warehouse.crimes.finding import Finding, listing
from crimecast.warehouse.crimes.labels import absent_type
from crimecast.warehouse.crimes.pile_ups import FINE_GRID_KM
from crimecast.warehouse.crimes.placer import UNLOCATED
from crimecast.warehouse.crimes.plan import Plan
from crimecast.warehouse.crimes.series_checks import series_findings
from crimecast.warehouse.crimes.tally import Tally

_MOST_GAPS_NAMED = 5


def quality_findings(plan: Plan, tally: Tally, regions: pd.DataFrame) -> list[Finding]:
    return [
        *_reading(plan),
        *_stray_dates(plan),
        *_gaps(plan),
        *_no_whole_period(plan, tally),
        *(outage.finding for outage in tally.outages),
        *_unlocated(tally.all_region_months),
        *_pile_ups(plan, tally.all_pile_ups),
        *_labels(plan),
        *_places(plan, regions),
        *_declared_breaks(plan),
        *series_findings(plan),
    ]


def _reading(plan: Plan) -> Iterator[Finding]:
    latest = plan.timeline.loads.drop_duplicates("source", keep="last")
    said: set[str] = set()
    for source, notes in zip(latest["source"], latest["notes"], strict=True):
        yield from (Finding("reading", source, note) for note in notes if note not in said)
        said.update(notes)


def _stray_dates(plan: Plan) -> Iterator[Finding]:
    days = plan.timeline.days
    for position, rows in (
        days[days["fate"] == Fate.STRAY_DATE].groupby("position")["row_count"].sum().items()
    ):
        source = plan.sources[position]
        yield Finding(
            "stray dates",
            source.name,
            f"{source.name} covers {span(source.start, source.stop)}. Rows outside that, too "
            f"scattered or on too incomplete a day to be counted: {rows:,}.",
            {"rows": int(rows)},
        )


def _gaps(plan: Plan) -> Iterator[Finding]:
    covered = np.zeros(plan.stop - plan.start, dtype=bool)
    for source in plan.sources:
        own = slice(source.start - plan.start, source.start - plan.start + len(source.covered))
        covered[own] |= source.covered | source.gaps
        covered[max(own.start - source.quiet_days, 0) : own.start] = True
        covered[own.stop : own.stop + source.quiet_days] = True
        sentence = f"{source.name} is empty or nearly so for {{}}. That is missing, not zero."
        yield from _stretches("gap", source.name, sentence, source.gaps, source.start)
        if plan.placer.kind != "names":
            sentence = f"{source.name} lacks coordinates for {{}}. The regions are missing then."
            lost = source.covered & ~source.mapped
            if plan.placer.kind == "grid" and not source.located:
                lost = source.covered
            yield from _stretches("unlocated", source.name, sentence, lost, source.start)
    sentence = "No source covers {}. That is missing, not zero."
    yield from _stretches("gap", None, sentence, ~covered, plan.start)


def _no_whole_period(plan: Plan, tally: Tally) -> Iterator[Finding]:
    if tally.coverage.empty and (period := plan.calendar.period) != "day":
        message = (
            f"Nothing is counted, as the data ({span(plan.start, plan.stop)}) cover no whole "
            f"{period}. Add more, or choose a shorter `period`."
        )
        yield Finding("gap", None, message)


def _stretches(
    kind: str, source: str | None, sentence: str, flags: np.ndarray, start: int
) -> Iterator[Finding]:
    if not (found := [(start + first, start + stop) for first, stop in runs(flags)]):
        return
    named = ", ".join(span(*each) for each in found[:_MOST_GAPS_NAMED])
    if len(found) > _MOST_GAPS_NAMED:
        named += f" and {len(found) - _MOST_GAPS_NAMED} more stretches"
    spans = [(str(to_date(first)), str(to_date(stop - 1))) for first, stop in found]
    figures = {"days": int(flags.sum()), "spans": spans}
    yield Finding(kind, source, named.join(sentence.rsplit("{}", 1)), figures, found[0][0])


def _unlocated(region_months: pd.DataFrame) -> Iterator[Finding]:
    months = region_months[region_months["wanted"]]
    months = months.assign(lost=months["count"] * (months["region"] == UNLOCATED))
    totals = months.groupby("month")[["lost", "count"]].sum()
    lost, everything = totals.sum()
    if not lost:
        return
    shares = (totals["lost"] / totals["count"]).dropna()
    message = (
        f"{lost:,} crimes ({lost / everything:.1%}) have no usable place. They stay in the totals "
        f"as '{UNLOCATED}'."
    )
    steady = shares[totals["count"] >= 200]
    if steady.max() - steady.min() > 0.05:
        message += (
            f" The share swings from {steady.min():.0%} in {steady.idxmin():%Y-%m} to "
            f"{steady.max():.0%} in {steady.idxmax():%Y-%m}, which can pass for a "
            "trend in the regions."
        )
    by_month = {f"{month:%Y-%m}": round(share, 4) for month, share in shares.items()}
    figures = {"crimes": int(lost), "share": lost / everything, "share_by_month": by_month}
    yield Finding("unlocated", None, message, figures)


def _pile_ups(plan: Plan, pile_ups: pd.DataFrame) -> Iterator[Finding]:
    is_fine = plan.placer.kind == "grid" and plan.placer.grid_km < FINE_GRID_KM
    treatment = "count as unlocated on this fine grid" if is_fine else "stay in their region"
    for lat, lon, since in pile_ups.itertuples(index=False):
        yield Finding(
            "pile-up",
            None,
            f"The point {lat:.5f}, {lon:.5f} has held an outsized share of the crimes since "
            f"{to_date(since)}. It may be a station house or a default address, or a true hot spot "
            f"such as a jail. Its crimes {treatment}.",
            {"lat": lat, "lon": lon, "kept_out": is_fine},
            since,
        )


def _labels(plan: Plan) -> Iterator[Finding]:
    crime, labels = plan.config.crime, plan.labels
    spelt = labels.held.drop_duplicates("label")
    in_data = dict(zip(spelt["label"], spelt["crime_type"], strict=True))
    type_keys = {label_key(name) for name in labels.types}
    for name in crime.types:
        if label_key(name) not in type_keys:
            yield Finding(
                "unmatched labels", None, absent_type(name, labels.types), {"labels": [name]}
            )
    known = {label_key(name) for pair in crime.mapping.items() for name in pair}
    if crime.mapping and (left := sorted(in_data[key] for key in in_data.keys() - known)):
        message = f"The mapping does not match {listing(left)}, so each stays a type of its own."
        yield Finding("unmatched labels", None, message, {"labels": left})
    for name in crime.mapping:
        if label_key(name) not in in_data:
            close = get_close_matches(label_key(name), in_data, n=1)
            hint = f" Did you mean '{in_data[close[0]]}'?" if close else ""
            message = f"The mapping lists '{name}', which the data do not hold.{hint}"
            yield Finding("unmatched labels", None, message, {"labels": [name]})
    if left := [labels.types[at] for at in np.flatnonzero(labels.type_fates == Fate.NON_CRIME)]:
        message = (
            f"Left out as not crime: {listing(left)}. To count it, set keep_non_crime = true in "
            "[crime]."
        )
        yield Finding("non-crime", None, message, {"labels": left})


def _places(plan: Plan, regions: pd.DataFrame) -> Iterator[Finding]:
    others = regions.loc[~regions["is_place"].astype(bool) & (regions["region"] != UNLOCATED)]
    if names := sorted(others["region"]):
        message = f"Not places, so in the totals but not forecast: {listing(names)}."
        yield Finding("not places", None, message, {"areas": names})
    if plan.placer.shapes and plan.placer.kind != "grid":
        undrawn = regions[regions["is_place"].astype(bool) & regions["geometry"].isna()]
        if names := sorted(undrawn["region"]):
            message = (
                f"{plan.config.regions.file} has no polygon for {listing(names)}. If the areas "
                "were redrawn, use boundaries of the same vintage as the data."
            )
            yield Finding("unmatched areas", None, message, {"areas": names})


def _declared_breaks(plan: Plan) -> Iterator[Finding]:
    for day in plan.config.crime.breaks:
        if plan.start < to_day(day) < plan.stop:
            message = (
                f"Recording changed on {day}. Comparisons, training and scores that span that "
                "day mix two ways of counting."
            )
            yield Finding("break", None, message, {"date": str(day)}, to_day(day))
