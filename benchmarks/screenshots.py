"""Retake the manual's screenshots.

uv run python benchmarks/screenshots.py
"""

import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from support.browser import FLAGS, Tab, find_chromium, serving  # noqa: E402


def save(tab: Tab, name: str) -> None:
    tab.page.mouse.move(600, 20)
    tab.page.wait_for_timeout(2500)
    tab.page.screenshot(path=ROOT / "assets" / "screenshots" / f"{name}.png")


def main() -> None:
    with sync_playwright() as playwright, serving() as address:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright), args=FLAGS)
        tab = Tab(browser, address)
        tab.until_converged("flat", "jeffreys")
        save(tab, "fit")

        tab.act("pin flat")
        tab.type("bound", 5)
        tab.press("Compare")
        tab.until(lambda: "3. " in tab.text(".table-ranking"))
        save(tab, "compare")

        tab = Tab(
            browser, address + "?theme=dark&source=motorcycle&priors=flat,gaussian,gp&tab=prior"
        )
        tab.until(lambda: len(tab.marks("prior", "band")) == 6)
        tab.page.locator("button", has_text="Continue").wait_for(timeout=180_000)
        save(tab, "prior")


if __name__ == "__main__":
    main()
