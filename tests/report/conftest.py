import shutil

import pytest
from playwright.sync_api import sync_playwright

from crimecast.flows.run import run
from tests.report.towns import write_town, write_village


@pytest.fixture(scope="session")
def town(tmp_path_factory, prefect_server):
    """The raw rows, and a finished run of a project that uses every part of the briefing."""
    folder = tmp_path_factory.mktemp("town")
    return write_town(folder), run(str(folder))


@pytest.fixture(scope="session")
def village(tmp_path_factory, prefect_server):
    """A finished run of the least that can be forecast."""
    return run(write_village(tmp_path_factory.mktemp("village")))


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a file offline. Any other request, dialog, warning or error fails the test."""
    context, problems = browser.new_context(offline=True, timezone_id="Pacific/Honolulu"), []

    def visit(path, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.route(lambda url: url != path.as_uri(), lambda route: route.abort())
        page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("dialog", lambda dialog: (problems.append("a script ran"), dialog.dismiss()))
        page.goto(path.as_uri())
        page.wait_for_function("!document.querySelector('[aria-busy]')")
        return page

    yield visit
    context.close()
    assert problems == []
