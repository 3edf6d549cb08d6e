"""What each further prior, task and sampler costs to compile, starting from an empty cache.

uv run python benchmarks/compiling.py
"""

import os
import tempfile
import time

STEPS = {
    "The first run: flat, classes": {"data": "iris", "prior": "flat"},
    "Another prior: Jeffreys": {"data": "iris", "prior": "jeffreys"},
    "Another prior: ARD": {"data": "iris", "prior": "ard"},
    "Another prior: Laplace": {"data": "iris", "prior": "laplace"},
    "Another task: regression": {"data": "motorcycle", "prior": "flat"},
    "Another task: counts": {"data": "liver", "target": "sgpt", "task": "counts", "prior": "flat"},
    "A new pair of those: ARD, regression": {"data": "motorcycle", "prior": "ard"},
    "The appendix's sampler": {"data": "iris", "prior": "ard", "sampler": "appendix"},
    "The reference prior": {"data": "iris", "inputs": "sepal_length", "prior": "reference"},
    "The Gaussian process": {"data": "motorcycle", "prior": "gp"},
}


def main() -> None:
    with tempfile.TemporaryDirectory() as os.environ["PRIORSCOPE_CACHE_DIR"]:
        from priorscope import start  # only now, so that it finds the empty cache

        print("| In this order | Seconds to the first draw |\n| --- | --- |")
        for label, options in STEPS.items():
            started, run = time.perf_counter(), start(**options, paused=True)
            run.step()
            run.wait()
            print(f"| {label} | {time.perf_counter() - started:.1f} |", flush=True)
            run.cancel()


if __name__ == "__main__":
    main()
