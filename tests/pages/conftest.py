import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browsing import launch, serving


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        found = launch(playwright)
        if found is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                "no Chromium on PATH or in LOGREG_LAB_BROWSER"
            )
        expect.set_options(timeout=30_000)
        yield found
        found.close()


@pytest.fixture
def window(browser):
    """Fails the test if a page asks for anything from another host, or for an image that a user's text names."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        asked = []
        context.on("request", lambda request: asked.append(request.url))
        yield context
    local = ("http://127.0.0.1:", "blob:", "data:", "file:")
    assert [url for url in asked if not url.startswith(local) or url.endswith("/nothing.png")] == []


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path / "home") as running:
        yield running
        assert "Traceback" not in running.log.read_text()
        assert "Warning" not in running.log.read_text()


@pytest.fixture
def page(window, server):
    tab = window.new_page()
    tab.goto(server.url)
    expect(tab.locator(".js-plotly-plot")).to_have_count(2, timeout=120_000)
    return tab
