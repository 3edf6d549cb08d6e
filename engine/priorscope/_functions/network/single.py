"""A network's outputs and gradient in single precision, which is several times as fast as `kernel`.

The inputs, the hidden layers and the outputs are *levels*. A tile holds some rows of every level
but the last, each level with a feature of ones first, so that a pass reads memory in order.
"""

from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._compiled import (
    PATCH,
    SINGLES,
    Indirect,
    add_single_products,
    combine_singles,
    fill_singles,
    inlined,
    kernel,
    load,
    single_zeros,
    store,
    total,
)
from priorscope._functions.network.activation import (
    Activation,
    activate_singles,
    multiply_singles_by_slopes,
)
from priorscope._functions.network.layout import Layout

_TILE = 192  # rows
# Smaller numbers count as zero, since many processors slow down on products that underflow.
_NEGLIGIBLE = 1e-15


class SingleNetwork(NamedTuple):
    tiles: Floats  # (tiles, features, rows)
    rows: int
    sizes: Ints  # the nodes of each level
    starts: Ints  # each level's feature of ones
    weights: Floats  # (levels − 1, nodes fed, 1 + nodes that feed them), padded
    places: Ints  # (d, 3): where each entry of θ lies in `weights`
    sums: Floats  # like `weights`, with a register for each: the gradient, before its total
    pulls: Floats  # (2, nodes, rows of a tile): the gradients in one level and in the next
    activation: Indirect


def _places(layout: Layout) -> Ints:
    order = np.arange(layout.size)
    places = np.zeros((layout.size, 3), dtype=np.int64)
    for level, table in enumerate([*layout.hidden_layers(order), layout.beta(order).T]):
        places[table] = np.stack([np.full(table.shape, level), *np.indices(table.shape)], axis=-1)
    return places


def new_single_network(inputs: Floats, layout: Layout, activation: Activation) -> SingleNetwork:
    """Allocate the workspace for inputs of shape (rows, r)."""
    hidden = [layout.hidden] * layout.layers if layout.hidden else []
    sizes = np.array([layout.inputs, *hidden, layout.outputs])
    starts = np.cumsum([0, *sizes[:-1] + 1])
    # Products read features in threes, and so up to two past the last.
    tiles = single_zeros(-(-len(inputs) // _TILE), starts[-1] + 2, _TILE)
    tiles[:, starts[:-1]] = 1.0
    for place, tile in enumerate(tiles):
        rows = inputs[place * _TILE : (place + 1) * _TILE]
        tile[1 : layout.inputs + 1, : len(rows)] = rows.T
    most_fed = sizes[1:].max()
    most_feeding = sizes[:-1].max() + 3
    return SingleNetwork(
        tiles=tiles,
        rows=len(inputs),
        sizes=sizes,
        starts=starts,
        weights=single_zeros(len(sizes) - 1, most_fed, most_feeding),
        places=_places(layout),
        sums=single_zeros(len(sizes) - 1, most_fed, most_feeding * SINGLES),
        pulls=single_zeros(2, most_fed, _TILE),
        activation=activation.linked,
    )


@inlined
def _rows_in(network: SingleNetwork, place: int) -> tuple[int, int]:
    """How many rows a tile holds, and how many with their padding."""
    rows = min(_TILE, network.rows - place * _TILE)
    return rows, -(-rows // PATCH) * PATCH


@inlined
def _flushed(value: float) -> float:
    return 0.0 if abs(value) < _NEGLIGIBLE else value


@kernel
def single_forward(network: SingleNetwork, theta: Floats, outputs: Floats) -> None:
    """Write the outputs, as (m, rows) in double precision."""
    sizes = network.sizes
    starts = network.starts
    last = len(sizes) - 2
    for index, (level, fed, feeding) in enumerate(network.places):
        network.weights[level, fed, feeding] = _flushed(theta[index])
    for place, tile in enumerate(network.tiles):
        rows, padded = _rows_in(network, place)
        for level in range(last):
            units = tile[starts[level + 1] + 1 : starts[level + 2], :padded]
            combine_singles(network.weights[level], tile[starts[level] : starts[level + 1]], units)
            activate_singles(network.activation, units)
        sums = network.pulls[0, : len(outputs), :padded]
        combine_singles(network.weights[last], tile[starts[last] : starts[last + 1]], sums)
        for g in range(len(outputs)):
            narrow = network.pulls[0, g]
            wide = outputs[g, place * _TILE :]
            for i in range(rows):
                wide[i] = narrow[i]


@kernel
def single_backward(network: SingleNetwork, to_outputs: Floats, gradient: Floats) -> None:
    """Carry a gradient in the outputs back to the last pass's weights, and write it there."""
    sizes = network.sizes
    starts = network.starts
    last = len(sizes) - 2
    for place in range(len(network.tiles) - 1, -1, -1):  # the last are still in cache
        tile = network.tiles[place]
        rows, padded = _rows_in(network, place)
        for g in range(len(to_outputs)):
            narrow = network.pulls[last % 2, g]
            wide = to_outputs[g, place * _TILE :]
            for i in range(rows):
                narrow[i] = _flushed(wide[i])
            for i in range(rows, padded):
                narrow[i] = 0.0
        for level in range(last, -1, -1):
            pulls = network.pulls[level % 2, : sizes[level + 1], :padded]
            sources = tile[starts[level] : starts[level + 1], :padded]
            add_single_products(pulls, sources, network.sums[level])
            if level > 0:
                to_units = network.pulls[(level - 1) % 2, : sizes[level], :padded]
                combine_singles(network.weights[level, :, 1:].T, pulls, to_units)
                multiply_singles_by_slopes(network.activation, sources[1:], to_units)
    for index, (level, fed, feeding) in enumerate(network.places):
        gradient[index] = total(load(network.sums[level], fed, feeding * SINGLES))
        store(network.sums[level], fed, feeding * SINGLES, fill_singles(0.0))
