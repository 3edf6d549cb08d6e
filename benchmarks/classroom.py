"""A hundred visitors on one server, over loopback. Run nothing else meanwhile.

uv run python benchmarks/classroom.py [--visitors N] [--arrivals SECONDS ...]
"""

import argparse
import asyncio
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
from tornado.httpclient import AsyncHTTPClient

from visitor import Visitor

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.browser import SCRIPTS, serving  # noqa: E402

TOGETHER_SECONDS = 5
CHANGES, SECONDS_BETWEEN = 4, 10
SECONDS_TO_FORGET = 45  # Bokeh ends a closed tab's session within about half a minute
BOUNDS = [f"{float(f'{10**at:.2g}'):g}" for at in np.arange(0.3, 2.01, 0.05)]  # the slider's stops


def megabytes() -> str:
    servers = psutil.Process().children(recursive=True)
    return f"{sum(each.memory_info().rss for each in servers) / 2**20:,.0f} MB"


def report(label: str, seconds: list[float]) -> None:
    median, slow, worst = np.quantile(seconds, [0.5, 0.95, 1])
    quick = np.mean(np.less(seconds, 2))
    print(
        f"| {label} | {len(seconds)} | {median:.2f} | {slow:.2f} | {worst:.2f} | {quick:.0%} |",
        flush=True,
    )


async def after(seconds: float, action):
    await asyncio.sleep(seconds)
    return await action


async def explore(visitor: Visitor, rng: np.random.Generator) -> list[float]:
    bounds = rng.choice(
        [each for each in BOUNDS if each not in ("20", "50")], CHANGES, replace=False
    )
    return [
        await after(rng.uniform(0, 2 * SECONDS_BETWEEN), visitor.change_bound(each))
        for each in bounds
    ]


async def one_class(address: str, count: int, arrival: int, rng: np.random.Generator) -> None:
    visitors = [Visitor(address) for _ in range(count)]
    joins = (after(rng.uniform(0, arrival), each.join()) for each in visitors)
    report(f"Joining, within {arrival} s", await asyncio.gather(*joins))
    await asyncio.sleep(SECONDS_BETWEEN)
    told = (after(rng.uniform(0, TOGETHER_SECONDS), each.change_bound("50")) for each in visitors)
    report(f"The same change, within {TOGETHER_SECONDS} s", await asyncio.gather(*told))
    own = await asyncio.gather(*map(explore, visitors, rng.spawn(count)))
    report(f"Changes of their own, every {SECONDS_BETWEEN} s", list(np.concatenate(own)))
    crowded = megabytes()
    for visitor in visitors:
        visitor.leave()
    await asyncio.sleep(SECONDS_TO_FORGET)
    print(f"Memory with the class: {crowded}. After it has left: {megabytes()}.", flush=True)


async def measure(address: str, arguments: argparse.Namespace) -> None:
    AsyncHTTPClient.configure(None, max_clients=5 * arguments.visitors)
    print(
        "| Seconds to a curve | Cases | Median | 95% | Worst | Under 2 s |\n" + "| --- " * 6 + "|"
    )
    lecturer = Visitor(address)
    await lecturer.join()  # so that nothing is left to compile or import
    await asyncio.sleep(SECONDS_BETWEEN)
    report("A change, alone", [await after(2, lecturer.change_bound(each)) for each in BOUNDS[:5]])
    await asyncio.sleep(5)
    print(f"Memory before: {megabytes()}.")
    rng = np.random.default_rng(0)
    for arrival in arguments.arrivals:
        await one_class(address, arguments.visitors, arrival, rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=100)
    about = "one class for each, which arrives within that many seconds"
    parser.add_argument("--arrivals", type=int, nargs="+", default=[30], help=about)
    arguments = parser.parse_args()
    subprocess.run([SCRIPTS / "priorscope", "compile"], check=True, capture_output=True)
    with serving() as address:
        asyncio.run(measure(address, arguments))


if __name__ == "__main__":
    main()
