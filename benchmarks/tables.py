"""Which real tables converge within a time limit, and how far apart the chains are on the rest.

Default settings, on all cores. The time is by the clock, warm-up included and compiling excluded.

uv run python benchmarks/tables.py [--seeds N] [--seconds S] [--only TEXT]
"""

import argparse
from statistics import median

from priorscope._data import Dataset, load_dataset
from priorscope._inference.snapshot import Snapshot
from priorscope._papers.liver import split
from priorscope._runs import start_run
from priorscope._settings import DataSettings, ModelSettings, SamplerSettings

ARD = ModelSettings("ard", 8)
TABLES = ("iris", "pima", "ripley", "liver-drinks", "motorcycle", "robot-arm", "robot-arm-6")
LARGE_TABLES = ("concrete", "foliage")


def cases() -> dict[str, tuple[Dataset, ModelSettings]]:
    found = {
        f"{name}, ARD": (load_dataset(DataSettings(name, standardize="robot" not in name)), ARD)
        for name in TABLES + LARGE_TABLES
    }
    found["ripley, flat"] = load_dataset(DataSettings("ripley")), ModelSettings("flat")
    liver = split(load_dataset(DataSettings("liver")), 1)
    for units in 2, 3:
        model = ModelSettings("independence-jeffreys", units, 20)
        found[f"Table 1, independence Jeffreys, {units} units"] = liver, model
    return found


def finished(data: Dataset, model: ModelSettings, sampler: SamplerSettings) -> Snapshot:
    handle = start_run(data, model, sampler)
    run = handle.wait()
    handle.cancel()
    return run


def cells(runs: list[Snapshot]) -> list[str]:
    checks = [(run.check, run.cpu_seconds) for run in runs if run.check]
    gaps = [run.disagreement.share_of_band for run in runs if run.disagreement]
    return [
        ", ".join(f"{run.work_seconds:.1f}" if run.converged else "no" for run in runs),
        f"{median(check.rhat for check, _ in checks):.2f}",
        f"{median(check.ess / seconds for check, seconds in checks):,.1f}",
        f"{max(gaps):.0%}" if gaps else "",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--only", default="", help="text that a case's name must contain")
    options = parser.parse_args()
    print("| Case | Seconds to converge, by seed | R-hat | ESS a CPU second | Largest gap |")
    print(f"|{' --- |' * 5}")
    samplers = [
        SamplerSettings(seed=seed, max_seconds=options.seconds)
        for seed in range(1, options.seeds + 1)
    ]
    for name, case in cases().items():
        if options.only in name:
            runs = [finished(*case, sampler) for sampler in samplers]
            print(f"| {name} | {' | '.join(cells(runs))} |", flush=True)


if __name__ == "__main__":
    main()
