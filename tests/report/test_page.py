import pandas as pd
import pytest

from crimecast.flows.backtest import backtest
from crimecast.report.page.figures import Figure, write_figures
from crimecast.report.page.shell import Heading
from tests.projects import incidents, make_project, read
from tests.report.towns import FORMULA, IMAGE, SCRIPT


def settle(page):
    page.wait_for_function("!document.querySelector('[aria-busy]')")


def test_the_first_screen_answers_the_four_questions(town, visit):
    rows, finished = town
    page = visit(finished.folder / "report.html")
    week = rows["date"].between("2024-03-03", "2024-03-09").sum()
    assert f"3–9 Mar 2024\n\n{week}\n" in page.inner_text(".tiles")
    assert f"As of 12 Mar 2024. Run {finished.run_id}." in page.inner_text("header")
    assert len(page.locator(".answers dd").all()) == 4
    assert f"{FORMULA}, {IMAGE}" in page.inner_text(".alerts")
    assert "13–15 Mar 2024 are provisional" in page.inner_text("aside")
    assert "Enforcement data" not in page.inner_text("main")
    assert "revised data" in page.inner_text("#trust")
    assert page.locator(".chart svg").count() == page.locator(".chart").count() == 8
    page.click("nav >> text=Data quality")
    assert page.locator(".banner").bounding_box()["y"] == 0


def test_the_controls_show_the_figures_in_the_files(town, visit):
    rows, finished = town
    page = visit(finished.folder / "report.html")
    page.select_option("#compstat-area", label=IMAGE)
    theirs = rows.query("district == @IMAGE and offence == @SCRIPT")["date"]
    shown = page.locator("#by-type tr", has_text=SCRIPT).locator("td").all_inner_texts()
    assert int(shown[3]) == theirs.between("2024-02-11", "2024-03-09").sum()
    assert int(shown[4]) == theirs.between("2023-02-12", "2023-03-11").sum()

    page.select_option("#map-type", label=SCRIPT)
    page.select_option("#map-view", index=1)
    hot = read(finished, "hot_spots").query("periods == 28 and crime_type == @SCRIPT")
    ranked = page.locator("#ranking tr", has_text="No.").all_inner_texts()
    assert len(ranked) == len(hot) > 1
    for text, row in zip(ranked, hot.itertuples(), strict=True):
        assert f"({row.region})\t{row.mean:.1f}\t" in text

    page.locator("#ranking button").nth(1).press("Enter")
    region = hot["region"].iloc[1]
    assert region in page.inner_text("#region-name")
    totals = read(finished, "totals").query("periods == 28 and crime_type == @SCRIPT")
    total = totals.set_index("area").loc[region]
    assert f"{total['q10']} to {total['q90']} (80%)" in page.inner_text("#region-forecast")
    assert "Long-run rate" in page.inner_text("#region-parts")

    settle(page)
    page.locator("#map .regions_marks path").first.click()
    assert totals.query("level == 'region'")["area"].min() in page.inner_text("#region-name")

    page.select_option("#test", index=1)
    score = read(finished, "scores").query("model == 'ccc-count' and horizon == 7")["deviance"]
    assert f"{score.item():.3f}" in page.inner_text(".test:visible tr.strong")
    for name in ("forecast-type", "compstat-type", "compstat-order", "map-region"):
        page.select_option(f"#{name}", index=1)
    settle(page)


def test_topics_can_be_searched_and_their_headlines_stay_text(town, visit):
    page = visit(town[1].folder / "report.html")
    topics = page.locator("#topic-list button")
    assert topics.count() == 3
    page.fill("#topic-search", "Jewellery")
    assert "jewellery" in page.inner_text("#topic-words")
    assert SCRIPT + IMAGE in page.inner_text("#topic-headlines")
    page.fill("#topic-search", "(no such word")
    assert topics.count() == 0
    settle(page)
    page.locator("#correlations .mark-rect path").first.hover(force=True)
    assert FORMULA in page.inner_text("#vg-tooltip-element")
    assert page.locator("img, a[href^='javascript'], main script").count() == 0


def test_a_phone_shows_one_span_at_a_time_without_scrolling_sideways(town, visit):
    page = visit(town[1].folder / "report.html", width=360)
    page.select_option("#compstat-span", label="Year to date")
    assert page.locator("#by-type tr").first.locator("td:visible").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_short_history_without_shapes_says_what_it_cannot_do(village, visit):
    page = visit(village.folder / "report.html")
    text = page.inner_text("main")
    assert "too little history to test the forecasts" in text
    assert "Last year is not covered" in text
    assert "Enforcement data is turned on" in text
    assert "does not split its forecast" in text
    assert "Simulated" not in page.inner_text("body")
    assert page.locator("#map").count() == 0
    assert page.locator("#ranking th").all_inner_texts() == ["Area 7", "South", "North"]


@pytest.mark.usefixtures("prefect_server")
def test_a_backtest_has_a_page_that_says_when_a_baseline_wins(tmp_path, visit):
    folder = make_project(tmp_path, incidents(days=60))
    first, last = pd.Timestamp("2024-02-15").date(), pd.Timestamp("2024-02-29").date()
    finished = backtest(folder, first, last, [1], ["last-year"])
    page = visit(finished.folder / "report.html")
    assert "did at least as well as last-year" in page.inner_text(".lead")
    assert page.locator(".chart svg").count() == 2


def test_a_page_of_figures_keeps_labels_as_text(tmp_path, visit):
    rows = pd.DataFrame({"label": [SCRIPT, IMAGE], "size": [1.5, None]})
    encoding = {"x": {"field": "label"}, "y": {"field": "size", "type": "quantitative"}}
    figure = Figure(SCRIPT, IMAGE, {"mark": "bar", "encoding": encoding}, rows, rows)
    write_figures(tmp_path / "page.html", Heading(IMAGE, "", simulated=True), [figure])
    page = visit(tmp_path / "page.html")
    assert page.locator("td").all_inner_texts() == [SCRIPT, "1.500", IMAGE, "–"]
    assert page.locator(".chart .mark-rect path").count() == 1
