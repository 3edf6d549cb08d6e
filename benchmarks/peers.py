"""Priorscope, nutpie and NumPyro on the same posteriors: lowest bulk ESS per CPU second.

Every run has four chains and 500 warm-up iterations, which count. It goes on until its predictions
reach R-hat ≤ 1.01 and ESS ≥ 400, by ArviZ, or until the cap. Each job has one core to itself.

uv run --group peers python benchmarks/peers.py [--cap SECONDS] [--seeds N] [--only TEXT]
"""

import argparse
import time
from dataclasses import dataclass
from statistics import geometric_mean, median
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from cases import PEER_CASES, model_for
from peer_models import require_the_same_likelihood
from peer_samplers import Rounds, Sampler, numpyro_sampler, nutpie_sampler
from priorscope._analysis.convergence import rhat_and_ess
from priorscope._arrays import Floats
from priorscope._runs.handle import RunHandle
from priorscope._settings.sampler import SamplerSettings
from workers import pinned_workers

MOST_DRAWS = 20_000  # of each chain; a longer run is thinned before ArviZ sees it


def priorscope_sampler(model: Any) -> Sampler:
    first = RunHandle(model, SamplerSettings(warmup=1, max_iterations=16)).wait()
    require_the_same_likelihood(model, first.pooled()[-1])

    def rounds(seed: int) -> Rounds:
        # A target out of reach keeps every draw, and leaves stopping to the common rule.
        run = RunHandle(
            model, SamplerSettings(seed=seed, ess=100_000, max_seconds=1e6), paused=True
        )
        run.step(600)
        while True:
            snapshot = run.wait()
            yield snapshot.sampling.draws, snapshot.cpu_seconds
            run.step(int(snapshot.iteration * min(0.3, 3 / snapshot.cpu_seconds)))

    return rounds


SAMPLERS = {"Priorscope": priorscope_sampler, "nutpie": nutpie_sampler, "NumPyro": numpyro_sampler}


@dataclass
class Outcome:
    speed: float
    rhat: float
    converged: bool
    compile_seconds: float = 0.0

    def cell(self) -> str:
        if self.speed == 0:
            return "† still in warm-up"
        return f"{'' if self.converged else '† '}{self.speed:,.1f} ({self.rhat:.2f})"


def _judge(model: Any, draws: Floats | None) -> tuple[float, float]:
    if draws is None or draws.shape[1] < 20:
        return np.inf, 0.0
    draws = draws[:, :: -(-draws.shape[1] // MOST_DRAWS)]
    predictions = model.at_probes(draws.reshape(-1, draws.shape[2]))[:, model.data.distinct_outputs]
    rhat, ess = rhat_and_ess(predictions.reshape(-1, *draws.shape[:2]))
    return float(rhat.max()), float(ess.min())


def _one_run(model: Any, rounds: Rounds, cap: float) -> Outcome:
    while True:
        draws, seconds = next(rounds)
        rhat, ess = _judge(model, draws)
        converged = rhat <= 1.01 and ess >= 400
        if converged or seconds >= cap:
            return Outcome(ess / seconds, rhat, converged)


def measure(case: str, sampler: str, seeds: int, cap: float) -> Outcome:
    model, started = model_for(case), time.perf_counter()
    rounds = SAMPLERS[sampler](model)
    compile_seconds = time.perf_counter() - started
    with threadpool_limits(1):
        runs = [_one_run(model, rounds(seed), cap) for seed in range(1, seeds + 1)]
    converged = sum(run.converged for run in runs) > seeds / 2
    speed, rhat = median(run.speed for run in runs), median(run.rhat for run in runs)
    return Outcome(speed, rhat, converged, compile_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cap", type=float, default=30, help="CPU seconds for each run")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", default="", help="text that a case's name must contain")
    options = parser.parse_args()
    print(f"| Case | {' | '.join(SAMPLERS)} | Ratio | Peers' compile, s |\n|{' --- |' * 6}")
    ratios = []
    with pinned_workers() as workers:
        jobs = {
            case: [
                workers.submit(measure, case, name, options.seeds, options.cap) for name in SAMPLERS
            ]
            for case in PEER_CASES
            if options.only in case
        }
        for case, futures in jobs.items():
            ours, *peers = (future.result() for future in futures)
            ratio = "–"
            if ours.converged and any(peer.converged for peer in peers):
                ratios.append(ours.speed / max(peer.speed for peer in peers))
                ratio = f"{ratios[-1]:.1f}"
            cells = " | ".join(outcome.cell() for outcome in (ours, *peers))
            compiles = ", ".join(f"{peer.compile_seconds:.0f}" for peer in peers)
            print(f"| {case} | {cells} | {ratio} | {compiles} |", flush=True)
    print("\nMedian ESS per CPU second (R-hat). † marks runs that mostly had not converged.")
    if ratios:
        print(f"Geometric mean of {len(ratios)} ratios: {geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
