"""How quickly the page answers, measured in Chromium. Run nothing else meanwhile.

uv run python benchmarks/page.py
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from priorscope._registry import PRIORS
from support.browser import FLAGS, Tab, find_chromium, serving

REPEATS = 5
# Resolves, in the browser's own time, once a new non-empty curve has been painted.
WATCH = """([part, label]) => {
    const marks = () => part.chart.facets.flatMap(each => each.marks)
    const numbers = () => marks().find(each => each.label === label)?.columns.y.join()
    const before = numbers()
    let edited
    const note = () => { edited = performance.now() }
    for (const kind of ["keydown", "click"])
        document.addEventListener(kind, note, { once: true, capture: true })
    window.latency = new Promise(resolve => {
        const poll = () => {
            const now = numbers()
            if (now?.length && now !== before)
                requestAnimationFrame(() => resolve((performance.now() - edited) / 1000))
            else requestAnimationFrame(poll)
        }
        poll()
    })
}"""


def report(label: str, values: list[float], unit: str = "s") -> None:
    spread = f" ({min(values):.2f} to {max(values):.2f})" if len(values) > 1 else ""
    print(f"| {label} | {statistics.median(values):.2f} {unit}{spread} |", flush=True)


def first_curves(browser: Browser, environment: dict[str, str]) -> float:
    started = time.perf_counter()
    with serving(env=environment) as address:
        tab = Tab(browser, address)
        tab.until(lambda: tab.curve("flat"))
        seconds = time.perf_counter() - started
        tab.page.close()
    return seconds


def opening_view(browser: Browser, address: str) -> float:
    started = time.perf_counter()
    tab = Tab(browser, address)
    tab.until_converged("flat", "jeffreys")
    seconds = time.perf_counter() - started
    tab.page.close()
    return seconds


def response(tab: Tab, prior: str, edit: Callable[[], None]) -> float:
    tab.page.wait_for_timeout(500)
    tab.until_converged("flat", "jeffreys")
    tab.page.wait_for_timeout(500)
    tab.page.evaluate(WATCH, [tab.page.locator(".part-fit").element_handle(), PRIORS[prior].title])
    edit()
    return float(tab.page.evaluate("window.latency"))


def frame_rate(tab: Tab, seconds: float = 3) -> float:
    def painted() -> int:
        return int(tab.page.locator("#frame-link").get_attribute("data-painted"))

    before, started = painted(), time.perf_counter()
    tab.page.wait_for_timeout(1000 * seconds)
    return (painted() - before) / (time.perf_counter() - started)


def measure_controls(tab: Tab) -> None:
    for label, control in ("bound", "bound-slider"), ("hidden units", "hidden"):
        keys = ["ArrowRight", "ArrowLeft"] * 3
        times = [response(tab, "flat", lambda k=key, c=control: tab.nudge(c, k)) for key in keys]
        report(f"Change of {label} to the first new curve", times)
    added, times = "independence-jeffreys", []
    for _ in range(REPEATS):
        times.append(response(tab, added, lambda: tab.tick(added)))
        tab.tick(added)
        tab.until(lambda: not tab.card(added))
    report("Adding a prior to its first curve", times)
    tab.unfold("Sampler")
    tab.type("ess", 100_000)
    tab.until(lambda: "Sampling" in tab.card("flat"))
    report("Frames while both cores sample", [frame_rate(tab) for _ in range(REPEATS)], "a second")


def main() -> None:
    print("| Measure | Median (range) |\n| --- | --- |")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as cache:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright), args=FLAGS)
        environment = os.environ | {"PRIORSCOPE_CACHE_DIR": cache}
        report("Command to first curves, compiling", [first_curves(browser, environment)])
        report(
            "Command to first curves, later", [first_curves(browser, environment) for _ in "abc"]
        )
        with serving(env=environment) as address:
            times = [opening_view(browser, address) for _ in range(REPEATS)]
            report("Opening the page to both priors converged", times)
            measure_controls(Tab(browser, address))


if __name__ == "__main__":
    main()
