"""A network with one layer of hidden units Ψ: its outputs and their gradients.

With k units, r inputs and m outputs, the weights are one vector: γ as a (k, r + 1) table, then β
as a (k + 1, m) table. Biases come first in both.
"""

from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats
from priorscope._compiled import (
    LANES,
    Indirect,
    dot,
    entry_point,
    fill,
    kernel,
    load,
    store,
    to_lanes,
    workspace,
)
from priorscope._network.activation import Activation, fill_units
from priorscope._network.layout import Layout


class Network(NamedTuple):
    inputs: Floats  # (r + 1, rows): ones, then x
    basis: Floats  # (k + 1, rows): ones, then Ψ(z_j)
    slopes: Floats  # (k, rows): Ψ′(z_j)
    basis_weights: Floats  # (k, r + 1): the γ for which basis and slopes hold
    outputs: Floats  # (m, rows)
    output_gradient: Floats  # (m, rows)
    unit_gradient: Floats  # (k, rows): with respect to z_j
    activation: Indirect
    floor: float  # Ψ(−∞)


def new_network(inputs: Floats, layout: Layout, activation: Activation) -> Network:
    """Allocate the workspace for inputs of shape (rows, r)."""
    (rows, count), hidden, outputs = inputs.shape, layout.hidden, layout.outputs
    basis = workspace(hidden + 1, rows)
    basis[0] = 1.0
    return Network(
        inputs=to_lanes(np.column_stack([np.ones(rows), inputs])),
        basis=basis,
        slopes=workspace(hidden, rows),
        basis_weights=np.full((hidden, count + 1), np.nan),
        outputs=workspace(outputs, rows),
        output_gradient=workspace(outputs, rows),
        unit_gradient=workspace(hidden, rows),
        activation=activation.linked,
        floor=activation.floor,
    )


@kernel
def update_basis(network: Network, theta: Floats) -> None:
    gamma, basis, slopes = network.basis_weights, network.basis, network.slopes
    fill_units(network.activation, theta, network.inputs, gamma, basis, slopes)


@kernel
def forward(network: Network, theta: Floats) -> None:
    """outputs_g = β_0g + Σ_j β_jg Ψ(z_j)."""
    update_basis(network, theta)
    outputs, rows = network.outputs.shape
    beta = network.basis_weights.size
    for g in range(outputs):
        for i in range(0, rows, LANES):
            output = fill(theta[beta + g])
            for j in range(1, len(network.basis)):
                output += theta[beta + j * outputs + g] * load(network.basis, j, i)
            store(network.outputs, g, i, output)


@kernel
def clear_gradient(network: Network, gradient: Floats) -> None:
    for index in range(len(gradient)):
        gradient[index] = 0.0
    for j in range(len(network.unit_gradient)):
        for i in range(0, network.unit_gradient.shape[1], LANES):
            store(network.unit_gradient, j, i, fill(0.0))


@kernel
def backward(network: Network, theta: Floats, gradient: Floats) -> None:
    """Carry output_gradient and unit_gradient back to the weights, adding to `gradient`."""
    hidden, width = network.basis_weights.shape
    outputs, rows = network.outputs.shape
    beta = hidden * width
    for j in range(hidden + 1):
        for g in range(outputs):
            gradient[beta + j * outputs + g] += dot(network.basis, j, network.output_gradient, g)
    for j in range(hidden):
        for i in range(0, rows, LANES):
            pull = fill(0.0)
            for g in range(outputs):
                pull += theta[beta + (j + 1) * outputs + g] * load(network.output_gradient, g, i)
            through_outputs = pull * load(network.slopes, j, i)
            store(network.unit_gradient, j, i, load(network.unit_gradient, j, i) + through_outputs)
        for h in range(width):
            gradient[j * width + h] += dot(network.unit_gradient, j, network.inputs, h)


def outputs_under(network: Network, weights: Floats, rows: int) -> Floats:
    """As (rows, outputs, draws)."""
    result = np.empty((rows, len(network.outputs), len(weights)))
    _fill_outputs(network, weights, result)
    return result


@entry_point
def _fill_outputs(network: Network, draws: Floats, result: Floats) -> None:
    rows, outputs, _ = result.shape
    for draw in range(len(draws)):
        forward(network, draws[draw])
        for row in range(rows):
            for g in range(outputs):
                result[row, g, draw] = network.outputs[g, row]
