"""What beliefs cost in time, what they gain in prediction, and how often they are flagged.

uv run python benchmarks/beliefs.py cost|gain|flags
"""

import argparse
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp

import priorscope

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.conflicts import conflicts

SEEDS = (1, 2, 3, 4, 5)
SECONDS = 120
SEPALS = {"inputs": "sepal_length"}
COSTS: list[tuple[str, dict[str, Any], str]] = [
    ("iris", {}, "virginica increasing in petal_length"),
    ("iris", SEPALS, "virginica increasing in sepal_length"),
    ("iris", SEPALS | {"prior": "flat"}, "virginica increasing in sepal_length"),
    ("iris", SEPALS | {"prior": "jeffreys"}, "virginica increasing in sepal_length"),
    ("motorcycle", {}, "decreasing in time_ms from 0 to 20"),
    ("motorcycle", {}, "convex in time_ms from 18 to 25"),
    ("motorcycle", {"prior": "gp"}, "decreasing in time_ms from 0 to 20"),
    ("pima", {}, "increasing in glucose"),
    ("pima", {"inputs": ["glucose", "bmi"], "prior": "gp"}, "increasing in glucose"),
    ("pima", {}, "decreasing in glucose"),
    ("motorcycle", {}, "increasing in time_ms"),
]

SPLITS = 5
SIZES = (20, 50, 200)
MOST_TEST_ROWS = 500
EFFORT = {"warmup": 300, "max_iterations": 384, "max_seconds": 1e5}
# From what is known of each subject. Every stretch covers the whole table, held-out rows included.
KNOWN = {
    "concrete": {"cement": "increasing", "age": "increasing", "water": "decreasing"},
    "pima": {"glucose": "increasing", "bmi": "increasing", "pedigree": "increasing"},
}
OPPOSITES = {"increasing": "decreasing", "decreasing": "increasing"}

SETS = 100
# For each kind, one belief that is true of the simulated curve, and one that is plainly false.
CLAIMS = {
    "numbers": {
        "direction": ("increasing in x", "decreasing in x"),
        "bend": ("convex in x", "concave in x"),
        "bound": ("above 0", "below 1"),
        "value": ("x=0.75: 0.8 to 1.2", "x=0.75: 1.8 to 2.2"),
        "contrast": ("x=0.3 vs x=0.1: -0.1 to 0.1", "x=0.9 vs x=0.1: below 0.5"),
    },
    "classes": {
        "direction": ("increasing in x", "decreasing in x"),
        "bound": ("above 10%", "below 40%"),
        "value": ("x=0.75: 45% to 65%", "x=0.2: 60% to 80%"),
        "contrast": ("x=0.3 vs x=0.1: -0.1 to 0.1", "x=0.9 vs x=0.1: below 0.1"),
    },
}

type Row = list[str]


def cost() -> Iterator[Row]:
    yield ["Table", "Options", "Belief", "Plain CPU seconds", "Ratio (range)", "Converged"]
    for table, options, belief in COSTS:
        priorscope.fit(table, beliefs=[belief], warmup=32, max_iterations=32, **options)  # compiles
        plain, held = (
            [
                priorscope.fit(table, beliefs=texts, seed=seed, max_seconds=SECONDS, **options)
                for seed in SEEDS
            ]
            for texts in ([], [belief])
        )
        usual = median(result.cpu_seconds for result in plain)
        ratios = [result.cpu_seconds / usual for result in held]
        yield [
            table,
            ", ".join(np.hstack([[], *options.values()])),
            belief,
            f"{usual:.1f}",
            f"{median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})",
            f"{sum(result.converged for result in held)} of {len(held)}",
        ]


def held_out_score(marked: pd.DataFrame, target: str, beliefs: list[str]) -> float:
    run = priorscope.fit(marked, target=target, beliefs=beliefs, **EFFORT)._snapshot
    by_draw = run.model.forecast(run.pooled(), run.model.data.test).log_densities
    return float(np.mean(logsumexp(by_draw, axis=1) - np.log(by_draw.shape[1])))


def marked_split(table: pd.DataFrame, size: int, beyond: str | None, seed: int) -> pd.DataFrame:
    """To test `beyond` the data, train on that input's lower half, and test on its top fifth."""
    shuffled = table.sample(frac=1, random_state=seed)
    train, test = shuffled[:size], shuffled[size:]
    if beyond:
        ranks = shuffled[beyond].rank(pct=True)
        train, test = shuffled[ranks <= 0.5][:size], shuffled[ranks > 0.8]
    return pd.concat([train.assign(split="train"), test[:MOST_TEST_ROWS].assign(split="test")])


def gain() -> Iterator[Row]:
    yield ["Table", "Rows", "Beliefs", "Without", "With", "Gain", "Worst split"]
    for name, known in KNOWN.items():
        plain = priorscope.fit(name, hidden=0, warmup=1, max_iterations=1)
        target = plain.to_dict()["target"]
        table = plain.data[[*plain.to_dict()["inputs"], *np.atleast_1d(target)]]
        first = next(iter(known))
        cases = [(size, None, "true") for size in SIZES]
        for size, beyond, truth in [*cases, (50, first, "true"), (50, None, "reversed")]:
            beliefs = [
                f"{way if truth == 'true' else OPPOSITES[way]} in {column} "
                f"from {table[column].min()} to {table[column].max()}"
                for column, way in known.items()
            ]
            splits = [marked_split(table, size, beyond, seed) for seed in range(SPLITS)]
            without, held = np.array(
                [[held_out_score(own, target, texts) for own in splits] for texts in ([], beliefs)]
            )
            gains = held - without
            yield [
                name,
                f"{size}, tested beyond their {beyond}" if beyond else str(size),
                truth,
                f"{without.mean():.3f}",
                f"{held.mean():.3f}",
                f"{gains.mean():+.3f} ± {gains.std(ddof=1) / np.sqrt(SPLITS):.3f}",
                f"{gains.min():+.3f}",
            ]


def simulated(task: str, rng: np.random.Generator) -> dict[str, Any]:
    """The curve is level and then rises, so it lies on the very edge of a true shape belief."""
    x = rng.random(50 if task == "numbers" else 200)
    height = 4 * np.maximum(x - 0.5, 0)
    if task == "numbers":
        return {"x": x, "y": height + rng.normal(0, 0.25, len(x))}
    return {"x": x, "y": rng.random(len(x)) < expit(2 * height - 1.8)}


def flags() -> Iterator[Row]:
    yield ["Target", "Kind", "A true belief is flagged", "A false one is"]
    rng = np.random.default_rng(0)
    for task, claims in CLAIMS.items():
        texts = [text for pair in claims.values() for text in pair]
        found = [conflicts(priorscope.fit(simulated(task, rng)), texts) for _ in range(SETS)]
        for kind, shares in zip(claims, np.mean(found, axis=0).reshape(-1, 2), strict=True):
            yield [task, kind, *(f"{share:.0%}" for share in shares)]


def main() -> None:
    parts = {part.__name__: part for part in (cost, gain, flags)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    warnings.simplefilter("ignore", priorscope.PriorscopeWarning)
    for place, row in enumerate(parts[parser.parse_args().part]()):
        print(f"| {' | '.join(row)} |".replace("| -", "| −"), flush=True)
        if not place:
            print(f"|{' --- |' * len(row)}")


if __name__ == "__main__":
    main()
