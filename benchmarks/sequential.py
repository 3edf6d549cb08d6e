"""Sequential Monte Carlo for Table 1's independence Jeffreys, beside the table's own many chains.

Particles start as draws of the prior, and follow the weight of the data from 0 to 1. At each rung
they are reweighted, resampled and moved by the tuned sampler. Both methods are run several times,
and judged by how far their independent runs differ.

uv run python benchmarks/sequential.py [--runs N] [--particles N] [--hidden K ...]
"""

import argparse
import time
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp, softmax

from priorscope._arrays import Floats
from priorscope._data import Dataset, load_dataset
from priorscope._inference import Stretch, new_chain, new_model
from priorscope._inference.mcmc.chain import Chain
from priorscope._papers.base import Effort
from priorscope._papers.liver import entry_job, split
from priorscope._posterior import LOG_LIKELIHOOD, Model, evaluate
from priorscope._settings import DataSettings, ModelSettings, SamplerSettings
from priorscope._studies import TEST
from workers import pinned_workers

PRIOR = "independence-jeffreys"
_MOVES = 6  # iterations for a particle at each rung
_PRIOR_MOVES = 10
_OVERLAP = 0.8  # the effective share of the particles that a rung keeps
_NEVER = np.zeros(1, dtype=np.bool_)


class Estimate(NamedTuple):
    chances: Floats  # of the second class, at each test row
    seconds: float
    log_evidence: float = np.nan
    ancestors: float = np.nan  # of the last particles, among the first


def _table() -> Dataset:
    return split(load_dataset(DataSettings("liver")), 1)


def _move(model: Model, chain: Chain, particles: Floats, weight: float, iterations: int) -> None:
    """One chain's tuning serves all the particles, and goes on learning."""
    chain = replace(chain, target=chain.target._replace(weight=weight))
    walker = chain.transition.walker
    for particle in particles:
        theta = particle[None, : len(walker.position)].copy()
        walker.position[:] = theta[0]
        evaluate(chain.target, theta, walker.terms[None], np.zeros_like(theta))
        draws = np.zeros((50 + iterations, model.blocks.width))
        chain.advance(Stretch(50, len(draws), 1, True), draws, _NEVER)
        particle[:] = draws[-1]


def _next_weight(weight: float, log_likelihoods: Floats) -> float:
    def spare(step: float) -> float:
        return float(1 / (softmax(step * log_likelihoods) ** 2).sum()) - wanted

    wanted = _OVERLAP * len(log_likelihoods)
    return 1.0 if spare(1 - weight) > 0 else weight + brentq(spare, 0, 1 - weight)


def sequential(hidden: int, count: int, seed: int) -> Estimate:
    rng = np.random.default_rng(seed)
    data = _table()
    model = new_model(data, ModelSettings(PRIOR, hidden))
    chains = [cast(Chain, new_chain(model, SamplerSettings(), rng)) for _ in range(count)]
    particles = np.zeros((count, model.blocks.width))
    particles[:, : model.blocks.size] = [chain.transition.walker.position for chain in chains]
    _move(model, chains[0], particles[:1].copy(), 0.0, 1)  # which may have to compile
    started = time.process_time()
    _move(model, chains[0], particles, 0.0, _PRIOR_MOVES)
    ancestors = np.arange(count)
    weight = log_evidence = 0.0
    while weight < 1:
        higher = _next_weight(weight, particles[:, LOG_LIKELIHOOD])
        log_weights = (higher - weight) * particles[:, LOG_LIKELIHOOD]
        log_evidence += logsumexp(log_weights) - np.log(count)
        levels = (np.arange(count) + rng.random()) / count
        chosen = np.searchsorted(softmax(log_weights).cumsum()[:-1], levels)
        particles = particles[chosen]
        ancestors = ancestors[chosen]
        weight = higher
        _move(model, chains[0], particles, weight, _MOVES)
    chances = model.mean(particles, data.test.inputs)[:, 1]
    return Estimate(chances, time.process_time() - started, log_evidence, len(set(ancestors)))


def many_chains(hidden: int, seed: int) -> Estimate:
    started = time.process_time()
    outcome = entry_job(Effort(seed=seed), _table(), PRIOR, hidden).perform(None)
    return Estimate(outcome.scores[TEST].means[:, 1], time.process_time() - started)


def row(hidden: int, method: str, runs: list[Estimate]) -> str:
    chances, seconds, log_evidences, ancestors = map(np.array, zip(*runs, strict=True))
    errors = 100 * ((chances > 0.5) != _table().test.outputs[:, 1]).mean(axis=1)
    cells = [
        f"{errors.mean():.1f} ({errors.std(ddof=1):.1f})",
        f"{np.sqrt(chances.var(axis=0, ddof=1).mean()):.3f}",
        f"{log_evidences.std(ddof=1):.1f}",
        f"{ancestors.mean():.0f}",
        f"{seconds.mean():.0f}",
    ]
    return f"| {hidden} | {method} | {' | '.join(cells)} |".replace("nan", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4)
    parser.add_argument("--particles", type=int, default=1024)
    parser.add_argument("--hidden", type=int, nargs="+", default=[3])
    options = parser.parse_args()
    seeds = range(1, options.runs + 1)
    spreads = "Test error, % (sd) | sd of a probability | sd of the log evidence"
    print(f"| Units | Method | {spreads} | Ancestors | CPU seconds |\n|{' --- |' * 7}")
    with pinned_workers() as workers:
        for hidden in options.hidden:
            methods = {
                "SMC": [workers.submit(sequential, hidden, options.particles, s) for s in seeds],
                "Many chains": [workers.submit(many_chains, hidden, seed) for seed in seeds],
            }
            for method, jobs in methods.items():
                print(row(hidden, method, [job.result() for job in jobs]), flush=True)


if __name__ == "__main__":
    main()
