"""A network with one layer of logistic or tanh units Ψ: its outputs and their gradients.

With k units, r inputs and m outputs, the weights are one vector: γ as a (k, r + 1) table, then β
as a (k + 1, m) table. Biases come first in both.
"""

from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats
from priorscope._compiled.elementary import exp_negative
from priorscope._compiled.jit import kernel
from priorscope._compiled.lanes import (
    LANES,
    fill,
    if_less,
    load,
    magnitude,
    store,
    to_lanes,
    workspace,
)
from priorscope._compiled.linalg import dot


class Network(NamedTuple):
    inputs: Floats  # (r + 1, rows): ones, then x
    basis: Floats  # (k + 1, rows): ones, then Ψ(z_j)
    slopes: Floats  # (k, rows): Ψ′(z_j)
    basis_weights: Floats  # (k, r + 1): the γ for which basis and slopes hold
    outputs: Floats  # (m, rows)
    output_gradient: Floats  # (m, rows)
    unit_gradient: Floats  # (k, rows): with respect to z_j
    floor: float  # Ψ(−∞): 0 for logistic units and −1 for tanh


def new_network(inputs: Floats, hidden: int, outputs: int, tanh: bool = False) -> Network:
    """Allocate the workspace for inputs of shape (rows, r)."""
    rows, count = inputs.shape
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
        floor=-1.0 if tanh else 0.0,
    )


@kernel
def update_basis(network: Network, theta: Floats) -> None:
    """Ψ(z_j) and Ψ′(z_j) for z_j = γ_j · (1, x), skipping units whose weights are unchanged."""
    hidden, width = network.basis_weights.shape
    gain = 1.0 - network.floor  # tanh z = 2 logistic(2z) − 1
    for j in range(hidden):
        changed = False
        for h in range(width):
            changed |= network.basis_weights[j, h] != theta[j * width + h]
            network.basis_weights[j, h] = theta[j * width + h]
        if not changed:
            continue
        for i in range(0, network.inputs.shape[1], LANES):
            z = fill(theta[j * width])
            for h in range(1, width):
                z += theta[j * width + h] * load(network.inputs, h, i)
            # Working from the nearer asymptote keeps Ψ′ accurate in both tails.
            decay = exp_negative(-gain * magnitude(z))
            upper = gain / (1.0 + decay)
            lower = decay * upper
            store(network.basis, j + 1, i, network.floor + if_less(z, 0.0, lower, upper))
            store(network.slopes, j, i, lower * upper)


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
