"""How quickly the page answers, measured in Chromium. Run nothing else meanwhile.

uv run python benchmarks/page.py [cold] [warm] [tabs] [controls] [beliefs] [motion]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import quote

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.browser import FLAGS, LAPTOP, SCRIPTS, Tab, find_chromium, serving

REPEATS = 7
EMPTY_PAGE = """
import sys, panel as pn
pn.serve(lambda: pn.pane.HTML("Empty"), port=int(sys.argv[-1]), address="127.0.0.1",
         websocket_origin=f"localhost:{sys.argv[-1]}", show=False)
"""
CURVES = """(labels) => labels.map(label => [...document.querySelectorAll(".part-fit")]
    .flatMap(part => part.chart.facets).flatMap(each => each.marks)
    .find(each => each.label === label)?.columns.y.join())"""
HAS_CURVES = f"({CURVES})(['Flat', 'Jeffreys']).every(Boolean)"
# Notes the browser's own time whenever new curves of those runs have been painted.
WATCH = f"""labels => {{
    let last = ({CURVES})(labels)
    window.watcher?.disconnect()
    window.painted = []
    for (const kind of ["keydown", "click"])
        addEventListener(kind, () => (window.edited = performance.now()), {{ once: true }})
    window.watcher = new MutationObserver(() => {{
        const now = ({CURVES})(labels)
        if (!now.every((each, at) => each && each !== last[at])) return
        painted.push(performance.now())
        last = now
    }})
    watcher.observe(document.documentElement, {{ attributeFilter: ["data-painted"] }})
}}"""
PRIOR_DRAWS = """() => document.querySelector(".part-fit").chart.facets
    .filter(facet => facet.title === "Before the data" && facet.marks.length)
    .map(facet => facet.marks.find(mark => mark.shape === "draw")?.columns.y.join())"""
WATCH_PRIORS = WATCH.replace(f"({CURVES})(labels)", f"({PRIOR_DRAWS})()")
DRAGS = {
    "an interval on iris": ("", "virginica sepal_length=6: 0.4 to 0.6", ["Up", "Down"]),
    "a rise on iris": ("", "virginica increasing in sepal_length from 5 to 7", ["Left", "Right"]),
    "a floor on motorcycle": (
        "source=motorcycle&priors=ard,gaussian&hidden=4",
        "above -150",
        ["Down", "Up"],
    ),
}


def report(label: str, values: list[float], unit: str = " s") -> None:
    spread = f" ({min(values):.2f} to {max(values):.2f})" if len(values) > 1 else ""
    print(f"| {label} | {statistics.median(values):.2f}{unit}{spread} |", flush=True)


def wait_for(page: Page, expression: str) -> None:
    page.wait_for_function(expression, polling=20, timeout=120_000)


def from_the_command(browser: Browser, conditions: list[str], **options: object) -> list[float]:
    page, seconds = browser.new_page(**LAPTOP), []
    started = time.perf_counter()
    with serving(**options) as address:
        page.goto(address)
        for condition in conditions:
            wait_for(page, condition)
            seconds.append(time.perf_counter() - started)
        page.close()
    return seconds


def cold(browser: Browser) -> None:
    with tempfile.TemporaryDirectory() as cache:
        conditions = ["document.querySelector('.card-flat .state')?.textContent == 'Compiling'"]
        environment = os.environ | {"PRIORSCOPE_CACHE_DIR": cache}
        shown, curves = from_the_command(browser, [*conditions, HAS_CURVES], env=environment)
    report("Cold start: command to the data and the compiler's progress", [shown])
    report("Cold start: command to first curves", [curves])


def warm(browser: Browser) -> None:
    report(
        "Command to first curves", [from_the_command(browser, [HAS_CURVES])[0] for _ in range(5)]
    )


def cpu_seconds(word: str) -> float:
    """Of the processes that this one started and that have the word in their command."""
    children = psutil.Process().children(recursive=True)
    living = (each for each in children if each.status() != psutil.STATUS_ZOMBIE)
    return sum(sum(each.cpu_times()[:2]) for each in living if word in " ".join(each.cmdline()))


def new_tab(browser: Browser, address: str, condition: str) -> list[float]:
    """Seconds on the clock, in the server and in the browser, whose cache is empty."""
    page, port = browser.new_page(**LAPTOP), f"--port {address.split(':')[-1].strip('/')}"
    time.sleep(1.5)
    before = cpu_seconds(port), cpu_seconds("chrom"), time.perf_counter()
    page.goto(address, wait_until="commit")
    wait_for(page, condition)
    waited = time.perf_counter() - before[2]
    seconds = [waited, cpu_seconds(port) - before[0], cpu_seconds("chrom") - before[1]]
    page.close()
    return seconds


def tabs(browser: Browser) -> None:
    with serving() as ours, serving((sys.executable, "-c", EMPTY_PAGE)) as empty:
        time.sleep(8)
        is_painted = f"document.documentElement.dataset.painted && {HAS_CURVES}"
        pages = [(ours, is_painted), (empty, "window.Bokeh?.documents[0]?.is_idle")]
        rounds = [[new_tab(browser, *each) for each in pages] for _ in range(REPEATS + 1)][1:]
    for place, what in enumerate(["time to first curves", "server CPU", "browser CPU"]):
        own, other = ([each[page][place] for each in rounds] for page in (0, 1))
        report(f"A new tab: {what}", own)
        report("&emsp;an empty Panel page", other)
        report("&emsp;ratio", [statistics.median(own) / statistics.median(other)], "")


def response(tab: Tab, labels: list[str], edit: Callable[[], None]) -> float:
    tab.page.wait_for_timeout(300)
    tab.until_finished()
    tab.page.wait_for_timeout(300)
    tab.page.evaluate(WATCH, labels)
    edit()
    wait_for(tab.page, "painted.length")
    return float(tab.page.evaluate("(painted[0] - edited) / 1000"))


def frames_while_dragging(tab: Tab, seconds: float = 3) -> float:
    """The slider moves on by one stop every 50 ms, there and back."""
    tab.page.evaluate(WATCH, ["Flat", "Jeffreys"])
    tab.page.locator("#slider-bound").evaluate(
        """async (slider, seconds) => {
            for (let step = 0; step < 20 * seconds; step++) {
                slider.value = 10 + Math.abs(step - 10 * seconds)
                slider.dispatchEvent(new Event("input", { bubbles: true }))
                await new Promise(resolve => setTimeout(resolve, 50))
            }
            slider.dispatchEvent(new Event("change", { bubbles: true }))
        }""",
        seconds,
    )
    return float(tab.page.evaluate("1000 * (painted.length - 1) / (painted.at(-1) - painted[0])"))


def controls(browser: Browser) -> None:
    with serving() as address:
        tab, both = Tab(browser, address), ["Flat", "Jeffreys"]
        for label, name, steps in ("bound", "bound", REPEATS), ("hidden units", "hidden", 2):
            keys = ["ArrowRight"] * steps + ["ArrowLeft"] * (steps if name == "hidden" else 0)
            times = [response(tab, both, partial(tab.nudge, name, key)) for key in keys]
            report(f"Change of {label} to new curves", times)
        times = []
        for added in "Independence Jeffreys", "Gaussian", "Laplace", "Hierarchical", "ARD":
            with tab.prior_gallery() as gallery:
                tile = gallery.locator(".choice-" + added.lower().replace(" ", "-"))
                times.append(response(tab, [added], tile.click))
                tile.click()
        report("Adding a prior to its first curve", times)
        rates = [frames_while_dragging(tab) for _ in range(3)]
        report("New curves while the bound is dragged", rates, " a second")
        tab.page.close()


def seconds_to_follow(tab: Tab, key: str) -> float:
    """From moving a belief's grip until every prior's draws are painted anew."""
    tab.until_finished()
    tab.page.wait_for_timeout(300)
    tab.page.evaluate(WATCH_PRIORS)
    tab.page.locator(".grip[tabindex='0']").first.press(key)
    wait_for(tab.page, "painted.length")
    return float(tab.page.evaluate("(painted[0] - edited) / 1000"))


def beliefs(browser: Browser) -> None:
    with serving() as address:
        for label, (query, belief, keys) in DRAGS.items():
            tab = Tab(browser, f"{address}?{query}&beliefs={quote(json.dumps([belief]))}")
            times = [seconds_to_follow(tab, f"Shift+Arrow{key}") for key in keys * 4]
            report(f"Moving {label} to new draws of the priors", times)
            tab.page.close()


def share_of_a_core(tab: Tab, seconds: float = 4) -> float:
    tab.page.wait_for_timeout(500)
    before = cpu_seconds("chrom")
    tab.page.wait_for_timeout(1000 * seconds)
    return 100 * (cpu_seconds("chrom") - before) / seconds


def motion(browser: Browser) -> None:
    with serving() as address:
        tab = Tab(browser, address)
        tab.until_finished()
        for label in "moving", "held still":
            shares = [share_of_a_core(tab) for _ in range(3)]
            report(f"The browser, with the prior's draws {label}", shares, "% of a core")
            tab.press("Hold still")
        tab.page.close()


def main() -> None:
    parts = {part.__name__: part for part in (cold, warm, tabs, controls, beliefs, motion)}
    subprocess.run([SCRIPTS / "priorscope", "compile"], check=True, capture_output=True)
    print("| Measure | Median (range) |\n| --- | --- |")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright), args=FLAGS)
        for name in sys.argv[1:] or parts:
            parts[name](browser)


if __name__ == "__main__":
    main()
