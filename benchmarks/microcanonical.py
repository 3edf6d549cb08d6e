"""The microcanonical sampler's bias against exact runs, and its cost as a table grows.

uv run python benchmarks/microcanonical.py [bias] [rows]
"""

import multiprocessing
import resource
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np

import priorscope
from priorscope._arrays import Floats

_TWO_OF_EIGHT = {"hidden": 8, "layers": 2}
CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "Motorcycle, default": ("motorcycle", {}),
    "Motorcycle, 2 × 8, varying noise": ("motorcycle", _TWO_OF_EIGHT | {"residual": "varying"}),
    "Motorcycle, increasing from 22 ms": (
        "motorcycle",
        {"beliefs": ["increasing in time_ms from 22 to 40"]},
    ),
    "Ripley, 2 × 8": ("ripley", _TWO_OF_EIGHT),
    "Iris, 2 × 8, `gaussian`": ("iris", _TWO_OF_EIGHT | {"prior": "gaussian"}),
    "Pima, `horseshoe`": ("pima", {"prior": "horseshoe", "hidden": 8}),
    "Robot arm, `ard`": ("robot-arm", {"prior": "ard", "hidden": 8}),
}
_LENGTH = {"ess": 2000, "max_seconds": 30}


def _at_rows(result: priorscope.Result) -> Floats:
    """The curve at the training rows, as (values, draws)."""
    run = result._snapshot
    values = run.model.predict(run.pooled(), run.model.data.train.inputs)
    return values.reshape(-1, values.shape[-1])


def _gap(result: priorscope.Result, exact: priorscope.Result) -> str:
    """The mean's shift in exact sds, and the ratio of the 95% bands' widths."""
    values = _at_rows(result)
    wanted = _at_rows(exact)
    shifts = np.abs(values.mean(axis=1) - wanted.mean(axis=1)) / wanted.std(axis=1)
    widths = [np.ptp(np.quantile(own, [0.025, 0.975], axis=1), axis=0) for own in (values, wanted)]
    ratio = np.median(widths[0] / widths[1])
    return f"{np.median(shifts):.2f} ({shifts.max():.2f}), {ratio:.2f}"


def bias() -> None:
    print(f"| Case | Microcanonical | Another exact run | Lowest ESS |\n|{' --- |' * 4}")
    for name, (data, options) in CASES.items():
        exact, again = (priorscope.fit(data, seed=seed, **options, **_LENGTH) for seed in (1, 2))
        rough = priorscope.fit(data, sampler="microcanonical", **options, **_LENGTH)
        ess = min(result.ess or 0 for result in (exact, again, rough))
        print(f"| {name} | {_gap(rough, exact)} | {_gap(again, exact)} | {ess:,.0f} |", flush=True)


def _cost(count: int) -> str:
    warnings.simplefilter("ignore", priorscope.PriorscopeWarning)
    rng = np.random.default_rng(0)
    x = rng.normal(size=(8, count))
    table = {f"x{place}": column for place, column in enumerate(x)}
    table["y"] = np.sin(2 * x[0]) + x[1] * x[2] + 0.3 * rng.normal(size=count)
    steps = 32
    lengths = {"path_length": steps, "warmup": 1_000_000 // count, "max_iterations": 16}
    result = priorscope.fit(table, preset="prediction", max_seconds=600, **lengths)
    nanoseconds = 1e9 * result.cpu_seconds / (4 * result.iterations * steps * count)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"| {count:,} | {nanoseconds:.0f} | {megabytes:.0f} |"


def rows() -> None:
    print(f"| Rows | ns for a row and a step | The process's peak, MB |\n|{' --- |' * 3}")
    for count in 1000, 10_000, 100_000:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            print(fresh.submit(_cost, count).result(), flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", priorscope.PriorscopeWarning)
    for part in bias, rows:
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
