"""A network with layers of hidden units Ψ: its outputs and their gradients.

With L layers of k units, r inputs and m outputs, the weights are one vector: γ as a (k, r + 1)
table, then ω as L − 1 tables of (k, k + 1), then β as a (k + 1, m) table. Biases come first in all.
With no units, the inputs stand in for them in β and in the basis.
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
    layers: Floats  # (L, k + 1, rows): ones, then each unit's Ψ(z)
    basis: Floats  # the last of those, which the head weighs
    body: Floats  # the weights for which the layers hold
    gamma: Floats  # (k, r + 1): a view of those
    omega: Floats  # (L − 1, k, k + 1): likewise
    is_stale: Flags  # (L, k + 1): the units whose z has just changed, then False
    outputs: Floats  # (m, rows)
    output_gradient: Floats  # (m, rows)
    beta: Floats  # (k + 1, m): as in the last forward pass
    gamma_gradient: Floats  # like γ
    omega_gradient: Floats  # like ω
    beta_gradient: Floats  # like β
    tile: Floats  # (k + 1, up to TILE rows): for any use
    earlier_tiles: Floats  # (L − 1, k, up to TILE rows): gradients in the layers before the last
    activation: Indirect
    floor: float  # Ψ(−∞)
    middle: float  # Ψ(0)


def _workspaces(count: int, features: int, rows: int) -> Floats:
    whole = workspace(count * features, rows)
    return whole.reshape(count, features, whole.shape[1])


def new_network(inputs: Floats, layout: Layout, activation: Activation) -> Network:
    """Allocate the workspace for inputs of shape (rows, r)."""
    rows = len(inputs)
    hidden = layout.hidden
    tile_rows = min(rows, TILE + LANES)
    extended = to_lanes(np.column_stack([np.ones(rows), inputs]))
    layers = _workspaces(layout.layers, hidden + 1, rows) if hidden else extended[None]
    layers[:, 0] = 1.0
    body = np.full(layout.beta_start, np.nan)
    gradient = np.zeros(layout.size)
    return Network(
        inputs=extended,
        layers=layers,
        basis=layers[-1],
        body=body,
        gamma=layout.gamma(body),
        omega=layout.omega(body),
        is_stale=np.zeros((layout.layers, hidden + 1), dtype=np.bool_),
        outputs=workspace(layout.outputs, rows),
        output_gradient=workspace(layout.outputs, rows),
        beta=np.zeros((layout.sources + 1, layout.outputs)),
        gamma_gradient=layout.gamma(gradient),
        omega_gradient=layout.omega(gradient),
        beta_gradient=layout.beta(gradient),
        tile=workspace(layout.sources + 1, tile_rows),
        earlier_tiles=_workspaces(layout.layers - 1, hidden, tile_rows),
        activation=activation.linked,
        floor=activation.floor,
        middle=activation.middle,
    )


@inlined
def body_size(network: Network) -> int:
    """How many weights come before the head's."""
    return len(network.body)


@inlined
def unit_count(network: Network) -> int:
    """The hidden units in each layer."""
    return len(network.gamma)


@inlined
def layer_count(network: Network) -> int:
    return len(network.layers)


@inlined
def unit_span(network: Network, layer: int, j: int) -> slice:
    """Where the bias and the weights into unit j of a layer lie among all the weights."""
    hidden, width = network.gamma.shape
    start = j * width
    if layer > 0:
        start = hidden * width + ((layer - 1) * hidden + j) * (hidden + 1)
        width = hidden + 1
    return slice(start, start + width)


@inlined
def take_weights(kept: Floats, theta: Floats, span: slice) -> bool:
    """Copy some weights to the same places in `kept`, and say whether they changed."""
    changed = False
    for index in range(span.start, span.stop):
        changed |= kept[index] != theta[index]
        kept[index] = theta[index]
    return changed


@inlined
def take_body(network: Network, kept: Floats, theta: Floats) -> None:
    """Copy θ's body into `kept`, and mark as stale each unit that this changes."""
    has_source_changed = False
    for layer in range(layer_count(network)):
        has_layer_changed = False
        for j in range(unit_count(network)):
            is_stale = take_weights(kept, theta, unit_span(network, layer, j)) | has_source_changed
            network.is_stale[layer, j] = is_stale
            has_layer_changed |= is_stale
        has_source_changed = has_layer_changed


@inlined
def _update_tile(network: Network, start: int) -> None:
    """Layer by layer, activate the weighted sums z for each run of stale units."""
    for layer in range(layer_count(network)):
        weights = network.omega[layer - 1] if layer > 0 else network.gamma
        sources = network.layers[layer - 1] if layer > 0 else network.inputs
        first = 0
        for j in range(unit_count(network) + 1):
            if network.is_stale[layer, j]:
                continue
            if first < j:
                units = network.layers[layer, first + 1 : j + 1, start : start + TILE]
                combine(weights[first:j], sources[:, start : start + TILE], units)
                activate_units(network.activation, units)
            first = j + 1


@kernel
def update_basis(network: Network, theta: Floats) -> None:
    take_body(network, network.body, theta)
    for start in range(0, network.basis.shape[1], TILE):
        _update_tile(network, start)


@kernel
def forward(network: Network, theta: Floats) -> None:
    """outputs_g = β_0g + Σ_j β_jg Ψ(z_j), over the last layer's units j."""
    take_body(network, network.body, theta)
    beta = network.beta
    outputs = len(network.outputs)
    for j in range(len(beta)):
        for g in range(outputs):
            beta[j, g] = theta[body_size(network) + j * outputs + g]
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
    """Add to the body's gradient, given that in the last layer's units for some rows.

    This overwrites `to_units`.
    """
    rows = to_units.shape[1]
    stop = start + rows
    for layer in range(layer_count(network) - 1, 0, -1):
        multiply_by_slopes(network.activation, network.layers[layer, 1:, start:stop], to_units)
        sources = network.layers[layer - 1, :, start:stop]
        add_products(to_units, sources, network.omega_gradient[layer - 1], False)
        to_sources = network.earlier_tiles[layer - 1, :, :rows]
        combine(network.omega[layer - 1, :, 1:].T, to_units, to_sources)
        to_units = to_sources
    multiply_by_slopes(network.activation, network.layers[0, 1:, start:stop], to_units)
    add_products(to_units, network.inputs[:, start:stop], network.gamma_gradient, False)


@kernel
def add_body_gradient(network: Network, gradient: Floats) -> None:
    """Hand over what `tile_backward` has summed."""
    _add_table(network.gamma_gradient, gradient, 0)
    for layer in range(1, layer_count(network)):
        _add_table(network.omega_gradient[layer - 1], gradient, unit_span(network, layer, 0).start)


@kernel
def backward(network: Network, gradient: Floats) -> None:
    """Carry output_gradient back to the weights of the last forward pass, adding to `gradient`."""
    for start in range(0, network.basis.shape[1], TILE):
        to_outputs = network.output_gradient[:, start : start + TILE]
        basis = network.basis[:, start : start + TILE]
        to_units = network.tile[1:, : to_outputs.shape[1]]
        add_products(basis, to_outputs, network.beta_gradient, False)
        if unit_count(network):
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
