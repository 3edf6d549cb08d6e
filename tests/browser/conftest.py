import os
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from support.browser import FLAGS, Tab, find_chromium, serving


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        if not find_chromium(playwright):
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
        path = find_chromium(playwright)
        if not path:
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("Chromium was not found. Install it, or set CHROMIUM to its path.")
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="package")
def address(browser):
    with serving() as address:
        yield address


@pytest.fixture
def arrive(browser, address):
    """Opens fresh tabs, which must end with no console error and no request to another host."""
    tabs = []

    def open_tab(query="", **window):
        tabs.append(Tab(browser, address + query, **window))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.close()
    for tab in tabs:
        assert tab.errors == []
        assert [
            url for url in tab.requests if not url.startswith((address, "data:", "blob:"))
        ] == []


@pytest.fixture
def visit(arrive):
    """The same in Lee's own layout, which has a plot for every class and run."""
    return lambda query="?", **window: arrive(f"{query}&layout=columns", **window)


@pytest.fixture
def tab(visit):
    return visit()
