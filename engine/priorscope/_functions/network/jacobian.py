"""A network's outputs and their derivatives in plain NumPy, for work outside the samplers."""

import numpy as np

from priorscope._arrays import Floats
from priorscope._functions.network.activation import Activation
from priorscope._functions.network.layout import Layout


def _with_ones(table: Floats) -> Floats:
    return np.column_stack([np.ones(len(table)), table])


def layers_at(
    layout: Layout, activation: Activation, inputs: Floats, theta: Floats
) -> list[Floats]:
    """The inputs and then each hidden layer's outputs, as (rows, 1 + nodes), with ones first."""
    layers = [_with_ones(inputs)]
    for weights in layout.hidden_layers(theta):
        layers.append(_with_ones(activation.function(layers[-1] @ weights.T)))
    return layers


def basis_at(layout: Layout, activation: Activation, inputs: Floats, theta: Floats) -> Floats:
    """What β weighs, as (rows, sources + 1)."""
    return layers_at(layout, activation, inputs, theta)[-1]


def output_jacobian(
    layout: Layout, activation: Activation, inputs: Floats, theta: Floats
) -> Floats:
    """Each output's derivative in each weight, as (rows, outputs, d)."""
    *sources, basis = layers_at(layout, activation, inputs, theta)
    by_table = [basis[:, None, :, None] * np.eye(layout.outputs)[:, None]]
    to_units = layout.beta(theta)[1:].T
    for weights, fed in reversed([*zip(layout.hidden_layers(theta), sources, strict=True)]):
        to_sums = activation.slope(fed @ weights.T)[:, None] * to_units
        by_table.insert(0, to_sums[..., None] * fed[:, None, None])
        to_units = to_sums @ weights[:, 1:]
    shape = (len(inputs), layout.outputs)
    flat = [table.reshape(*shape, table.shape[2] * table.shape[3]) for table in by_table]
    return np.concatenate(flat, axis=2)


def last_layer(layout: Layout, activation: Activation, draws: Floats, sums: Floats) -> Floats:
    """From the first layer's weighted sums to the last one's outputs, both (draws, k, rows)."""
    units = activation.function(sums)
    for weights in layout.hidden_layers(draws)[1:]:
        units = activation.function(weights[..., :1] + weights[..., 1:] @ units)
    return units


def linearised_last_layer(
    layout: Layout, activation: Activation, draws: Floats, sums: Floats
) -> tuple[Floats, Floats]:
    """Like `last_layer`, with the body linearised about the last of the draws.

    Returns that draw's units, as (k, rows), and each other draw's change in them.
    """
    at_centre = sums[-1]
    changes = activation.slope(at_centre) * (sums[:-1] - at_centre)
    for weights in layout.hidden_layers(draws)[1:]:
        own_sums = weights[..., :1] + weights[..., 1:] @ activation.function(at_centre)
        at_centre = own_sums[-1]
        passed_on = weights[-1, :, 1:] @ changes
        changes = activation.slope(at_centre) * (own_sums[:-1] - at_centre + passed_on)
    return activation.function(at_centre), changes
