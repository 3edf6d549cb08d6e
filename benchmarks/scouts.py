"""What the scouts gain where four chains can miss a mode, and what they cost where they cannot.

`verdicts` fits the flat prior to ripley with many seeds. A verdict of "converged" is false if any
probability misses the reference posterior by more than LIMIT. `cost` times easy runs with and
without scouts, in turns.

uv run python benchmarks/scouts.py verdicts|cost [--seeds 50]
"""

import argparse
import time
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

import priorscope
from budget import fit_within

REFERENCE = Path(__file__).parents[1] / "tests" / "data" / "ripley_flat_posterior.csv"
LIMIT = 0.1  # the reference's own two runs differ by 0.03, and a missed mode by 0.5
CPU_SECONDS = 60  # the default time limit, on two cores
EASY_CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "Iris sepal length, `flat`": ("iris", {"inputs": "sepal_length", "prior": "flat"}),
    "Iris sepal length, `jeffreys`": ("iris", {"inputs": "sepal_length", "prior": "jeffreys"}),
    "Motorcycle, `gaussian`": ("motorcycle", {"prior": "gaussian"}),
    "Motorcycle, `ard`, 8 units": ("motorcycle", {"prior": "ard", "hidden": 8}),
    "Pima, the default model": ("pima", {}),
    "Ripley, the default model": ("ripley", {}),
}


def largest_miss(result: priorscope.Result, reference: pd.DataFrame) -> float:
    predicted = result.predict(reference[["x1", "x2"]])["1"]["mean"]
    return float(np.abs(predicted - reference["class_1"]).max())


def verdicts(seeds: range) -> None:
    reference = pd.read_csv(REFERENCE)
    misses = []
    for seed in seeds:
        result = fit_within(CPU_SECONDS, "ripley", prior="flat", seed=seed)
        outcome = "not converged"
        if result.converged:
            misses.append(largest_miss(result, reference))
            outcome = f"converged, with a largest miss of {misses[-1]:.3f}"
        print(f"Seed {seed}, {result.cpu_seconds:.0f} CPU seconds: {outcome}", flush=True)
    false = sum(miss > LIMIT for miss in misses)
    print(f"\n{len(misses)} of {len(seeds)} converged, and {false} of those verdicts were false.")


def seconds(data: str, options: dict[str, Any], seed: int) -> float:
    started = time.perf_counter()
    priorscope.fit(data, **options, seed=seed)
    return time.perf_counter() - started


def cost(seeds: range) -> None:
    print("| Case | Seconds without scouts | With them | Ratio |\n| --- | --- | --- | --- |")
    for name, (data, options) in EASY_CASES.items():
        seconds(data, options, seed=0)  # loads the kernels
        without = []
        scouted = []
        for seed in seeds:
            with mock.patch(
                "priorscope._inference.mcmc.method.scout_numbers", return_value=range(0)
            ):
                without.append(seconds(data, options, seed))
            scouted.append(seconds(data, options, seed))
        ratio = np.median(np.divide(scouted, without))
        cells = np.median(without), np.median(scouted), ratio
        print(f"| {name} | {' | '.join(f'{cell:.2f}' for cell in cells)} |", flush=True)


def main() -> None:
    parts = {"verdicts": (verdicts, 50), "cost": (cost, 9)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--seeds", type=int)
    options = parser.parse_args()
    measure, usual_seeds = parts[options.part]
    measure(range(1, 1 + (options.seeds or usual_seeds)))


if __name__ == "__main__":
    main()
