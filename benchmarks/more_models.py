"""How soon each further prior and model converges, and what a user's own prior costs.

Default settings and two units, on all cores. Times are by the clock, without compiling.

uv run python benchmarks/more_models.py [--seeds N] [--seconds S] [--only TEXT]
"""

import argparse
import math
import warnings
from statistics import median
from typing import Any

import numpy as np
from scipy import stats

import priorscope

_MOTORCYCLE = priorscope.start("motorcycle", paused=True).snapshot().data
_FORCE = _MOTORCYCLE["acceleration_g"].abs()
DATA: dict[str, tuple[Any, dict[str, Any]]] = {
    "Iris, sepal length": ("iris", {"inputs": "sepal_length"}),
    "Iris, four inputs": ("iris", {}),
    "Motorcycle": ("motorcycle", {}),
}
MODELS: dict[str, dict[str, Any]] = {
    "`student-t`": {"prior": "student-t"},
    "`student-t`, ν = 1": {"prior": "student-t", "weight_dof": 1},
    "`horseshoe`": {"prior": "horseshoe"},
    "`muller-rios-insua`": {"prior": "muller-rios-insua"},
    "`mackay`": {"prior": "mackay"},
    "`gaussian`, logistic": {"activation": "logistic"},
    "`gaussian`, ReLU": {"activation": "relu"},
    "`flat`, tanh": {"prior": "flat", "activation": "tanh"},
    "`flat`, ReLU": {"prior": "flat", "activation": "relu"},
    "`gaussian`, no units": {"hidden": 0},
    "`jeffreys`, no units": {"prior": "jeffreys", "hidden": 0},
    "`gaussian`, infinitely many": {"hidden": "inf"},
    "`gp`": {"prior": "gp"},
    "`gaussian`, weight 3": {"data_weight": 3},
    "`gaussian`, weight 10": {"data_weight": 10},
}
# These need a positive target, so they get the size of the motorcycle's acceleration.
POSITIVE: dict[str, tuple[Any, dict[str, Any]]] = {
    "`gaussian`, logarithm": (_FORCE + 1, {"transform": "log"}),
    "`gaussian`, negative binomial": (
        _FORCE.round(),
        {"task": "counts", "residual": "negative-binomial"},
    ),
}


def gaussian_density(w: Any) -> Any:
    units, inputs = w.input_weights.shape
    squares = inputs * np.sum(w.input_weights**2) + units * np.sum(w.output_weights**2)
    return -(squares + np.sum(w.hidden_biases**2) + np.sum(w.output_biases**2)) / 8


def shrinking(sources: int) -> Any:
    return stats.norm(0, 2 / math.sqrt(sources))


def runs(data: Any, options: dict[str, Any], given: argparse.Namespace) -> list[priorscope.Result]:
    options = {"prior": "gaussian", "max_seconds": given.seconds} | options
    priorscope.fit(data, **options | {"warmup": 1, "max_iterations": 16})  # which may compile
    return [priorscope.fit(data, seed=seed + 1, **options) for seed in range(given.seeds)]


def seconds(results: list[priorscope.Result]) -> str:
    return ", ".join(
        f"{each._snapshot.work_seconds:.1f}" if each.converged else "no" for each in results
    )


def convergence(given: argparse.Namespace) -> None:
    print(f"| Seconds to converge, by seed | {' | '.join(DATA)} |\n|{' --- |' * 4}")
    for name, options in MODELS.items():
        if given.only in name:
            cells = [seconds(runs(data, own | options, given)) for data, own in DATA.values()]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
    for name, (target, options) in POSITIVE.items():
        if given.only in name:
            table = _MOTORCYCLE.assign(acceleration_g=target)
            print(f"| {name} | | | {seconds(runs(table, options, given))} |", flush=True)


def own_priors(given: argparse.Namespace) -> None:
    slots = dict.fromkeys(["input_weights", "output_weights"], shrinking)
    priors = [
        "gaussian",
        priorscope.Prior("distributions", distributions=slots),
        priorscope.Prior("function", log_density=gaussian_density),
    ]
    print(f"\n| ESS a CPU second | `gaussian` | Distributions | Log density |\n|{' --- |' * 4}")
    for units in 2, 8:
        for name, (data, options) in DATA.items():
            found = (runs(data, options | {"prior": p, "hidden": units}, given) for p in priors)
            usual, *own = (median((r.ess or 0) / r.cpu_seconds for r in each) for each in found)
            cells = " | ".join(f"{rate:,.0f} ({rate / usual:.2f})" for rate in own)
            print(f"| {name}, {units} units | {usual:,.0f} | {cells} |", flush=True)


def ripley(given: argparse.Namespace) -> None:
    results = runs("ripley", {"prior": "gp", "max_seconds": 3 * given.seconds}, given)
    ranked = priorscope.compare({str(at): each for at, each in enumerate(results)}, cv="test")
    errors = ", ".join(f"{each:.1%}" for each in ranked.models["error_rate"])
    print(f"\n`gp` on ripley: seconds {seconds(results)}; test error {errors}")


def depth(given: argparse.Namespace) -> None:
    tables = "iris", "ripley", "motorcycle"
    print(f"\n| Two layers of 8 | {' | '.join(tables)} |\n|{' --- |' * 4}")
    for prior in None, "gaussian", "student-t", "hierarchical", "ard", "horseshoe", "flat":
        options = {"prior": prior, "hidden": 8, "layers": 2}
        cells = [seconds(runs(table, options, given)) for table in tables]
        print(f"| {f'`{prior}`' if prior else 'The default'} | {' | '.join(cells)} |", flush=True)


def large_process(given: argparse.Namespace) -> None:
    x = np.random.default_rng(0).normal(size=(9, 1000))
    simulated = {f"x{place}": column for place, column in enumerate(x[:8])}
    simulated["y"] = np.sin(2 * x[0]) + x[1] * x[2] + 0.5 * x[3] + 0.3 * x[8]
    print()
    for name, data in {"iris": "iris", "concrete": "concrete", "a simulation": simulated}.items():
        results = runs(data, {"prior": "gp", "max_seconds": 9 * given.seconds}, given)
        print(f"`gp` on {name}: seconds {seconds(results)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--only", default="", help="text in a model's name, or in a function's")
    given = parser.parse_args()
    warnings.simplefilter("ignore", priorscope.PriorscopeWarning)
    convergence(given)
    for part in own_priors, ripley, depth, large_process:
        if given.only in part.__name__:
            part(given)


if __name__ == "__main__":
    main()
