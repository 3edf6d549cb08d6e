"""How often each check and sentence speaks up: on true models, and on models with a known fault.

uv run python benchmarks/false_alarms.py [--lines N] [--networks N] [--only TEXT]
"""

import argparse
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

import priorscope
from false_alarm_cases import FAULTS, KNOWN_PRIOR, TRUE_MODELS, Case

CASES = TRUE_MODELS + FAULTS
FLAGS = "below-zero", "uneven-noise", "missed-pattern", "miscalibrated", "unmatched-statistic"
PRIOR_FLAGS = "prior-excludes-data", "wide-prior"


def _of_checks(result: priorscope.Result) -> dict[str, bool]:
    flags = result.checks().flags
    return {flag: flag in flags for flag in FLAGS} | {"any flag": bool(flags)}


def _of_the_prior(result: priorscope.Result) -> dict[str, bool]:
    flags = result.checks(before=True).flags
    return {flag: flag in flags for flag in PRIOR_FLAGS}


def _of_sensitivity(result: priorscope.Result) -> dict[str, bool]:
    return {"prior-data conflict": "conflict" in result.sensitivity().attrs["sentence"]}


def _of_effects(result: priorscope.Result, case: Case) -> dict[str, bool]:
    answers = result.answers("effects").to_dict()["effects"]
    inputs = answers["importance"]["inputs"]
    told = list(answers["importance"]["told_from_noise"].values())[-1]
    said = {}
    if any(name.startswith("useless") for name in inputs):
        said["a useless input named"] = any(name.startswith("useless") for name in told)
    if all(name.startswith("useless") for name in inputs):
        said["noise matters together"] = "together clearly matter" in answers["sentence"]
    if "a" in inputs:
        said["rises, then falls"] = "from there to" in answers["curves"]["a"]["sentence"]
    if case.finding:
        said["told from noise"] = "a" in told
        said["matters most"] = "'a' matters most" in answers["sentence"]
    elif "b" in inputs and case.slope:
        said["one of two equals matters most"] = "matters most" in answers["sentence"]
    if case.slope:
        contrast = result.contrast("a=1", "a=0")["y"].iloc[0]
        said["a 95% interval misses"] = not contrast["lower"] <= case.slope <= contrast["upper"]
    return said


def trial(place: int, seed: int) -> dict[str, bool]:
    """What is said of one fresh table."""
    warnings.simplefilter("ignore", priorscope.PriorscopeWarning)
    case = CASES[place]
    table = case.make(np.random.default_rng([place, seed]))
    result = priorscope.fit(table, target="y", seed=seed + 1, max_iterations=1024, **case.options)
    if case.finding in FLAGS:
        return _of_checks(result)
    if case.finding in PRIOR_FLAGS:
        return _of_the_prior(result)
    if case.finding == "prior-data conflict":
        return _of_sensitivity(result)
    if case.finding:
        return _of_effects(result, case)
    said = _of_checks(result) | _of_effects(result, case) | _of_sensitivity(result)
    return said | _of_the_prior(result) if case.options is KNOWN_PRIOR else said


def _share(outcomes: pd.Series) -> str:
    outcomes = outcomes.dropna().astype(bool)
    return f"{outcomes.mean():.1%} of {len(outcomes):,}" if len(outcomes) else ""


def _model(case: Case) -> str:
    return "line" if case.is_line else "default"


def report(trials: pd.DataFrame) -> None:
    """`trials` has a row for each table, indexed by its case's place."""
    true = trials[trials.index < len(TRUE_MODELS)].dropna(axis=1, how="all")
    is_line = np.array([CASES[place].is_line for place in true.index], dtype=bool)
    print(f"| False alarm | A line | The default model |\n|{' --- |' * 3}")
    for name, outcomes in true.items():
        print(f"| {name} | {_share(outcomes[is_line])} | {_share(outcomes[~is_line])} |")
    print(f"\n| True model | Model | Tables | False alarms |\n|{' --- |' * 4}")
    for place, own in true.groupby(level=0):
        raised = ", ".join(f"{name}: {count}" for name, count in own.sum().items() if count)
        print(f"| {CASES[place].name} | {_model(CASES[place])} | {len(own)} | {raised} |")
    print(f"\n| Planted | Model | Finding | Found |\n|{' --- |' * 4}")
    for place, own in trials[trials.index >= len(TRUE_MODELS)].groupby(level=0):
        case = CASES[place]
        print(f"| {case.name} | {_model(case)} | {case.finding} | {_share(own[case.finding])} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=40, help="tables for each linear case")
    parser.add_argument("--networks", type=int, default=12, help="and for each of the default's")
    parser.add_argument("--only", default="", help="text in the names of the cases to run")
    arguments = parser.parse_args()
    jobs = [
        (place, seed)
        for place, case in enumerate(CASES)
        if arguments.only in case.name
        for seed in range(arguments.lines if case.is_line else arguments.networks)
    ]
    places, seeds = zip(*jobs, strict=True)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        report(pd.DataFrame(pool.map(trial, places, seeds), places))


if __name__ == "__main__":
    main()
