"""Priorscope's models, as PyMC and NumPyro state them.

They are vectorised, in double precision, on the same merged rows. The region is the plain box,
which the peers can transform away. Hierarchies are centred, as suits informative data.
"""

from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import special

from priorscope._arrays import Floats
from priorscope._functions.network import ACTIVATIONS
from priorscope._posterior.blocks import LOG_LIKELIHOOD


def declare(model: Any, ops: SimpleNamespace) -> None:
    """State the model through one library's `ops`."""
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
    units = (xp.tanh if model.prior.activation is ACTIVATIONS["tanh"] else ops.sigmoid)(x @ gamma.T)
    outputs = beta[0] + units @ beta[1:]
    if model.likelihood.has_residuals:
        noise = _declare_precisions(model.likelihood.noise.tree, ops, "noise")
        squares = ((model.likelihood.observed - outputs) ** 2).sum(axis=0)
        density = 0.5 * (len(x) * xp.log(noise / (2 * np.pi)) - noise * squares).sum()
    else:
        if layout.outputs < model.likelihood.observed.shape[1]:  # the last class's logit is zero
            outputs = xp.concatenate([outputs, 0 * ones], axis=1)
        log_p = ops.log_softmax(outputs, axis=1)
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


def numpyro_ops() -> SimpleNamespace:
    import jax
    import jax.numpy as jnp
    import numpyro
    from numpyro import distributions

    numpyro.enable_x64()
    return SimpleNamespace(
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


def require_the_same_likelihood(model: Any, draw: Floats) -> None:
    """A race means nothing unless the peers fit the model that Priorscope does."""
    noise = np.exp(model.blocks.of(draw, "likelihood"))
    factors: dict[str, float] = {}
    ops = SimpleNamespace(
        xp=np,
        sigmoid=special.expit,
        log_softmax=special.log_softmax,
        log_det=lambda matrix: 0.0,
        uniform=lambda *_: draw[: model.layout.size],
        normal=lambda *_: draw[: model.layout.size],
        gamma=lambda name, *_: noise[int(name[5:])] if name.startswith("noise") else 1.0,
        factor=factors.__setitem__,
    )
    declare(model, ops)
    np.testing.assert_allclose(factors["data"], draw[LOG_LIKELIHOOD], rtol=1e-6)
