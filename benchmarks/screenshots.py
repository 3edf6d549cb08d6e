"""Retake the manual's screenshots.

uv run python benchmarks/screenshots.py
"""

import io
import itertools
import sys
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from PIL import Image
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from support.browser import FLAGS, Tab, find_chromium, serving  # noqa: E402

FOLDER = ROOT / "assets" / "screenshots"


def save(tab: Tab, name: str) -> None:
    tab.page.mouse.move(50, 20)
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

    watch(6)
    watch(2.5, lambda: [tab.nudge("bound", "ArrowLeft") for _ in range(2)])
    tab.type("bound", 20)
    with tab.prior_gallery() as gallery:
        watch(1.5)
        of_gallery = pictures[-1]
        gallery.locator(".choice-gaussian").click()
        gallery.locator("#control-maximum_likelihood input").click()
        watch(1)
    watch(4)
    palette = pictures[-1].copy()
    palette.paste(of_gallery.crop((170, 80, 1024, 300)), (170, 60))
    palette = palette.quantize(128)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    durations = [round(1000 * (b - a)) for a, b in itertools.pairwise([*times, times[-1] + 1])]
    first.save(FOLDER / "page.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def main() -> None:
    with sync_playwright() as playwright, serving() as address:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright), args=FLAGS)
        tab = Tab(browser, address)
        tab.until_converged("flat", "jeffreys")
        tab.page.wait_for_timeout(5000)
        tab.page.close()
        animate(tab := Tab(browser, address))
        tab.page.close()

        tab = Tab(browser, address)
        tab.until_finished()
        tab.act("pin flat")
        tab.type("bound", 5)
        tab.open_view("compare")
        tab.until(lambda: "3. " in tab.text(".table-ranking"))
        save(tab, "compare")

        tab = Tab(
            browser, address + "?theme=dark&source=motorcycle&priors=flat,gaussian,gp&tab=prior"
        )
        tab.until(lambda: len(tab.marks("prior", "band")) == 6)
        tab.until_finished()
        save(tab, "prior")

        beliefs = quote('["x=2: 1 to 2", "increasing in x from 2 to 8", "below 8"]')
        canvas = "?source=canvas-curve&priors=gaussian,gp&hidden=8&maximum_likelihood=false"
        tab = Tab(browser, f"{address}{canvas}&edit=&drawing=interval&beliefs={beliefs}")
        tab.until_finished()
        save(tab, "beliefs")

        methods = "mcmc,laplace-approximation,mean-field,dropout"
        clusters = "?source=two-clusters&priors=gaussian&hidden=8&maximum_likelihood=false"
        tab = Tab(browser, f"{address}{clusters}&methods={methods}&layout=columns&beyond=25")
        tab.until_finished()
        save(tab, "approximations")

        tab = Tab(browser, address + "?lesson=hmc-and-metropolis&lesson_step=3")
        tab.until_finished()
        save(tab, "sampler")


if __name__ == "__main__":
    main()
