"""How long each question takes, and how the evidence's stated error compares with its spread.

uv run python benchmarks/questions.py [--seeds N]
"""

import argparse
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import priorscope

EVIDENCE: dict[str, tuple[str, dict[str, Any]]] = {
    "Iris sepal length, `flat`": ("iris", {"inputs": "sepal_length", "prior": "flat"}),
    "Iris sepal length, `jeffreys`": ("iris", {"inputs": "sepal_length", "prior": "jeffreys"}),
    "Iris, four inputs, `flat`": ("iris", {"prior": "flat"}),
    "Iris, four inputs, `ard`": ("iris", {"prior": "ard"}),
    "Motorcycle, `gaussian`": ("motorcycle", {"prior": "gaussian"}),
}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    found = work()
    return time.perf_counter() - started, found


def evidence(seeds: int) -> None:
    print("| Two units | Log evidence | Stated error | Spread between seeds | Seconds |")
    print(f"|{' --- |' * 5}")
    for name, (data, options) in EVIDENCE.items():
        results = [
            priorscope.fit(data, seed=seed + 1, max_iterations=16, **options)
            for seed in range(seeds)
        ]
        results[0].evidence(effort=0.1)  # which may compile
        seconds, found = zip(*(timed(each.evidence) for each in results), strict=True)
        logs, errors = np.array([(each.log, each.error) for each in found]).T
        figures = f"{logs.mean():.2f} | {np.sqrt(np.mean(errors**2)):.2f} | {logs.std(ddof=1):.2f}"
        print(f"| {name} | {figures.replace('-', '−')} | {np.median(seconds):.1f} |", flush=True)


def others() -> None:
    questions = "effects", "checks", "sensitivity"
    print(
        f"\n| Seconds, for `ard` with 8 units | {' | '.join(questions).title()} |\n|{' --- |' * 4}"
    )
    for data in "motorcycle", "pima", "concrete":
        result = priorscope.fit(data, prior="ard", hidden=8, max_iterations=512)
        cells = [
            timed(lambda each=each, result=result: result.answers(each))[0] for each in questions
        ]
        print(f"| {data} | {' | '.join(f'{each:.1f}' for each in cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    warnings.simplefilter("ignore", priorscope.PriorscopeWarning)
    evidence(parser.parse_args().seeds)
    others()


if __name__ == "__main__":
    main()
