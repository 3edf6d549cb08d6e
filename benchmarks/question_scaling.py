"""How the CPU time of importance, sensitivity and a report grows with a table's inputs and rows.

uv run python benchmarks/question_scaling.py
"""

import copy
import time
import warnings

import numpy as np
import pandas as pd

import priorscope

QUESTIONS = "importance", "sensitivity", "report"
SHAPES = [(300, 8), (300, 80), (300, 800), (3000, 8), (30_000, 8)]


def fitted(rows: int, inputs: int) -> priorscope.Result:
    """A short run of four units. One input in four is a label."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, inputs))
    columns = {
        f"x{place}": np.where(column > 0, "yes", "no") if place % 4 == 3 else column
        for place, column in enumerate(values.T)
    }
    table = pd.DataFrame(columns | {"y": np.tanh(values[:, 0]) + rng.normal(0, 0.3, rows)})
    return priorscope.fit(table, prior="gaussian", hidden=4, warmup=8, max_iterations=32)


def cpu_seconds(result: priorscope.Result, question: str) -> float:
    fresh = copy.deepcopy(result)  # since a result keeps its answers
    started = time.process_time()
    getattr(fresh, question)()
    return time.process_time() - started


def main() -> None:
    warnings.simplefilter("ignore", priorscope.PriorscopeWarning)
    fitted(50, 4).report("sensitivity")  # which may compile
    print(f"| Rows | Inputs | {' | '.join(f'`{name}()`' for name in QUESTIONS)} |\n|{' --- |' * 5}")
    for rows, inputs in SHAPES:
        result = fitted(rows, inputs)
        seconds = " | ".join(f"{cpu_seconds(result, question):.2f}" for question in QUESTIONS)
        print(f"| {rows:,} | {inputs} | {seconds} |", flush=True)


if __name__ == "__main__":
    main()
