"""CPU seconds until the robot arm's test error is as low as FBM's, and how the samplers mix.

uv run python benchmarks/robot_arm.py
"""

import statistics
from pathlib import Path
from typing import Any

import priorscope
from priorscope._analysis.bands import scores

DATA = Path(__file__).parents[1] / "tests" / "data" / "robot_arm.csv"
ROBOT_ARM: dict[str, Any] = {"target": ["y1", "y2"], "preset": "robot-arm"}
TARGETS = {"ard": 0.0059, "gp": 0.0056}
SEEDS = (1, 2, 3)
MIXING: dict[str, tuple[Any, dict[str, Any]]] = {
    "Motorcycle, hierarchical, 5 units": ("motorcycle", {"prior": "hierarchical", "hidden": 5}),
    "Iris, ARD": ("iris", {"prior": "ard"}),
    "Robot arm, GP": (DATA, {**ROBOT_ARM, "prior": "gp"}),
    "Robot arm, ARD": (DATA, ROBOT_ARM),
}
MIXING_SECONDS = 5


def time_to_target(prior: str, seed: int) -> tuple[float, float]:
    """Only draws after the warm-up count, and all four chains' time does."""
    run = priorscope.start(DATA, **ROBOT_ARM, prior=prior, seed=seed, paused=True)
    warmup = run.wait()._snapshot.warmup_length
    run.step(warmup)
    while True:
        run.step(warmup // 10)
        snapshot = run.wait()._snapshot
        error = scores(snapshot.model, snapshot.pooled(400))["Test"].value
        if error <= TARGETS[prior] or snapshot.state.is_final:
            run.cancel()
            return snapshot.cpu_seconds, error


def mixing(data: Any, options: dict[str, Any], sampler: str) -> str:
    results = [
        priorscope.fit(data, **options, sampler=sampler, seed=seed, max_seconds=MIXING_SECONDS)
        for seed in SEEDS
    ]
    speed = statistics.median((each.ess or 0) / each.cpu_seconds for each in results)
    rhat = statistics.median(each.rhat or float("inf") for each in results)
    return f"{speed:.1f} (R-hat {rhat:.2f})"


def main() -> None:
    print("| Prior | Target | Highest error reached | CPU seconds: median (range) |")
    print("| --- | --- | --- | --- |")
    for prior, target in TARGETS.items():
        times, errors = zip(*(time_to_target(prior, seed) for seed in SEEDS), strict=True)
        spread = f"{statistics.median(times):.1f} ({min(times):.1f} to {max(times):.1f})"
        print(f"| `{prior}` | {target} | {max(errors):.5f} | {spread} |", flush=True)
    print("\n| Lowest ESS per CPU second | `tuned` | `appendix` |\n| --- | --- | --- |")
    for name, case in MIXING.items():
        print(f"| {name} | {mixing(*case, 'tuned')} | {mixing(*case, 'appendix')} |", flush=True)


if __name__ == "__main__":
    main()
