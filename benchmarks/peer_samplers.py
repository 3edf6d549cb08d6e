"""Priorscope's targets for nutpie (through PyMC) and for NumPyro's NUTS.

Both get vectorised double-precision models on the same merged rows, with their default tuning.
The region is the plain box, which they can transform away. Hierarchies are centred, as suits
informative data. A sampler yields (draws so far, CPU seconds so far) until its caller stops asking.
"""

import time
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from priorscope._arrays import Floats

CHAINS, WARMUP = 4, 500
Rounds = Iterator[tuple[Floats | None, float]]
Sampler = Callable[[int], Rounds]


def _declare(model: Any, ops: SimpleNamespace) -> None:
    """The model, once for both libraries."""
    layout, xp = model.layout, ops.xp
    if model.settings.uses("bound"):
        theta = ops.uniform("theta", -model.prior.bound, model.prior.bound, layout.size)
    else:
        precisions = _declare_precisions(model.prior.tree, ops, "width")
        theta = ops.normal("theta", precisions[model.prior.nodes] ** -0.5)
    gamma = theta[: layout.beta_start].reshape((layout.hidden, layout.inputs + 1))
    beta = theta[layout.beta_start :].reshape((layout.hidden + 1, layout.outputs))
    ones = np.ones((len(model.inputs), 1))
    x = np.hstack([ones, model.inputs])
    units = (xp.tanh if model.prior.activation == "tanh" else ops.sigmoid)(x @ gamma.T)
    outputs = beta[0] + units @ beta[1:]
    if model.likelihood.has_residuals:
        noise = _declare_precisions(model.likelihood.noise.tree, ops, "noise")[0]
        squares = ((model.likelihood.observed - outputs) ** 2).sum()
        density = 0.5 * (model.likelihood.observed.size * xp.log(noise) - noise * squares)
    else:
        log_p = ops.log_softmax(xp.concatenate([outputs, 0 * ones], axis=1), axis=1)
        density = (model.likelihood.observed * log_p).sum()
    ops.factor("data", density)
    if not getattr(model.prior, "blocks", ()):
        return
    rows, m = len(x), layout.outputs
    p, eye = xp.exp(log_p[:, :-1]), np.eye(m)
    by_gamma = (beta[1:].T[None] * (units * (1 - units))[:, None])[..., None] * x[:, None, None]
    by_beta = xp.concatenate([ones, units], axis=1)[:, None, :, None] * eye[None, :, None]
    parts = [part.reshape((rows, m, -1)) for part in (by_gamma, by_beta)]
    jacobian = xp.concatenate(parts, axis=2)
    centred = jacobian - (p[..., None] * jacobian).sum(axis=1, keepdims=True)
    weighted = (model.likelihood.observed.sum(axis=1, keepdims=True) * p)[..., None] * centred
    information = jacobian.reshape((rows * m, -1)).T @ weighted.reshape((rows * m, -1))
    for block in model.prior.blocks:
        span = slice(*layout.span(block))
        ops.factor(block.name, 0.5 * ops.log_det(information[span, span]))


def _declare_precisions(tree: Any, ops: SimpleNamespace, name: str) -> Any:
    nodes: list[Any] = []
    for node, (parent, shape) in enumerate(zip(tree.parents, tree.shapes, strict=True)):
        mean = nodes[parent] if parent >= 0 else np.exp(tree.log_means[node])
        nodes.append(ops.gamma(f"{name}{node}", shape, shape / mean) if shape < np.inf else mean)
    return ops.xp.stack(nodes)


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
        _declare(model, ops)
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
    import jax.numpy as jnp
    import numpyro
    from numpyro import distributions
    from numpyro.infer.hmc import hmc
    from numpyro.infer.util import initialize_model

    numpyro.enable_x64()
    ops = SimpleNamespace(
        xp=jnp,
        sigmoid=jax.nn.sigmoid,
        log_softmax=jax.nn.log_softmax,
        log_det=lambda matrix: 2 * jnp.log(jnp.diag(jnp.linalg.cholesky(matrix))).sum(),
        uniform=lambda name, low, high, size: numpyro.sample(
            name, distributions.Uniform(low, high).expand([size])
        ),
        normal=lambda name, widths: numpyro.sample(name, distributions.Normal(0, widths)),
        gamma=lambda name, shape, rate: numpyro.sample(name, distributions.Gamma(shape, rate)),
        factor=numpyro.factor,
    )

    def initialise(key: Any) -> Any:
        return initialize_model(key, lambda: _declare(model, ops))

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
