"""How much one visitor's heaviest requests delay another visitor. Run nothing else meanwhile.

uv run python benchmarks/fairness.py
"""

import asyncio
import itertools
import statistics
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from visitor import Visitor

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.browser import FLAGS, Tab, find_chromium, serving

ROWS, COLUMNS = 250_000, 20


class Bystander(threading.Thread):
    """Keeps changing the bound, and notes each wait under whatever is going on."""

    def __init__(self, address: str) -> None:
        super().__init__(daemon=True)
        self.address, self.during = address, "Joining"
        self.waits: dict[str, list[float]] = defaultdict(list)

    def run(self) -> None:
        asyncio.run(self.explore())

    async def explore(self) -> None:
        await (visitor := Visitor(self.address)).join()
        for step in itertools.count():
            if not (during := self.during):
                return
            self.waits[during].append(await visitor.change_bound(f"{2 + step / 100:g}"))
            await asyncio.sleep(0.3)


def as_csv(rows: int, columns: int) -> bytes:
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("x")
    return table.to_csv(index=False, float_format="%.5f").encode()


def upload(tab: Tab, name: str, content: bytes) -> float:
    started = time.perf_counter()
    tab.upload(name, content)
    tab.until(lambda: f"{name}. Regression" in tab.text(".data-status .strip"))
    return time.perf_counter() - started


def main() -> None:
    with sync_playwright() as playwright, serving() as address:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright), args=FLAGS)
        large, small = as_csv(ROWS, COLUMNS), as_csv(100, 2)
        heavy, light = (Tab(browser, f"{address}?tab=data&priors={each}") for each in ("ard", ""))
        (bystander := Bystander(address)).start()
        heavy.until(lambda: len(bystander.waits["Joining"]) > 3)
        bystander.during = "Nothing"
        alone = upload(light, "first.csv", small)
        heavy.page.wait_for_timeout(4000)
        bystander.during = f"Uploading {len(large) / 2**20:.0f} MB"
        upload(heavy, "large.csv", large)
        bystander.during = "Fitting those data"
        heavy.act("accept")
        heavy.until(lambda: heavy.curve("ard"), 300)
        bystander.during = "Exporting a report, four times"
        for _ in range(4):
            heavy.pick("Export", "Report")
        beside = upload(light, "second.csv", small)
        heavy.until(lambda: not heavy.text(".exporting"), 300)
        bystander.during = ""
        bystander.join()
    print("| While another visitor is | Changes | Median, s | Worst, s |\n" + "| --- " * 4 + "|")
    for during, waits in list(bystander.waits.items())[1:]:
        print(f"| {during} | {len(waits)} | {statistics.median(waits):.2f} | {max(waits):.2f} |")
    print(f"\nA small upload takes {alone:.2f} s alone, and {beside:.2f} s beside those exports.")


if __name__ == "__main__":
    main()
