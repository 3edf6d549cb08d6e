"""Priorscope's targets for nutpie (through PyMC) and for NumPyro's NUTS.

Both have their default tuning. A sampler yields (draws so far, CPU seconds so far) until its caller
stops asking.
"""

import time
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from peer_models import declare, numpyro_ops
from priorscope._arrays import Floats

CHAINS, WARMUP = 4, 500
Rounds = Iterator[tuple[Floats | None, float]]
Sampler = Callable[[int], Rounds]


def nutpie_sampler(model: Any) -> Sampler:
    import nutpie
    import pymc as pm
    import pytensor.tensor as pt

    ops = SimpleNamespace(
        xp=pt,
        sigmoid=pt.sigmoid,
        log_softmax=pt.special.log_softmax,
        log_det=lambda matrix: pt.linalg.slogdet(matrix)[1],
        uniform=lambda name, low, high, size: pm.Uniform(name, low, high, shape=size),
        normal=lambda name, widths: pm.Normal(name, 0, widths, shape=model.layout.size),
        gamma=pm.Gamma,
        factor=pm.Potential,
    )
    with pm.Model() as peer:
        declare(model, ops)
    compiled = nutpie.compile_pymc_model(peer)

    def rounds(seed: int) -> Rounds:
        def on_other_threads() -> float:
            return time.process_time() - time.thread_time()

        started, pause = on_other_threads(), 0.2
        options = {"chains": CHAINS, "cores": CHAINS, "tune": WARMUP, "draws": 200_000}
        handle = nutpie.sample(compiled, **options, seed=seed, blocking=False, progress_bar=False)
        try:
            while True:
                time.sleep(pause)
                handle.pause()
                seconds, pause = on_other_threads() - started, min(1.4 * pause, 3)
                yield _common_draws(handle), seconds
                handle.resume()
        finally:
            handle.cancel()

    return rounds


def _common_draws(handle: Any) -> Floats | None:
    try:
        draws = np.asarray(handle.inspect().posterior["theta"])
    except (AttributeError, KeyError, IndexError, ValueError):  # no chain has left its warm-up
        return None
    return draws[:, np.isfinite(draws).all(axis=(0, 2))] if len(draws) == CHAINS else None


def numpyro_sampler(model: Any) -> Sampler:
    import jax
    from numpyro.infer.hmc import hmc
    from numpyro.infer.util import initialize_model

    ops = numpyro_ops()

    def initialise(key: Any) -> Any:
        return initialize_model(key, lambda: declare(model, ops))

    first = initialise(jax.random.key(0))
    begin, transition = hmc(first.potential_fn, algo="NUTS")
    block = 50

    @jax.jit
    def advance(state: Any) -> Any:
        def one(state: Any, _: None) -> Any:
            state = transition(state)
            return state, first.postprocess_fn(state.z)["theta"]

        return jax.lax.scan(one, state, length=block)

    def new_state(key: Any) -> Any:
        return begin(initialise(key).param_info, WARMUP, rng_key=key, trajectory_length=None)

    jax.block_until_ready(advance(advance(new_state(jax.random.key(0)))[0]))

    def rounds(seed: int) -> Rounds:
        states = [new_state(key) for key in jax.random.split(jax.random.key(seed), CHAINS)]
        blocks, seconds, reported = [], 0.0, 0.0
        while True:
            started = time.process_time()
            states, draws = zip(*jax.block_until_ready(list(map(advance, states))), strict=True)
            seconds += time.process_time() - started
            blocks.append(np.array(draws))
            if seconds > min(1.3 * reported, reported + 3):
                reported = seconds
                yield np.concatenate(blocks, axis=1)[:, WARMUP:], seconds

    return rounds
