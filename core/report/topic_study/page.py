"""The study's figures, in the paper's order."""

from typing import Any

import pandas as pd

from crimecast.report.page.figures import Figure
from crimecast.report.page.formats import percent
from crimecast.report.topic_study.claims import MEASURE_NAMES, gain_text
from crimecast.report.topic_study.tables import MAIN_SHARE, TOPICS_SHOWN, Tables

_WORDS_SHOWN = 12
_REGIONS_AT_EACH_END = 8
_SMOOTHNESS_SHOWN = 30
_DATE = {
    "field": "date",
    "type": "temporal",
    "title": None,
    "scale": {"type": "utc"},
    "axis": {"format": "%b %Y", "tickCount": 5},
}
_GAINS = "A gain above zero is better, on the same masks, and has a 95% interval."


def figures(tables: Tables, model: str) -> list[Figure]:
    size = len(tables["topics"])
    means, scores = tables["mean_scores"], tables["topic_scores"]
    at_size = means["topics"].isna() | (means["topics"] == size)
    return [
        Figure(
            "The paper's claims",
            f"{_GAINS} One model beats another only if that interval is above zero.",
            table=tables["claims"],
        ),
        Figure(
            "How many topics",
            f"Held-out log likelihood of {model}, a line for each mask. The study goes on with "
            f"{size} topics, the fewest on which no other number clearly improves.",
            _sizes_chart(),
            scores[scores["model"] == model],
            _scores(means[means["model"] == model]),
        ),
        Figure(
            "The best number of topics against the others",
            _GAINS,
            table=_gains(tables["size_gains"]),
        ),
        Figure(
            "The models compared",
            "Means over the masks. Lower is better for MAE, and higher for the rest. WAIC is not "
            "to be trusted where many cells pass its variance limit. The last two rows are simple "
            "predictors that the paper does not try. They have no uncertainty in their means, "
            "which costs them log likelihood, so judge them by MAE.",
            table=_scores(means[at_size]),
        ),
        Figure(f"{model} against the others", _GAINS, table=_gains(tables["model_gains"])),
        *_predictions(tables["three_regions"]),
        _topics(tables),
        _timelines(tables),
        _regions(tables["region_ranks"]),
        _smoothness(tables["topics"]),
    ]


def _amount(field: str, title: str | None, **scale: Any) -> dict[str, Any]:
    return {"field": field, "type": "quantitative", "title": title, "scale": scale}


def _name(field: str, **more: Any) -> dict[str, Any]:
    return {"field": field, "type": "nominal", "title": None, "sort": None, **more}


def _sizes_chart() -> dict[str, Any]:
    encoding = {
        "x": {"field": "topics", "type": "ordinal", "title": "Topics", "axis": {"labelAngle": 0}},
        "y": _amount("heldout_loglik", "Log likelihood a count", zero=False),
        "color": _name("mask", title="Mask"),
    }
    return {"height": 220, "mark": {"type": "line", "point": True}, "encoding": encoding}


def _scores(means: pd.DataFrame) -> pd.DataFrame:
    names = {"model": "model", "topics": "topics", **MEASURE_NAMES}
    names["waic_unreliable_share"] = "share past WAIC's limit"
    return means[list(names)].rename(columns=names).dropna(axis=1, how="all")


def _gains(gains: pd.DataFrame) -> pd.DataFrame:
    rows: dict[str, dict[str, str]] = {}
    for row in gains.itertuples():
        against = row.against if row.against != row.model else f"{row.against_topics} topics"
        cells = rows.setdefault(
            against, {"against": against} | dict.fromkeys(MEASURE_NAMES.values(), "")
        )
        cells[MEASURE_NAMES[row.measure]] = gain_text(row.measure, row.gain, row.low, row.high)
    table = pd.DataFrame(list(rows.values()))
    return table.loc[:, (table != "").any()]


def _predictions(rows: pd.DataFrame) -> list[Figure]:
    observed = {
        "transform": [{"aggregate": [], "groupby": ["date", "observed", "held_out"]}],
        "mark": {"type": "point", "color": "black", "size": 24, "strokeWidth": 1, "opacity": 1},
        "encoding": {
            "y": _amount("observed", "Crimes", zero=False),
            "fill": {"condition": {"test": "datum.held_out", "value": "black"}, "value": None},
        },
    }
    predicted = {
        "mark": {"type": "line", "strokeWidth": 1.5},
        "encoding": {"y": _amount("mean", "Crimes", zero=False), "color": _name("model")},
    }
    chart = {"height": 200, "encoding": {"x": _DATE}, "layer": [predicted, observed]}
    caption = "Lines are fits to the first mask. Dots are counts, filled where they were hidden."
    return [
        Figure(f"Predicted and observed: {region}", caption, chart, own)
        for region, own in rows.groupby("region", sort=False)
    ]


