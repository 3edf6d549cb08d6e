"""½ log det of diagonal blocks of the Fisher information, and its gradient.

I = S Sᵀ for the square-root Jacobian S, which has a column C_i J_i for each row i and output.
J_i is the Jacobian of the outputs, and C_i the root of the likelihood's information about them.
"""

import math
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Flags, Floats, Ints
from priorscope._compiled import (
    LANES,
    TILE,
    add_products,
    cholesky,
    combine,
    fill,
    gram,
    gram_schmidt,
    kernel,
    load,
    log_diagonal,
    solve_columns,
    store,
    total,
    workspace,
)
from priorscope._functions.network import Network, fill_slopes, take_weights, unit_span

# Below this relative pivot, Cholesky has lost about half its digits and Gram-Schmidt takes over.
_SMALLEST_PIVOT = 1e-7


class Fisher(NamedTuple):
    blocks: Ints  # (blocks, 2): the start and stop of each block of weights
    slopes: Floats  # (k, rows): Ψ′(z_j)
    bends: Floats  # (k, rows): Ψ″(z_j)/Ψ′(z_j)
    slope_weights: Floats  # the γ for which they hold
    root: Floats  # (m · m, rows): C
    elasticity: Floats  # (m · m, rows): derivatives with respect to log|C|
    jacobian: Floats  # (d, m · rows): S
    factors: Floats  # (blocks, d, d): each block's Cholesky factor L
    whitened: Flags  # (blocks,): whether the block's part of `jacobian` now holds L⁻¹ S


def new_fisher(network: Network, blocks: list[tuple[int, int]]) -> Fisher:
    outputs, rows = network.outputs.shape if blocks else (0, 0)
    size = network.gamma.size + len(network.basis) * outputs
    return Fisher(
        blocks=np.array(blocks, dtype=np.int64).reshape(-1, 2),
        slopes=workspace(len(network.gamma), rows),
        bends=workspace(len(network.gamma), rows),
        slope_weights=np.full_like(network.body, np.nan),
        root=workspace(outputs * outputs, rows),
        elasticity=workspace(outputs * outputs, rows),
        jacobian=workspace(size, outputs * rows),
        factors=np.zeros((len(blocks), size, size)),
        whitened=np.zeros(len(blocks), dtype=np.bool_),
    )


@kernel
def _update_slopes(fisher: Fisher, network: Network, theta: Floats) -> None:
    """From z, since Ψ (1 − Ψ) loses the upper tail, on which a determinant may depend."""
    for j in range(len(fisher.slopes)):
        span = unit_span(network, 0, j)
        if not take_weights(fisher.slope_weights, theta, span):
            continue
        combine(fisher.slope_weights[span][None], network.inputs, fisher.slopes[j : j + 1])
        fill_slopes(network.activation, fisher.slopes[j : j + 1], fisher.bends[j : j + 1])


@kernel
def fill_jacobian(fisher: Fisher, network: Network, theta: Floats) -> None:
    """S[γ_jh, g] = x_h Ψ′(z_j) Σ_c C_gc β_jc, and S[β_jc, g] = Ψ(z_j) C_gc."""
    _update_slopes(fisher, network, theta)
    root, jacobian = fisher.root, fisher.jacobian
    hidden, width = network.gamma.shape
    outputs, rows = network.outputs.shape
    beta = hidden * width
    for g in range(outputs):
        for j in range(hidden):
            for i in range(0, rows, LANES):
                reach = fill(0.0)
                for c in range(g, outputs):
                    reach += theta[beta + (j + 1) * outputs + c] * load(root, g * outputs + c, i)
                reach *= load(fisher.slopes, j, i)
                for h in range(width):
                    store(jacobian, j * width + h, g * rows + i, reach * load(network.inputs, h, i))
        for j in range(len(network.basis)):
            for c in range(outputs):
                for i in range(0, rows, LANES):
                    entry = load(network.basis, j, i) * load(root, g * outputs + c, i)
                    store(jacobian, beta + j * outputs + c, g * rows + i, entry)


