"""A network with one layer of hidden units Ψ: its outputs and their gradients.

With k units, r inputs and m outputs, the weights are one vector: γ as a (k, r + 1) table, then β
as a (k + 1, m) table. Biases come first in both. With no units, the inputs stand in for them in β
and in the basis.
"""

from typing import NamedTuple

import numpy as np

from priorscope._arrays import Flags, Floats
from priorscope._compiled import (
    LANES,
    TILE,
    Indirect,
    add_products,
    combine,
    entry_point,
    inlined,
    kernel,
    to_lanes,
    workspace,
)
from priorscope._functions.network.activation import Activation, activate_units, multiply_by_slopes
from priorscope._functions.network.layout import Layout


class Network(NamedTuple):
    inputs: Floats  # (r + 1, rows): ones, then x
    basis: Floats  # (k + 1, rows): ones, then Ψ(z_j)
    basis_weights: Floats  # (k, r + 1): the γ for which the basis holds
    is_stale: Flags  # (k + 1,): the units whose γ has just changed, then False
    outputs: Floats  # (m, rows)
    output_gradient: Floats  # (m, rows)
    beta: Floats  # (k + 1, m): as in the last forward pass
    gamma_gradient: Floats  # (k, r + 1)
    beta_gradient: Floats  # (k + 1, m)
    tile: Floats  # (k + 1, up to TILE rows): for any use
    activation: Indirect
    floor: float  # Ψ(−∞)
    middle: float  # Ψ(0)


def new_network(inputs: Floats, layout: Layout, activation: Activation) -> Network:
    """Allocate the workspace for inputs of shape (rows, r)."""
    rows, count = inputs.shape
    hidden = layout.hidden
    outputs = layout.outputs
    extended = to_lanes(np.column_stack([np.ones(rows), inputs]))
    basis = workspace(hidden + 1, rows) if hidden else extended
    basis[0] = 1.0
    return Network(
        inputs=extended,
        basis=basis,
        is_stale=np.zeros(hidden + 1, dtype=np.bool_),
        basis_weights=np.full((hidden, count + 1), np.nan),
        outputs=workspace(outputs, rows),
        output_gradient=workspace(outputs, rows),
        beta=np.zeros((len(basis), outputs)),
        gamma_gradient=np.zeros((hidden, count + 1)),
        beta_gradient=np.zeros((len(basis), outputs)),
        tile=workspace(len(basis), min(rows, TILE + LANES)),
        activation=activation.linked,
        floor=activation.floor,
        middle=activation.middle,
    )


@inlined
def body_size(network: Network) -> int:
    """How many weights come before the head's."""
    return network.basis_weights.size


@inlined
def unit_count(network: Network) -> int:
    """The hidden units that feed the head."""
    return len(network.basis_weights)


@inlined
def unit_span(network: Network, j: int) -> slice:
    """Where the bias and the weights into unit j lie among all the weights."""
    width = network.basis_weights.shape[1]
    return slice(j * width, (j + 1) * width)


@inlined
def take_input_weights(gamma: Floats, theta: Floats, j: int) -> bool:
    """Copy one unit's weights into a (k, r + 1) table, and say whether they changed."""
    changed = False
    width = gamma.shape[1]
    for h in range(width):
        changed |= gamma[j, h] != theta[j * width + h]
        gamma[j, h] = theta[j * width + h]
    return changed


@inlined
def _update_tile(network: Network, start: int) -> None:
    """Activate z_j = γ_j · (1, x), for each run of stale units."""
    first = 0
    for j in range(len(network.is_stale)):
        if network.is_stale[j]:
            continue
        if first < j:
            units = network.basis[first + 1 : j + 1, start : start + TILE]
            combine(network.basis_weights[first:j], network.inputs[:, start : start + TILE], units)
            activate_units(network.activation, units)
        first = j + 1


@kernel
def update_basis(network: Network, theta: Floats) -> None:
    for j in range(len(network.basis_weights)):
        network.is_stale[j] = take_input_weights(network.basis_weights, theta, j)
    for start in range(0, network.basis.shape[1], TILE):
        _update_tile(network, start)


@kernel
def forward(network: Network, theta: Floats) -> None:
    """outputs_g = β_0g + Σ_j β_jg Ψ(z_j)."""
    for j in range(len(network.basis_weights)):
        network.is_stale[j] = take_input_weights(network.basis_weights, theta, j)
    beta = network.beta
    outputs = len(network.outputs)
    for j in range(len(beta)):
        for g in range(outputs):
            beta[j, g] = theta[network.basis_weights.size + j * outputs + g]
    for start in range(0, network.basis.shape[1], TILE):
        _update_tile(network, start)
        basis = network.basis[:, start : start + TILE]
        combine(beta.T, basis, network.outputs[:, start : start + TILE])


@kernel
def _add_table(table: Floats, gradient: Floats, start: int) -> None:
    """Add a table's entries to the gradient, in order from `start`, and clear the table."""
    for a in range(len(table)):
        for b in range(table.shape[1]):
            gradient[start + a * table.shape[1] + b] += table[a, b]
            table[a, b] = 0.0


@kernel
def tile_backward(network: Network, to_units: Floats, start: int) -> None:
    """Add to gamma_gradient, given the gradient in each Ψ(z_j) for some rows. Overwrites that."""
    stop = start + to_units.shape[1]
    multiply_by_slopes(network.activation, network.basis[1:, start:stop], to_units)
    add_products(to_units, network.inputs[:, start:stop], network.gamma_gradient, False)


@kernel
def add_body_gradient(network: Network, gradient: Floats) -> None:
    """Hand over what `tile_backward` has summed."""
    _add_table(network.gamma_gradient, gradient, 0)


@kernel
def backward(network: Network, gradient: Floats) -> None:
    """Carry output_gradient back to the weights of the last forward pass, adding to `gradient`."""
    for start in range(0, network.basis.shape[1], TILE):
        to_outputs = network.output_gradient[:, start : start + TILE]
        basis = network.basis[:, start : start + TILE]
        to_units = network.tile[1:, : to_outputs.shape[1]]
        add_products(basis, to_outputs, network.beta_gradient, False)
        if len(network.basis_weights):
            combine(network.beta[1:, :], to_outputs, to_units)
            tile_backward(network, to_units, start)
    add_body_gradient(network, gradient)
    _add_table(network.beta_gradient, gradient, body_size(network))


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
