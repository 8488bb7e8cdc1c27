"""Each of the paper's claims beside what the study found, judged by rules fixed beforehand."""

import pandas as pd
from scipy import stats

from crimecast.evaluation.honesty import ASSOCIATED, NO_GAIN
from crimecast.evaluation.topic_trials import WITHOUT_ROUTES
from crimecast.report.page.formats import number
from crimecast.report.topic_study.tables import Tables

HOLDS, FAILS, UNTESTED = "holds", "does not hold", "cannot be tested"
Finding = tuple[str, str]  # the verdict, and the figures behind it

PAPER_TOPICS = 300
PAPER_HIGHEST = ("Westminster", "Lambeth", "Southwark", "Newham", "Ealing")
PAPER_LOWEST = ("Richmond upon Thames", "Kingston upon Thames", "Sutton", "Merton", "Havering")

MEASURE_NAMES = {
    "heldout_loglik": "log likelihood",
    "waic": "WAIC",
    "mae": "MAE",
    "coherence": "coherence",
}
_DECIMALS = {"heldout_loglik": 3, "waic": 0, "mae": 2, "coherence": 3}
_NO_TEXT = UNTESTED, "This project has no articles."


def claims(tables: Tables) -> pd.DataFrame:
    gains, ranks = tables["model_gains"], tables["region_ranks"]
    findings = {
        f"Scores do not clearly improve beyond {PAPER_TOPICS} topics": _plateau(tables),
        f"It takes {PAPER_TOPICS} topics to reach the best scores": _enough(tables),
        "joint predicts as well as counts-only": _matches(gains, "counts-only"),
        "joint predicts better than two-step": _beats(gains, "two-step", "heldout_loglik"),
        "The extra word routes improve prediction": _beats(gains, WITHOUT_ROUTES, "heldout_loglik"),
        "The extra word routes give better topics": _beats(gains, WITHOUT_ROUTES, "coherence"),
        "Dynamics differ by topic": _dynamics(tables["topics"]),
        "The news predicts the counts": _honesty(tables),
        f"The highest weights are in {', '.join(PAPER_HIGHEST)}": _leading(ranks, PAPER_HIGHEST),
        f"The lowest weights are in {', '.join(PAPER_LOWEST)}": _leading(ranks[::-1], PAPER_LOWEST),
        "Not in the paper: the MAE is below the drift predictor's": _beats(gains, "drift", "mae"),
    }
    rows = [(claim, *finding) for claim, finding in findings.items()]
    return pd.DataFrame(rows, columns=["claim", "verdict", "finding"])


def gain_text(measure: str, gain: float, low: float, high: float) -> str:
    gain_figure, low_figure, high_figure = (
        number(value, _DECIMALS[measure], "+") for value in (gain, low, high)
    )
    return gain_figure if pd.isna(low) else f"{gain_figure} ({low_figure} to {high_figure})"


def _plateau(tables: Tables) -> Finding:
    gains = tables["size_gains"].query("measure == 'heldout_loglik'")
    sizes = {*gains["topics"], *gains["against_topics"]}
    if PAPER_TOPICS not in sizes or max(sizes) == PAPER_TOPICS:
        return UNTESTED, f"It needs fits with {PAPER_TOPICS} topics and with more."
    best = gains["topics"].iloc[0]
    if best == PAPER_TOPICS:
        return HOLDS, f"{best} topics have the best log likelihood."
    over_paper = gains[gains["against_topics"] == PAPER_TOPICS]
    verdict, figures = _verdict(
        over_paper, best < PAPER_TOPICS or not (over_paper["low"] > 0).any()
    )
    return verdict, f"{best} topics have the best log likelihood. Over {PAPER_TOPICS}: {figures}"


def _enough(tables: Tables) -> Finding:
    gains, chosen = tables["size_gains"], len(tables["topics"])
    sizes = {*gains["topics"], *gains["against_topics"]}
    if PAPER_TOPICS not in sizes or min(sizes) == PAPER_TOPICS or gains["low"].isna().any():
        return UNTESTED, f"It needs two masks, and fits with {PAPER_TOPICS} topics and with fewer."
    verdict = HOLDS if chosen >= PAPER_TOPICS else FAILS
    return verdict, f"No number of topics clearly improves on {chosen}."


def _matches(gains: pd.DataFrame, rival: str) -> Finding:
    rows = gains[gains["against"] == rival]
    is_worse = (rows.loc[rows["measure"] != "waic", "high"] < 0).any()
    return _verdict(rows, not is_worse) if len(rows) else _NO_TEXT


def _beats(gains: pd.DataFrame, rival: str, measure: str) -> Finding:
    about_words = gains["measure"] == "coherence"
    rows = gains[(gains["against"] == rival) & (about_words == (measure == "coherence"))]
    is_better = (rows.loc[rows["measure"] == measure, "low"] > 0).any()
    return _verdict(rows, is_better) if len(rows) else _NO_TEXT


def _verdict(gains: pd.DataFrame, holds: bool) -> Finding:
    figures = "; ".join(
        f"{MEASURE_NAMES[row.measure]} {gain_text(row.measure, row.gain, row.low, row.high)}"
        for row in gains.itertuples()
    )
    if gains["low"].isna().any():
        return UNTESTED, f"Gain in {figures}. One mask gives no interval."
    return HOLDS if holds else FAILS, f"Gain in {figures}."


def _dynamics(topics: pd.DataFrame) -> Finding:
    """One 95% interval in twenty would miss a shared τ by chance."""
    topics = topics[topics["dynamics"] != "minor"]
    if len(topics) < 2 or (topics["smoothness_low"] == topics["smoothness_high"]).any():
        return UNTESTED, "It needs two main topics, and enough sweeps to give each τ an interval."
    unusual = int((topics["dynamics"] != "typical").sum())
    chance = stats.binom.sf(unusual - 1, len(topics), 0.05)
    smoothness = topics["smoothness"]
    return HOLDS if chance < 0.05 else FAILS, (
        f"Among the {len(topics)} main topics τ runs from {number(smoothness.min(), 1)} to "
        f"{number(smoothness.max(), 1)}. For {unusual} of them its 95% interval leaves out their "
        f"median, {number(smoothness.median(), 1)}."
    )


def _honesty(tables: Tables) -> Finding:
    if "topic_honesty" not in tables:
        return _NO_TEXT
    [check] = tables["topic_honesty"].itertuples()
    return {ASSOCIATED: HOLDS, NO_GAIN: FAILS}.get(check.verdict, UNTESTED), check.sentence


def _leading(ranks: pd.DataFrame, named: tuple[str, ...]) -> Finding:
    regions = ranks["region"].str.casefold()
    wanted = {name.casefold() for name in named}
    ours = f"Ours are {', '.join(ranks['region'].head(len(named)))}"
    if not wanted <= set(regions):
        return UNTESTED, f"These are not London's boroughs. {ours}."
    shared = len(wanted & set(regions.head(len(named))))
    return HOLDS if shared == len(named) else FAILS, f"{ours}: {shared} of the {len(named)}."
