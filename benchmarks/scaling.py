"""Hard posteriors, threads, rows, a large gradient, and what a live run spends beside sampling.

uv run python benchmarks/scaling.py [hard] [threads] [rows] [gradient] [overhead]
"""

import statistics
import sys
import time
import timeit
import tracemalloc
from collections.abc import Callable

import numba
import numpy as np
from threadpoolctl import threadpool_limits

from cases import HARD_CASES, model_for
from priorscope._analysis.bands import band, scores
from priorscope._analysis.slices import grid
from priorscope._compiled import LANES, fill, total
from priorscope._data.generators import equation_8
from priorscope._data.prepare import load_dataset, prepare
from priorscope._data.source import Source
from priorscope._inference import new_chain
from priorscope._inference.base import Stretch
from priorscope._posterior.network import NetworkModel
from priorscope._posterior.target import evaluate
from priorscope._runs.handle import RunHandle
from priorscope._runs.scheduler import Scheduler
from priorscope._settings.data import DataSettings
from priorscope._settings.model import ModelSettings
from priorscope._settings.sampler import SamplerSettings
from priorscope._tables.reading import Reading

SEEDS = (1, 2, 3)
LONG_CASE = "Iris, four inputs, independence, 30"
FRAMES_A_SECOND = 5
POINTS = 200
TANH_OPERATIONS = 25  # with its slope


def hard() -> None:
    print("| Case | Seconds to converge, by seed |\n| --- | --- |")
    for case in HARD_CASES:
        cells = []
        for seed in SEEDS:
            snapshot = RunHandle(model_for(case), SamplerSettings(seed=seed, max_seconds=60)).wait()
            assert snapshot.check is not None
            failure = "" if snapshot.converged else f" (not yet: R-hat {snapshot.check.rhat:.3f})"
            cells.append(f"{snapshot.work_seconds:.1f}{failure}")
        print(f"| {case} | {', '.join(cells)} |", flush=True)


def threads() -> None:
    def seconds(count: int) -> float:
        pool = Scheduler(count)
        run = RunHandle(model_for(LONG_CASE), SamplerSettings(), paused=True, scheduler=pool)
        run.step(1200)
        elapsed = run.wait().work_seconds
        pool.close()
        return elapsed

    ratios = [seconds(1) / seconds(2) for _ in SEEDS]
    print(f"Two threads against one, on the same draws: {statistics.median(ratios):.2f} times")


def _gradients(model: NetworkModel) -> Callable[[], None]:
    """The work of finding the density and its gradient at many random points."""
    rng = np.random.default_rng(0)
    target, points = model.new_target(rng), rng.normal(0, 0.5, (POINTS, model.layout.size))
    results = np.zeros((POINTS, 2)), np.zeros_like(points)
    return lambda: evaluate(target, points, *results)


def rows() -> None:
    """Each figure is for one row."""
    print(f"| Prior | Rows | ns a gradient | µs an iteration | Bytes a chain |\n|{' --- |' * 5}")
    for prior in "flat", "jeffreys", "ard":
        for count in 1000, 10_000, 100_000:
            data = prepare(Source("", Reading(equation_8(1, count))), DataSettings())
            model = NetworkModel(data, ModelSettings(prior, hidden=3))
            draws, never = np.zeros((1, model.blocks.width)), np.zeros(1, dtype=np.bool_)
            new_chain(model, SamplerSettings(), np.random.default_rng(0))  # loads the kernels
            tracemalloc.start()
            chain = new_chain(model, SamplerSettings(), np.random.default_rng(0))
            memory = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            chain.advance(Stretch(0, 30, 30, True), draws, never)
            started = time.thread_time()
            chain.advance(Stretch(0, 30, 30, False), draws, never)
            micros = 1e6 * (time.thread_time() - started) / 30
            nanos = 1e9 * min(timeit.repeat(_gradients(model), number=1, repeat=5)) / POINTS
            cells = f"{nanos / count:.1f} | {micros / count:.2f} | {memory / count:.0f}"
            print(f"| `{prior}` | {count:,} | {cells} |", flush=True)


@numba.njit
def _multiply_add(rounds: int, x: float) -> float:
    """Eight independent sums in registers keep a core's multipliers busy."""
    a, b, c, d = fill(x + 1), fill(x + 2), fill(x + 3), fill(x + 4)
    e, f, g, h = fill(x + 5), fill(x + 6), fill(x + 7), fill(x + 8)
    for _ in range(rounds):
        a, b, c, d = a * x + x, b * x + x, c * x + x, d * x + x
        e, f, g, h = e * x + x, f * x + x, g * x + x, h * x + x
    return total(a + b + c + d + e + f + g + h)


def gradient() -> None:
    """The peak is that of bare multiply-adds. The two take turns, and the best time counts."""
    count, units, rounds = 1000, 20, 2_000_000
    data = load_dataset(DataSettings("concrete"))
    data = data.holding_out(np.arange(len(data.train)) >= count)
    model = NetworkModel(data, ModelSettings("ard", units))
    works = _gradients(model), lambda: _multiply_add(rounds, 0.5)
    times = [[timeit.timeit(work, number=1) for work in works] for _ in range(40)]
    seconds, peak_seconds = np.min(times, axis=0) / [POINTS, 1]
    operations = count * units * (4 * (model.layout.inputs + 1) + 6 + TANH_OPERATIONS)
    speed, peak = operations / seconds, 2 * 8 * LANES * rounds / peak_seconds
    print(
        f"{count:,} rows, {model.layout.inputs} inputs, {units} units: {1e6 * seconds:.0f} µs, "
        f"{speed / 1e9:.0f} GFLOP/s, {speed / peak:.0%} of the peak of {peak / 1e9:.0f}"
    )


def overhead() -> None:
    """Convergence checks, and the statistics of the page's frames. Drawing them is not counted."""
    for case in "Iris sepal length, Jeffreys, 20", "Iris sepal length, Jeffreys, 100", LONG_CASE:
        model = model_for(case)
        line = grid(model.data, model.data.input_names[:1], {}, 121)
        run, started = RunHandle(model, SamplerSettings()), time.thread_time()
        while not (snapshot := run.wait(1 / FRAMES_A_SECOND)).state.is_final:
            if snapshot.has_draws:
                band(model, snapshot.pooled(600), line, 0.95)
                scores(model, snapshot.pooled(600))
        rest = time.thread_time() - started + run._run.check_seconds
        seconds = rest + snapshot.cpu_seconds
        print(f"{case}: {rest / seconds:.0%} of {seconds:.1f} CPU seconds", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (hard, threads, rows, gradient, overhead)}
    with threadpool_limits(1):
        RunHandle(model_for(LONG_CASE), SamplerSettings(max_seconds=0.5)).wait()
        for name in sys.argv[1:] or parts:
            parts[name]()
            print()
