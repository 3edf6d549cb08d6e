"""Retake the manual's screenshots.

uv run python benchmarks/screenshots.py
"""

import io
import itertools
import sys
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from support.browser import FLAGS, Tab, find_chromium, serving  # noqa: E402

FOLDER = ROOT / "assets" / "screenshots"


def save(tab: Tab, name: str) -> None:
    tab.page.mouse.move(600, 20)
    tab.page.wait_for_timeout(2500)
    tab.page.screenshot(path=FOLDER / f"{name}.png")


def animate(tab: Tab) -> None:
    """Each picture lasts as long as it did on the page."""
    pictures, times = [], []

    def watch(seconds: float, act: Callable[[], None] = lambda: None) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            act()
            times.append(time.monotonic())
            picture = Image.open(io.BytesIO(tab.page.screenshot())).convert("RGB")
            pictures.append(picture.resize((1024, 576), Image.Resampling.LANCZOS))

    watch(3.5)
    for button, seconds in ("Before the data", 2.5), ("After", 1):
        tab.press(button)
        watch(seconds)
    watch(2, lambda: [tab.nudge("bound", "ArrowLeft") for _ in range(3)])
    tab.type("bound", 20)
    watch(1.5, lambda: [tab.nudge("beyond") for _ in range(2)])
    watch(1.5)
    tab.nudge("beyond", "Home")
    tab.press("Network")
    watch(0.5)
    watch(2.5, lambda: tab.nudge("draw", "ArrowLeft"))
    palette = pictures[len(pictures) // 3].copy()
    palette.paste(pictures[-1].crop((200, 100, 1024, 300)), (200, 376))
    palette = palette.quantize(96)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    durations = [round(1000 * (b - a)) for a, b in itertools.pairwise([*times, times[-1] + 1])]
    first.save(FOLDER / "page.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def main() -> None:
    with sync_playwright() as playwright, serving() as address:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright), args=FLAGS)
        tab = Tab(browser, address)
        tab.until_converged("flat", "jeffreys")
        tab.page.wait_for_timeout(5000)
        animate(other := Tab(browser, address))
        other.page.close()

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
