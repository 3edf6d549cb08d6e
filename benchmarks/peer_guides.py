"""Mean-field and full-rank VI against NumPyro's Gaussian guides, on the same networks.

NumPyro's own density scores both sides' Gaussians, so the ELBOs share a scale. Priorscope has its
default settings, and its time covers all its starts and its test of convergence. NumPyro has one
start, and is timed on the shortest of several schedules that comes within a nat of the best ELBO
that it reaches. Its tuning and compiling do not count. Each case has one core to itself.

uv run --group peers python benchmarks/peer_guides.py [--seeds N]
"""

import argparse
import itertools
import time
from collections.abc import Callable
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import numpy as np

import priorscope
from peer_models import declare, numpyro_ops, require_the_same_likelihood
from priorscope._arrays import Floats
from workers import pinned_workers

TABLES = "two-clusters", "motorcycle", "two-moons", "iris"
GUIDES = {"mean-field": "AutoDiagonalNormal", "full-rank": "AutoMultivariateNormal"}
MODEL = {"prior": "gaussian", "hidden": 8}
RATES = 0.1, 0.03, 0.01  # Adam's first, which falls to a thirtieth
LENGTHS = 500, 1000, 2000, 4000, 8000, 16_000
PARTICLES = 8
SCORED_DRAWS = 20_000


class Gaussian(NamedTuple):
    """Over the weights, and then the log precision of any noise."""

    mean: Floats
    root: Floats  # of its covariance, lower triangular
    seconds: float


class Score(NamedTuple):
    elbo: float
    seconds: float


def our_gaussian(table: str, method: str, seed: int) -> tuple[Any, Gaussian]:
    """The model, and the Gaussian as the moments of its draws give it."""
    started = time.process_time()
    priorscope.fit(table, **MODEL, inference=method, seed=seed)
    seconds = time.process_time() - started
    run = priorscope.fit(table, **MODEL, inference=method, seed=seed, ess=SCORED_DRAWS)._snapshot
    draws = run.pooled()
    require_the_same_likelihood(run.model, draws[-1])
    noise = run.model.blocks.of(draws, "likelihood")[:, :1]
    points = np.hstack([draws[:, : run.model.layout.size], noise])
    root = np.linalg.cholesky(np.cov(points.T))
    if method == "mean-field":
        root = np.diag(points.std(axis=0))
    return run.model, Gaussian(points.mean(axis=0), root, seconds)


def numpyro_scorer(model: Any) -> Callable[[Gaussian], Score]:
    import jax
    from numpyro.infer.util import initialize_model

    ops = numpyro_ops()
    peer = initialize_model(jax.random.key(0), lambda: declare(model, ops))
    weights = model.layout.size
    size = weights + model.likelihood.has_residuals
    normals = np.random.default_rng(0).standard_normal((SCORED_DRAWS // 4, size))
    energies = jax.vmap(lambda z: peer.potential_fn({"theta": z[:weights], "noise0": z[-1]}))

    def score(gaussian: Gaussian) -> Score:
        entropy = np.log(np.diag(gaussian.root)).sum() + size * np.log(2 * np.pi * np.e) / 2
        elbo = entropy - energies(gaussian.mean + normals @ gaussian.root.T).mean()
        return Score(float(np.nan_to_num(elbo, nan=-np.inf)), gaussian.seconds)

    return score


def numpyro_trainer(model: Any, method: str) -> Callable[[float, int, int], Gaussian]:
    import jax
    from numpyro import infer, optim

    ops = numpyro_ops()

    def peer() -> None:
        declare(model, ops)

    guide = getattr(infer.autoguide, GUIDES[method])(peer)
    loss = infer.Trace_ELBO(PARTICLES)
    infer.SVI(peer, guide, optim.Adam(1), loss).init(jax.random.key(0))  # which sizes the guide

    @jax.jit
    def ascend(rate: float, steps: int, seed: int) -> Any:
        svi = infer.SVI(peer, guide, optim.Adam(lambda step: rate / 30 ** (step / steps)), loss)
        first, later = jax.random.split(jax.random.key(seed))
        start = {"auto_loc": jax.random.normal(first, (guide.latent_dim,)) / 2}
        state = svi.init(later, init_params=start)
        state = jax.lax.fori_loop(0, steps, lambda _, state: svi.update(state)[0], state)
        found = guide.get_transform(svi.get_params(state))
        return found(np.zeros(guide.latent_dim)), jax.jacobian(found)(np.zeros(guide.latent_dim))

    def train(rate: float, steps: int, seed: int) -> Gaussian:
        started = time.process_time()
        mean, root = map(np.asarray, ascend(rate, steps, seed))
        return Gaussian(mean, root, time.process_time() - started)

    return train


def middle(scores: list[Score]) -> Score:
    return Score(*map(median, zip(*scores, strict=True)))


def measure(table: str, method: str, seeds: int) -> tuple[Score, Score, float]:
    """Priorscope's score, NumPyro's, and the seconds that NumPyro takes to compile."""
    model, _ = our_gaussian(table, method, 0)  # which may compile
    score = numpyro_scorer(model)
    ours = middle([score(our_gaussian(table, method, seed + 1)[1]) for seed in range(seeds)])
    train = numpyro_trainer(model, method)
    compile_seconds = train(RATES[0], 1, 0).seconds
    tried = [
        middle([score(train(rate, steps, seed + 1)) for seed in range(seeds)])
        for rate, steps in itertools.product(RATES, LENGTHS)
    ]
    best = max(found.elbo for found in tried)
    soonest = min(found.seconds for found in tried if found.elbo > best - 1)
    return ours, Score(best, soonest), compile_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    print("| Case | Our ELBO | NumPyro's | Our seconds | NumPyro's | Ratio | Its compile |")
    print(f"|{' --- |' * 7}")
    ratios = []
    with pinned_workers() as workers:
        cases = itertools.product(GUIDES, TABLES)
        jobs = {(t, m): workers.submit(measure, t, m, given.seeds) for m, t in cases}
        for (table, method), job in jobs.items():
            ours, theirs, compiling = job.result()
            ratios.append(ours.seconds / theirs.seconds)
            print(
                f"| {table}, {method} | {ours.elbo:.1f} | {theirs.elbo:.1f} | {ours.seconds:.2f} "
                f"| {theirs.seconds:.2f} | {ratios[-1]:.1f} | {compiling:.1f} |",
                flush=True,
            )
    print(f"\nGeometric mean of our time over NumPyro's: {geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