def _topics(tables: Tables) -> Figure:
    shown = tables["topics"].head(TOPICS_SHOWN).set_index("topic_id")
    table = pd.DataFrame({"topic": shown.index, "of crime": shown["crime_share"].map(_share)})
    title = "The topics with the largest shares of crime"
    if "topic_words" not in tables:
        caption = "With no text, a topic is named by the regions where it is concentrated."
        return Figure(title, caption, table=table.assign(regions=shown["label"]))
    words = tables["topic_words"].query("rank <= @_WORDS_SHOWN")
    headlines = tables["topic_headlines"].groupby("topic_id")["title"].first()
    table["of words"] = shown["word_share"].map(_share)
    table["chains' agreement"] = shown["chain_agreement"]
    table["top words"] = words.groupby("topic_id")["word"].agg(" ".join)
    table["example"] = headlines.reindex(table.index).fillna("")
    common = " ".join(words.loc[words["topic_id"].isna(), "word"])
    caption = f"{tables['topic_honesty']['sentence'].item()} Common to all articles: {common}."
    return Figure(title, caption, table=table)


def _share(share: float) -> str:
    return percent(share, 1)


def _named(topics: pd.DataFrame) -> pd.DataFrame:
    return topics.assign(name=topics["topic_id"].astype("str") + ". " + topics["label"])


def _timelines(tables: Tables) -> Figure:
    names = _named(tables["topics"].head(TOPICS_SHOWN))[["topic_id", "name"]]
    share = _amount("share", None) | {"axis": {"format": "~%", "tickCount": 3}}
    band = {"y": share | {"field": "low"}, "y2": {"field": "high"}}
    layers = [
        {"mark": {"type": "area", "opacity": 0.2}, "encoding": band},
        {"mark": {"type": "line", "strokeWidth": 1.5}, "encoding": {"y": share}},
    ]
    chart = {
        "facet": _name(
            "name", sort={"field": "topic_id"}, header={"labelLimit": 280, "labelFontSize": 12}
        ),
        "columns": 3,
        "resolve": {"scale": {"y": "independent"}},
        "spec": {"width": 250, "height": 80, "encoding": {"x": _DATE}, "layer": layers},
    }
    caption = "Each topic's share of each period, with a 95% interval. Their scales differ."
    return Figure("Their timelines", caption, chart, names.merge(tables["topic_timelines"]))


def _regions(ranks: pd.DataFrame) -> Figure:
    agreement = ranks["weight_rank"].corr(ranks["total_rank"]) if len(ranks) > 1 else 1
    ends = pd.concat([ranks.head(_REGIONS_AT_EACH_END), ranks.tail(_REGIONS_AT_EACH_END)])
    ends = ends.drop_duplicates("region")
    table = {
        "region": ends["region"],
        "mean weight": ends["weight"],
        "rank": ends["weight_rank"],
        "95% interval": ends["rank_low"].astype("str") + " to " + ends["rank_high"].astype("str"),
        "rank in the topics above": ends["leading_topics_rank"],
        "crimes": ends["total"].astype(float),
        "rank by crimes a period": ends["total_rank"],
    }
    caption = (
        "A weight is the crimes that a period would have, were that the only topic, so it rises "
        f"with a region's raw total. The two rankings have a correlation of {agreement:.3f}."
    )
    return Figure("The highest and lowest weights", caption, table=pd.DataFrame(table))


def _smoothness(topics: pd.DataFrame) -> Figure:
    shown = _named(topics[topics["dynamics"] != "minor"].head(_SMOOTHNESS_SHOWN))
    tau = _amount("smoothness", "τ", type="log", nice=False, padding=12)
    interval = {"x": tau | {"field": "smoothness_low"}, "x2": {"field": "smoothness_high"}}
    chart = {
        "height": 20 * len(shown),
        "encoding": {"y": _name("name", axis={"labelLimit": 300}), "color": _name("dynamics")},
        "layer": [
            {"mark": "rule", "encoding": interval},
            {"mark": {"type": "circle", "opacity": 1}, "encoding": {"x": tau}},
        ],
    }
    caption = (
        f"The median and 95% interval for {len(shown)} of the main topics, which hold "
        f"{MAIN_SHARE:.0%} of the words, or with no text of the crime. topics.csv has every topic. "
        "A small τ is bursty, and a large one smooth. Short chains make the intervals too narrow."
    )
    return Figure("Smoothness τ by topic", caption, chart, shown.sort_values("smoothness"))