@kernel
def half_log_determinant(fisher: Fisher) -> float:
    """Σ_blocks ½ log det I_block from a filled Jacobian, or −∞ if a block is singular."""
    result = 0.0
    for block in range(len(fisher.blocks)):
        columns = fisher.jacobian[fisher.blocks[block, 0] : fisher.blocks[block, 1]]
        factor = fisher.factors[block]
        gram(columns, factor)
        fisher.whitened[block] = not cholesky(factor, len(columns), _SMALLEST_PIVOT)
        if fisher.whitened[block] and not gram_schmidt(columns, factor):
            return -math.inf
        result += log_diagonal(factor, len(columns))
    return result


@kernel
def determinant_backward(fisher: Fisher, network: Network, theta: Floats, gradient: Floats) -> None:
    """Carry ∂(½ log det I)/∂S = I⁻¹ S back to the weights and to log|C|. Overwrites S."""
    outputs, rows = network.outputs.shape
    for start in range(0, rows, TILE):
        stop = min(start + TILE, rows)
        for g in range(outputs):
            _solve_blocks(fisher, fisher.jacobian[:, g * rows + start : g * rows + stop])
        _backward_from_fixed_columns(fisher, network, start, stop)
        for j in range(len(fisher.slopes)):
            _backward_from_unit_columns(fisher, network, j, theta, gradient, start, stop)
        to_z, inputs = (
            network.tile[1 : len(fisher.slopes) + 1, : stop - start],
            network.inputs[:, start:stop],
        )
        add_products(to_z, inputs, network.gamma_gradient, False)


@kernel
def _solve_blocks(fisher: Fisher, tile: Floats) -> None:
    for index in range(fisher.blocks[0, 0]):  # weights before the first block are in none
        for i in range(0, tile.shape[1], LANES):
            store(tile, index, i, fill(0.0))
    for block in range(len(fisher.blocks)):
        columns = tile[fisher.blocks[block, 0] : fisher.blocks[block, 1]]
        if not fisher.whitened[block]:
            solve_columns(fisher.factors[block], columns, False)
        solve_columns(fisher.factors[block], columns, True)


@kernel
def _backward_from_fixed_columns(fisher: Fisher, network: Network, start: int, stop: int) -> None:
    """Those of the biases and, if there are no units, of the inputs."""
    outputs, rows = network.outputs.shape
    beta, fixed = network.gamma.size, len(network.basis) - len(fisher.slopes)
    for g in range(outputs):
        for c in range(g, outputs):
            for i in range(start, stop, LANES):
                pull = fill(0.0)
                for a in range(fixed):
                    column = load(fisher.jacobian, beta + a * outputs + c, g * rows + i)
                    pull += column * load(network.basis, a, i)
                root = load(fisher.root, g * outputs + c, i)
                store(fisher.elasticity, g * outputs + c, i, pull * root)


@kernel
def _backward_from_unit_columns(
    fisher: Fisher, network: Network, j: int, theta: Floats, gradient: Floats, start: int, stop: int
) -> None:
    """Leaves the gradient with respect to z_j in the network's tile."""
    hidden, width = network.gamma.shape
    outputs, rows = network.outputs.shape
    beta_j = hidden * width + (j + 1) * outputs
    for g in range(outputs):
        for c in range(g, outputs):
            entry = g * outputs + c
            weight_gradient = fill(0.0)
            for i in range(start, stop, LANES):
                unit, slope = load(network.basis, j + 1, i), load(fisher.slopes, j, i)
                root = load(fisher.root, entry, i)
                via_gamma = fill(0.0)
                for h in range(width):
                    pull = load(fisher.jacobian, j * width + h, g * rows + i)
                    via_gamma += pull * load(network.inputs, h, i)
                via_gamma *= slope * root
                weight_gradient += via_gamma
                via_gamma *= theta[beta_j + c]
                via_beta = load(fisher.jacobian, beta_j + c, g * rows + i) * root
                to_root = via_gamma + via_beta * unit
                to_z = via_gamma * load(fisher.bends, j, i) + via_beta * slope
                store(fisher.elasticity, entry, i, load(fisher.elasticity, entry, i) + to_root)
                if entry > 0:
                    to_z += load(network.tile, j + 1, i - start)
                store(network.tile, j + 1, i - start, to_z)
            gradient[beta_j + c] += total(weight_gradient)
