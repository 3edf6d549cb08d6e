"""Simulation-based calibration of the default sampler, for every family of prior.

uv run python benchmarks/calibration.py [--replications 300]
"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from priorscope._machine import available_cores

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.calibration import CASES, QUANTITIES, p_values, simulated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replications", type=int, default=300)
    replications = parser.parse_args().replications
    print(f"| Prior | Task | p: {' | p: '.join(QUANTITIES)} |\n|{' --- |' * (2 + len(QUANTITIES))}")
    with ThreadPoolExecutor(available_cores()) as threads:
        results = threads.map(lambda case: simulated(*case, replications, seed=1), CASES)
        for (prior, classes, residual, further), result in zip(CASES, results, strict=True):
            kinds = {0: f"regression, `{residual}`", "counts": f"counts, `{residual}`"}
            task = kinds.get(classes, f"{classes} classes")
            for name, value in further.items():
                task += f", {name} {'; '.join(value) if isinstance(value, list) else value}"
            cells = " | ".join(f"{p:.3f}" for p in p_values(result))
            print(f"| `{prior}` | {task} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
