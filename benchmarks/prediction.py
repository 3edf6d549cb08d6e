"""Held-out log density and squared error, beside sklearn-contrib-bde and scikit-learn's GP.

Each table is cut into five folds, and each method fits four and predicts the fifth, on one core.
Priorscope has the same settings for every table, and goes on until it converges or time runs out.

uv run --group peers python benchmarks/prediction.py [--methods NAME ...] [--tables NAME ...]
"""

import argparse
import time

import numpy as np
from scipy.stats import sem
from threadpoolctl import threadpool_limits

from peer_predictors import PEERS
from priorscope._analysis import assign_folds, score_new_rows
from priorscope._arrays import Floats
from priorscope._data import Dataset, Scale, load_dataset
from priorscope._runs import start_run
from priorscope._settings import DataSettings, ModelSettings, SamplerSettings
from workers import pinned_workers

TABLES = ("concrete", "motorcycle", "robot-arm-6", "pima", "foliage")
OURS, FOLDS = "Priorscope", 5
UNITS = 20
SAMPLER = SamplerSettings(chains=8, warmup=150, max_seconds=15)


def ours(data: Dataset) -> tuple[Floats, Floats]:
    model = ModelSettings(
        "ard", UNITS, residual="varying" if data.task == "regression" else "normal"
    )
    handle = start_run(data, model, SAMPLER)
    run = handle.wait()
    handle.cancel()
    scores = score_new_rows(run.model, run.thinned(2048), data.test)
    return scores.values[0, 0], scores.means


def theirs(data: Dataset, peer: str) -> tuple[Floats, Floats]:
    """Several targets get a fit each."""
    numbers, classes = PEERS[peer]
    x, new_x = map(Scale.of(data.train.inputs).apply, (data.train.inputs, data.test.inputs))
    if data.likelihood.is_categorical:
        means = classes(x, data.train.outputs.argmax(axis=1), new_x)
        return np.log((means * data.test.outputs).sum(axis=1)), means
    scale = Scale.of(data.train.outputs)
    targets = zip(scale.apply(data.train.outputs).T, scale.apply(data.test.outputs).T, strict=True)
    densities, means = np.array([numbers(x, y, new_x, new_y) for y, new_y in targets]).swapaxes(
        0, 1
    )
    return densities.sum(axis=0) - np.log(scale.spread).sum(), means.T * scale.spread + scale.centre


def measure(table: str, method: str) -> Floats:
    """For each fold: the mean log density, the mean squared error, and CPU seconds."""
    whole, results = load_dataset(DataSettings(table)), []
    folds = assign_folds(whole, FOLDS, seed=1)
    if method == OURS:  # compiling happens once on a machine, and does not count
        ours(whole.holding_out(np.arange(len(folds)) >= 20))
    for fold in range(FOLDS):
        data, started = whole.holding_out(folds == fold), time.process_time()
        with threadpool_limits(1):
            densities, means = ours(data) if method == OURS else theirs(data, method)
        error = ((means - data.test.outputs) ** 2).sum(axis=1).mean()
        results.append([densities.mean(), error, time.process_time() - started])
    return np.array(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=[OURS, *PEERS], choices=[OURS, *PEERS])
    parser.add_argument("--tables", nargs="+", default=TABLES, choices=TABLES)
    options = parser.parse_args()
    print(f"| Table | Method | Log density | Squared error | CPU seconds |\n|{' --- |' * 5}")
    with pinned_workers() as workers:
        pairs = [(table, method) for table in options.tables for method in options.methods]
        jobs = [workers.submit(measure, *pair) for pair in pairs]
        for (table, method), job in zip(pairs, jobs, strict=True):
            (density, error, seconds), errors = job.result().mean(axis=0), sem(job.result())
            cells = (
                f"{density:.3f} ± {errors[0]:.3f} | {error:.4g} ± {errors[1]:.2g} | {seconds:.1f}"
            )
            print(f"| {table} | {method} | {cells} |", flush=True)
    print("\nMeans for a row and a fit, ± the standard error over folds.")


if __name__ == "__main__":
    main()
