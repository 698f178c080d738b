import shutil

import pytest

from oracle import absent

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or absent("chromium is not installed")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        absent("playwright is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens a report. No page may complain in the console, or ask for anything but itself."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(20_000)
    complaints, requested, opened = [], set(), set()
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: requested.add(request.url.partition("#")[0]))

    def visit(path, fragment=""):
        opened.add(path.as_uri())
        page.goto(path.as_uri() + fragment)
        page.wait_for_selector("body[data-ready]")
        return page

    yield visit
    page.close()
    assert complaints == []
    assert requested == opened


@pytest.fixture
def written(tmp_path):
    def written(report):
        report.write(tmp_path / "report.html")
        return tmp_path / "report.html"

    return written
