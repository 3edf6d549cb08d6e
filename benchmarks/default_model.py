"""The default model on real tables: whether it converges, and how well it predicts.

Convergence is that of `fit(table)` on all rows, within 20 seconds on all cores. Prediction is the
log density of held-out rows under cross-validation. The rivals are a straight line and eight ARD
units. Each is tried plainly, and with the default model's residuals and transform and a robust
scale, and its better score counts. Every fit there has the same number of iterations.

uv run --group tables python benchmarks/default_model.py converging|predicting [--only TEXT]
"""

import argparse
import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp

import priorscope
from priorscope._api import recipe
from real_tables import FOR_REPORTING, TABLES

SECONDS = 20
SEEDS = (1, 2, 3)
FOLDS = 4
MOST_ROWS_IN_FOLDS = 1000  # a larger table is scored on its first fold alone
EFFORT = {"warmup": 300, "max_iterations": 512, "max_seconds": 1e5}
RIVALS = {"line": {"prior": "gaussian", "hidden": 0}, "ARD": {"prior": "ard", "hidden": 8}}


def seconds_to_converge(table: pd.DataFrame, seed: int) -> str:
    result = priorscope.fit(table, seed=seed, max_seconds=SECONDS)
    return f"{result._snapshot.work_seconds:.1f}" if result.converged else "no"


def converging(name: str, table: pd.DataFrame) -> list[str]:
    model = recipe(table, {})[1]
    seeds = SEEDS if len(table) <= 500 else SEEDS[:1]
    times = ", ".join(seconds_to_converge(table, seed) for seed in seeds)
    return [f"{len(table):,}", TABLES[name].trait, model.title.partition(", ")[2], times]


def held_out_densities(table: pd.DataFrame, options: dict[str, Any]) -> np.ndarray:
    folds = np.random.default_rng(0).permutation(len(table)) % FOLDS
    densities = []
    for fold in range(FOLDS if len(table) <= MOST_ROWS_IN_FOLDS else 1):
        marked = table.assign(split=np.where(folds == fold, "test", "train"))
        run = priorscope.fit(marked, target=table.columns[-1], **EFFORT, **options)._snapshot
        by_draw = run.model.forecast(run.pooled(), run.model.data.test).log_densities
        densities.append(logsumexp(by_draw, axis=1) - np.log(by_draw.shape[1]))
    return np.concatenate(densities)


def predicting(name: str, table: pd.DataFrame) -> list[str]:
    data, model, _ = recipe(table, {})
    treatments: list[dict[str, Any]] = [{}]
    if (model.residual, model.transform) != ("normal", "none"):
        treatments.append(
            {"residual": model.residual, "transform": model.transform, "target_scale": "robust"}
        )
    task = {"task": data.task}
    ours = held_out_densities(table, task)
    rivals = [
        max((held_out_densities(table, task | rival | extra) for extra in treatments), key=np.mean)
        for rival in RIVALS.values()
    ]
    lead = ours - max(rivals, key=np.mean)
    flat = held_out_densities(table, task | {"prior": "flat"})
    scores = [f"{densities.mean():.3f}" for densities in (ours, *rivals, flat)]
    return [*scores, f"{lead.mean():+.3f} ± {lead.std() / np.sqrt(len(lead)):.3f}"]


PARTS = {
    "converging": (converging, ["Rows", "Trait", "Residuals", "Seconds to converge, by seed"]),
    "predicting": (predicting, ["Default", *RIVALS, "Flat, 2 units", "Lead over the better rival"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--only", default="", help="text that a table's name must contain")
    options = parser.parse_args()
    warnings.simplefilter("ignore", priorscope.PriorscopeWarning)
    measure, headings = PARTS[options.part]
    print(f"| Table | {' | '.join(headings)} |\n|{' --- |' * (len(headings) + 1)}")
    for name, source in TABLES.items():
        if options.only in name:
            cells = " | ".join(measure(name, source.load())).replace("| -", "| −")
            print(f"| {name}{' †' if name in FOR_REPORTING else ''} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
