"""Whether a run's advice is right: that its chains have stalled, and what to change.

Each hard run gets CPU_SECONDS. The claim that it has stalled is false if it then converges, within
PATIENCE times as long. Any other advice is followed, and has helped if the run then converges
in that time or, where better predictions are promised, if the held-out log density rises.

uv run python benchmarks/advice.py [--seeds 2]
"""

import argparse
import functools
import warnings
from collections import defaultdict
from dataclasses import replace
from typing import Any

import priorscope
from advice_cases import HARD_RUNS
from budget import fit_within, watched
from priorscope._inference.mcmc.remedies import Change, remedy
from priorscope._inference.snapshot import State
from priorscope._settings import MANY_CHAINS

CPU_SECONDS = 6
PATIENCE = 5
HELD_OUT = {"test_share": 0.2, "max_iterations": 256}


@functools.cache
def default_converges(data: str, inputs: str | None, seed: int) -> bool:
    return fit_within(PATIENCE * CPU_SECONDS, data, inputs=inputs, seed=seed).converged


def predicts_better(data: str, options: dict[str, Any], changed: dict[str, Any]) -> bool:
    results = [priorscope.fit(data, **HELD_OUT, **chosen) for chosen in (options, changed)]
    before, after = priorscope.compare(results, cv="test").models["elpd"]
    return bool(after > before)


def trial(data: str, options: dict[str, Any], seed: int) -> dict[str, bool]:
    """Each thing that was said of the run, and whether it proved right."""
    has_stalled = False
    at_the_limit = None
    for result in watched(PATIENCE * CPU_SECONDS, data, seed=seed, **options):
        has_stalled = has_stalled or result.stalled
        if at_the_limit is None and result.cpu_seconds > CPU_SECONDS:
            at_the_limit = replace(result._snapshot, state=State.TIMED_OUT)
    said = {"The chains have stalled": not result.converged} if has_stalled else {}
    if at_the_limit is None or at_the_limit.check is None:
        return said
    advice = remedy(at_the_limit, at_the_limit.check)
    if advice.change is Change.PREDICTION:
        changed = {"preset": "prediction", "seed": seed}
        said["Use the preset for prediction"] = predicts_better(
            data, options | {"seed": seed}, changed
        )
    elif "predicts" in advice.sentence:
        is_many = advice.change is Change.MANY_CHAINS
        changed = options | {"chains": MANY_CHAINS} if is_many else {}
        name = "Use 64 chains" if is_many else "Try the default model, to predict better"
        said[name] = predicts_better(data, options | {"seed": seed}, changed | {"seed": seed})
    elif advice.change:
        said["Try the default model"] = default_converges(data, options.get("inputs"), seed)
    else:
        said["Allow more time"] = result.converged
    return said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2)
    seeds = range(1, parser.parse_args().seeds + 1)
    warnings.simplefilter("ignore", priorscope.PriorscopeWarning)
    outcomes = defaultdict(list)
    for seed in seeds:
        for data, options in HARD_RUNS:
            said = trial(data, options, seed)
            print(f"{data}, {options}, seed {seed}: {said}", flush=True)
            for words, is_right in said.items():
                outcomes[words].append(is_right)
    print("\n| Said | Times | Right |\n| --- | --- | --- |")
    for words, rights in sorted(outcomes.items()):
        print(f"| {words} | {len(rights)} | {sum(rights)} |")


if __name__ == "__main__":
    main()
