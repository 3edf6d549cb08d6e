"""How soon each approximation settles on the small bundled sets, and how wide its band is.

The model is the default one, on all cores. Times are by the clock, without compiling.

uv run python benchmarks/approximations.py [--seeds N]
"""

import argparse
import time
import warnings
from statistics import median

import priorscope

TABLES = "iris", "ripley", "pima", "motorcycle", "two-moons", "two-clusters", "equation-8"
METHODS = "map", "laplace-approximation", "mean-field", "full-rank", "deep-ensemble", "dropout"


def timed_fit(table: str, method: str, seed: int) -> tuple[priorscope.Result, float]:
    started = time.perf_counter()
    result = priorscope.fit(table, inference=method, seed=seed)
    return result, time.perf_counter() - started


def cell(table: str, method: str, exact: priorscope.Result, seeds: int) -> str:
    """The slowest seed's seconds, then the median ratio of band widths among the data."""
    timed_fit(table, method, 0)  # which may compile
    results, seconds = zip(
        *(timed_fit(table, method, seed + 1) for seed in range(seeds)), strict=True
    )
    slowest = f"{max(seconds):.1f}" if all(result.converged for result in results) else "no"
    if method in ("mcmc", "map"):
        return slowest
    ratio = median(result.gap(exact).loc["among", "width_ratio"] for result in results)
    return f"{slowest} ({ratio:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    warnings.simplefilter("ignore", priorscope.PriorscopeWarning)
    methods = "mcmc", *METHODS
    print(f"| Table | {' | '.join(methods)} |\n|{' --- |' * (len(methods) + 1)}")
    for table in TABLES:
        exact = priorscope.fit(table)
        cells = [cell(table, method, exact, given.seeds) for method in methods]
        print(f"| {table} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
