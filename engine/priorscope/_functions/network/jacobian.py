"""A network's outputs and their derivatives in plain NumPy, for work outside the samplers."""

import numpy as np

from priorscope._arrays import Floats
from priorscope._functions.network.activation import Activation
from priorscope._functions.network.layout import Layout


def _with_ones(table: Floats) -> Floats:
    return np.column_stack([np.ones(len(table)), table])


def basis_at(layout: Layout, activation: Activation, inputs: Floats, theta: Floats) -> Floats:
    """What β weighs, as (rows, sources + 1)."""
    z = _with_ones(inputs) @ layout.gamma(theta).T
    return _with_ones(activation.function(z) if layout.hidden else inputs)


def output_jacobian(
    layout: Layout, activation: Activation, inputs: Floats, theta: Floats
) -> Floats:
    """Each output's derivative in each weight, as (rows, outputs, d)."""
    extended = _with_ones(inputs)
    shape = (len(inputs), layout.outputs)
    slopes = activation.slope(extended @ layout.gamma(theta).T)
    reach = slopes[:, None] * layout.by_slot(theta)["output_weights"].T
    by_gamma = reach[..., None] * extended[:, None, None]
    basis = basis_at(layout, activation, inputs, theta)
    by_beta = basis[:, None, :, None] * np.eye(layout.outputs)[:, None]
    split = layout.beta_start
    parts = by_gamma.reshape(*shape, split), by_beta.reshape(*shape, layout.size - split)
    return np.concatenate(parts, axis=2)
