"""How often a model that has not converged is named as provisionally better than itself.

One model is fitted with many seeds, and too briefly to converge. Every pair is then compared.

uv run python benchmarks/provisional.py [--seeds 30]
"""

import argparse
import itertools
from dataclasses import replace

from priorscope._data import load_dataset
from priorscope._settings import (
    NO_TIME_LIMIT,
    ComparisonSettings,
    DataSettings,
    ModelSettings,
    SamplerSettings,
)
from priorscope._studies import Batch, CrossValidation, Job, verdict

BRIEF = SamplerSettings(warmup=100, max_iterations=128, max_seconds=NO_TIME_LIMIT)
CONCRETE = DataSettings("concrete", test_share=0.5)
CASES = {
    "concrete, ARD, 4 chains": (CONCRETE, ModelSettings("ard", 8), 4, "test"),
    "concrete, ARD, 2 chains": (CONCRETE, ModelSettings("ard", 8), 2, "test"),
    "concrete, flat, 20 chains": (CONCRETE, ModelSettings("flat", 3), 20, "test"),
    "concrete, flat, leave-one-out": (DataSettings("concrete"), ModelSettings("flat"), 4, "loo"),
    "foliage, ARD, 4 chains": (
        DataSettings("foliage", test_share=0.8),
        ModelSettings("ard", 8),
        4,
        "test",
    ),
    "robot-arm, flat, 4 chains": (DataSettings("robot-arm"), ModelSettings("flat", 5), 4, "test"),
}


def measure(case: str, seeds: int) -> tuple[int, int]:
    """Pairs in which a run has not converged, and those of them that name a winner."""
    table, model, chains, method = CASES[case]
    data = load_dataset(table)
    jobs = [
        Job(f"seed {seed}", data, model, replace(BRIEF, seed=seed, chains=chains))
        for seed in range(1, seeds + 1)
    ]
    validation = CrossValidation([(job, "") for job in jobs], ComparisonSettings(method), seed=1)
    compared = validation.assess(Batch(validation.jobs).wait())
    verdicts = [
        verdict(replace(compared, models=pair))
        for pair in itertools.combinations(compared.ranked, 2)
        if not all(each.converged for each in pair)
    ]
    named = sum(each.provisional_winner is not None for each in verdicts)
    spread = compared.ranked[0].elpd - compared.ranked[-1].elpd
    print(f"| {case} | {spread:,.0f} | {len(verdicts)} | {named} |", flush=True)
    return len(verdicts), named


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    seeds = parser.parse_args().seeds
    print(f"| Case | Range of `elpd` over seeds | Pairs | Named |\n|{' --- |' * 4}")
    pairs, named = map(sum, zip(*(measure(case, seeds) for case in CASES), strict=True))
    print(f"\nNamed over itself: {named / pairs:.2%} of {pairs:,}")


if __name__ == "__main__":
    main()
