"""Held-out log density and coverage of the preset for prediction, beside bde, BART and a GP.

Each table is cut into five folds, and each method fits four and predicts the fifth. The preset has
five seconds on all the cores, and so has the default model. A peer has one core, for as long as it
needs.

uv run --group peers --group tables python benchmarks/prediction.py [--tables SET] [--keep FOLDER]
"""

import argparse
import tempfile
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import sem
from threadpoolctl import threadpool_limits

import priorscope
from peer_predictors import PEERS
from priorscope._analysis import assign_folds, score_new_rows
from priorscope._api import recipe
from priorscope._arrays import Floats
from priorscope._data import Dataset, Scale
from priorscope._runs import start_run
from real_tables import FOR_CHOOSING_PREDICTION, FOR_REPORTING
from workers import pinned_workers

FOLDS = 5
SECONDS = 5
BUNDLED = (
    *("iris", "pima", "liver", "liver-drinks", "foliage"),
    *("motorcycle", "concrete", "robot-arm-6"),
)
TABLES = {
    "bundled": BUNDLED,
    "reporting": (*FOR_REPORTING,),
    "choosing": (*FOR_CHOOSING_PREDICTION,),
}
_REAL_TABLES = FOR_REPORTING | FOR_CHOOSING_PREDICTION
_DRAWS = 2048


class Scored(NamedTuple):
    log_densities: Floats  # of every row, when it was held out
    seconds: float  # for a fit


def splits(table: str) -> list[Dataset]:
    source = _REAL_TABLES[table].load() if table in _REAL_TABLES else table
    whole = recipe(source, {})[0]
    folds = assign_folds(whole, FOLDS, seed=1)
    return [whole.holding_out(folds == fold) for fold in range(FOLDS)]


def ours(table: str, seed: int, preset: str | None = "prediction") -> tuple[Floats, float]:
    """Each row's log density, and the share of numbers that lie within their 95% bands."""
    source = _REAL_TABLES[table].load() if table in _REAL_TABLES else table
    options = {"preset": preset, "max_seconds": SECONDS, "seed": seed}
    _, model, sampler = recipe(source, options)
    rng = np.random.default_rng(seed)
    densities = []
    are_covered = []
    for data in splits(table):
        handle = start_run(data, model, sampler)
        run = handle.wait()
        handle.cancel()
        densities.append(score_new_rows(run.model, run.thinned(_DRAWS), data.test).values[0, 0])
        if not data.likelihood.is_categorical:
            draws = run.pooled(_DRAWS)
            forecast = run.model.forecast(draws, data.test)
            replicates = run.model.replicate(draws, data.test, forecast, rng)
            low, high = np.quantile(replicates, [0.025, 0.975], axis=-1)
            are_covered.append((low <= data.test.outputs) & (data.test.outputs <= high))
    return np.concatenate(densities), np.concatenate(are_covered or [[np.nan]]).mean()


def peer_densities(data: Dataset, peer: str) -> Floats:
    """Several targets get a fit each."""
    numbers, classes = PEERS[peer]
    x, new_x = map(Scale.of(data.train.inputs).apply, (data.train.inputs, data.test.inputs))
    if data.likelihood.is_categorical:
        chances = classes(x, data.train.outputs.argmax(axis=1), new_x)
        return np.log((chances * data.test.outputs).sum(axis=1))
    scale = Scale.of(data.train.outputs)
    targets = zip(scale.apply(data.train.outputs).T, scale.apply(data.test.outputs).T, strict=True)
    densities = sum(numbers(x, y, new_x, new_y)[0] for y, new_y in targets)
    return densities - np.log(scale.spread).sum()


def theirs(table: str, peer: str, folder: Path) -> Scored:
    path = folder / f"{table}, {peer}.npz"
    if not path.exists():
        started = time.process_time()
        with threadpool_limits(1):
            densities = np.concatenate([peer_densities(data, peer) for data in splits(table)])
        np.savez(path, densities, (time.process_time() - started) / FOLDS)
    densities, seconds = np.load(path).values()
    return Scored(densities, float(seconds))


def report(table: str, peers: list[Scored], seeds: int) -> str:
    runs = [ours(table, seed) for seed in range(1, seeds + 1)]
    densities = np.mean([run[0] for run in runs], axis=0)
    coverage = np.mean([run[1] for run in runs])
    lead = densities - max((peer.log_densities for peer in peers), key=np.mean)
    cells = [
        table,
        f"{densities.mean():.3f}",
        f"{ours(table, 1, preset=None)[0].mean():.3f}",
        *(f"{peer.log_densities.mean():.3f} ({peer.seconds:.0f} s)" for peer in peers),
        f"{lead.mean():+.3f} ± {sem(lead):.3f}",
        "" if np.isnan(coverage) else f"{coverage:.1%}",
    ]
    return f"| {' | '.join(cells)} |".replace("| -", "| −")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", default="bundled", choices=TABLES)
    parser.add_argument(
        "--seeds", type=int, default=3, help="of the preset, whose scores are averaged"
    )
    parser.add_argument("--keep", type=Path, help="a folder that keeps the peers' slow scores")
    options = parser.parse_args()
    warnings.simplefilter("ignore", priorscope.PriorscopeWarning)
    tables = TABLES[options.tables]
    with tempfile.TemporaryDirectory() as spare, pinned_workers() as workers:
        folder = options.keep or Path(spare)
        folder.mkdir(exist_ok=True)
        jobs = [[workers.submit(theirs, table, peer, folder) for peer in PEERS] for table in tables]
        scores = [[job.result() for job in of_table] for of_table in jobs]
    headings = ["Table", "The preset", "The default model", *PEERS, "Lead over the best", "Covered"]
    print(f"| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")
    for table, peers in zip(tables, scores, strict=True):
        print(report(table, peers, options.seeds), flush=True)
    print("\nMeans for a row, ± the standard error over rows. Peers' times are CPU seconds a fit.")


if __name__ == "__main__":
    main()
