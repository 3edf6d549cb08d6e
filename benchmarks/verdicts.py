"""How often "converged" is false: whole runs, over many seeds, against the reference posteriors.

A verdict is false if any of a run's 39 posterior means misses the reference by more than LIMIT
standard errors. The run's error is the one that it states, its standard deviation over √ESS.

uv run python benchmarks/verdicts.py [--seeds 30]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import priorscope

REFERENCE = Path(__file__).parents[1] / "tests" / "data" / "iris_sepal_length_posterior.csv"
LIMIT = 3.0
ROUNDING = 5e-5


def worst_miss(result: priorscope.Result, reference: pd.DataFrame) -> float:
    model = result._snapshot.model
    values = model.predict(result._snapshot.pooled(), reference[["sepal_length"]].to_numpy())
    classes = [model.data.output_names.index(name) for name in reference["species"]]
    values = values[np.arange(len(reference)), classes]
    stated = values.std(axis=1) / np.sqrt(result.ess or 0)
    error = np.hypot(stated, reference["mcse"] + ROUNDING)
    return float((abs(values.mean(axis=1) - reference["mean"]) / error).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    seeds = range(parser.parse_args().seeds)
    print(f"| Prior | Bound | Converged | False | Worst miss, in errors |\n|{' --- |' * 5}")
    everything = []
    for (prior, bound), reference in pd.read_csv(REFERENCE).groupby(["prior", "bound"], sort=False):
        options = {"inputs": "sepal_length", "prior": prior, "bound": bound}
        results = (priorscope.fit("iris", **options, seed=seed) for seed in seeds)
        misses = np.array([worst_miss(each, reference) for each in results if each.converged])
        everything += list(misses)
        cells = len(misses), (misses > LIMIT).sum(), f"{misses.max():.1f}"
        print(f"| `{prior}` | {bound} | {' | '.join(map(str, cells))} |", flush=True)
    print(f"\nFalse verdicts: {np.mean(np.array(everything) > LIMIT):.1%} of {len(everything)}")


if __name__ == "__main__":
    main()
