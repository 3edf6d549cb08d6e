"""Residual models: normal or Student-t, with a scale and degrees of freedom for each cell.

A cell is one group of rows, in one target or in all the targets that share a σ. The t density is
used as it stands, with no latent variances, so that it can be tempered.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._compiled import (
    LANES,
    fill,
    implements,
    kernel,
    load,
    log,
    magnitude,
    outlined,
    total,
)
from priorscope._hierarchy import (
    Hierarchy,
    NodeDensity,
    add_hyperprior_gradient,
    draw_hierarchy,
    log_conditional,
    log_hyperprior,
    node_density,
    slice_step,
    update_node,
)


class Noise(NamedTuple):
    tree: Hierarchy  # its last nodes are the cells', with the groups varying fastest
    dofs: Floats  # (cells,): ν, infinite for normal residuals
    grid: Floats  # the values that ν may take, equally likely; empty for normal residuals
    grid_scores: Floats
    node_forces: Floats  # (nodes,): for `place_noise`
    edges: Ints  # (groups + 1,): each group's range of rows
    cases: Floats  # (1, padded rows): each row's weight, and zero in the padding
    group_cases: Floats  # (groups,): the sum of those
    squares: Floats  # (lines, padded rows): squared residuals. Each σ has equally many lines.
    dimension: float  # how many outputs each square sums over
    prior_power: float  # an extra factor τ^power, which the Jeffreys-rule prior brings


class Cell(NamedTuple):
    node: int  # in the tree
    first_line: int
    last_line: int
    first_row: int
    last_row: int
    size: float  # how many squares it has, by weight


@kernel
def cell_of(noise: Noise, cell: int) -> Cell:
    groups = len(noise.group_cases)
    sigma = cell // groups
    group = cell % groups
    lines = len(noise.squares) * groups // len(noise.dofs)
    return Cell(
        len(noise.tree.shapes) - len(noise.dofs) + cell,
        sigma * lines,
        (sigma + 1) * lines,
        noise.edges[group],
        noise.edges[group + 1],
        lines * noise.group_cases[group],
    )


@kernel
def log_normaliser(dof: float, dimension: float) -> float:
    """The log density of a zero residual at unit precision."""
    if dof == math.inf:
        return -0.5 * dimension * math.log(2.0 * math.pi)
    gammas = math.lgamma(0.5 * (dof + dimension)) - math.lgamma(0.5 * dof)
    return gammas - 0.5 * dimension * math.log(dof * math.pi)


@kernel
def _sum_of_squares(noise: Noise, cell: Cell) -> float:
    result = 0.0
    for line in range(cell.first_line, cell.last_line):
        for row in range(cell.first_row, cell.last_row):
            result += noise.cases[0, row] * noise.squares[line, row]
    return result


@outlined
def _log1p_sum(noise: Noise, cell: Cell, factor: float) -> float:
    """Σ cases × log(1 + factor × square), with as few logarithms as overflow allows."""
    result = 0.0
    logs = fill(0.0)
    product = fill(1.0)
    end_of_lanes = cell.last_row - (cell.last_row - cell.first_row) % LANES
    for line in range(cell.first_line, cell.last_line):
        for row in range(cell.first_row, end_of_lanes, LANES):
            terms = 1.0 + factor * load(noise.squares, line, row)
            cases = load(noise.cases, 0, row)
            if total(magnitude(cases - 1.0)) > 0.0:
                logs += cases * log(terms)
                continue
            product *= terms
            if total(product) > 1e50:
                logs += log(product)
                product = fill(1.0)
        for row in range(end_of_lanes, cell.last_row):
            result += noise.cases[0, row] * math.log(1.0 + factor * noise.squares[line, row])
    return result + total(logs + log(product))


@kernel
def _cell_log_likelihood(noise: Noise, cell: Cell, dof: float) -> float:
    u = noise.tree.log_precisions[cell.node]
    result = cell.size * (log_normaliser(dof, noise.dimension) + 0.5 * noise.dimension * u)
    if dof == math.inf:
        return result - 0.5 * math.exp(u) * _sum_of_squares(noise, cell)
    return result - 0.5 * (dof + noise.dimension) * _log1p_sum(noise, cell, math.exp(u) / dof)


@kernel
def noise_log_likelihood(noise: Noise) -> float:
    result = 0.0
    for place, dof in enumerate(noise.dofs):
        result += _cell_log_likelihood(noise, cell_of(noise, place), dof)
    return result


@outlined
def _draw_dof(noise: Noise, place: int, weight: float, rng: Generator) -> float:
    """Draw one cell's ν, and return the logarithm of its weighted likelihood's mean over all ν."""
    scores = noise.grid_scores
    cell = cell_of(noise, place)
    best = -math.inf
    for at, dof in enumerate(noise.grid):
        scores[at] = weight * _cell_log_likelihood(noise, cell, dof)
        best = max(best, scores[at])
    summed = 0.0
    for at in range(len(scores)):
        summed += math.exp(scores[at] - best)
        scores[at] = summed
    chosen = rng.random() * summed
    at = 0
    while at < len(scores) - 1 and not chosen < scores[at]:
        at += 1
    noise.dofs[place] = noise.grid[at]
    return best + math.log(summed / len(scores))


class _HeavyTails(NamedTuple):
    """The conditional density of a cell's log precision under a t."""

    without_tails: NodeDensity
    noise: Noise
    cell: Cell
    dof: float
    weight: float


@implements(log_conditional, _HeavyTails)
def _log_conditional(given: _HeavyTails, u: float) -> float:
    power = 0.5 * given.weight * (given.dof + given.noise.dimension)
    tails = _log1p_sum(given.noise, given.cell, math.exp(u) / given.dof)
    return log_conditional(given.without_tails, u) - power * tails


@kernel
def update_noise(noise: Noise, weight: float, rng: Generator) -> None:
    """Gibbs steps for each cell's ν and scale, then for any common scales, given `squares`."""
    tree = noise.tree
    for place in range(len(noise.dofs)):
        cell = cell_of(noise, place)
        count = 2.0 * noise.prior_power + weight * noise.dimension * cell.size
        if len(noise.grid) == 0:
            update_node(tree, cell.node, count, weight * _sum_of_squares(noise, cell), rng)
            continue
        _draw_dof(noise, place, weight, rng)
        if tree.shapes[cell.node] < math.inf:
            density = node_density(tree, cell.node, count, 0.0)
            given = _HeavyTails(density, noise, cell, noise.dofs[place], weight)
            u = tree.log_precisions[cell.node]
            tree.log_precisions[cell.node] = slice_step(given, u, tree.low, tree.high, rng)
    for node in range(len(tree.shapes) - len(noise.dofs)):
        update_node(tree, node, 0.0, 0.0, rng)


@kernel
def _precision_slope(noise: Noise, cell: Cell, dof: float) -> float:
    """The derivative of a cell's log-likelihood in its log precision."""
    precision = math.exp(noise.tree.log_precisions[cell.node])
    summed = 0.0
    for line in range(cell.first_line, cell.last_line):
        for row in range(cell.first_row, cell.last_row):
            scaled = precision * noise.squares[line, row]
            summed += noise.cases[0, row] * scaled / (1.0 + scaled / dof)
    return 0.5 * (cell.size * noise.dimension - (1.0 + noise.dimension / dof) * summed)


@kernel
def place_noise(
    noise: Noise, coordinates: Floats, weight: float, force: Floats, rng: Generator
) -> float:
    """`place_likelihood`, given `squares`. The coordinates are the free nodes' log precisions.

    Each ν is summed out of the density. The gradient is at a ν drawn given the rest, and so is
    right on average.
    """
    tree = noise.tree
    logs = tree.log_precisions
    taken = 0
    for node, shape in enumerate(tree.shapes):
        noise.node_forces[node] = 0.0
        if shape < math.inf:
            logs[node] = min(max(coordinates[taken], tree.low), tree.high)
            taken += 1
    result = log_hyperprior(tree, logs)
    add_hyperprior_gradient(tree, logs, noise.node_forces)
    for place in range(len(noise.dofs)):
        cell = cell_of(noise, place)
        if len(noise.grid):
            result += _draw_dof(noise, place, weight, rng)
        else:
            result += weight * _cell_log_likelihood(noise, cell, math.inf)
        result += noise.prior_power * logs[cell.node]
        slope = weight * _precision_slope(noise, cell, noise.dofs[place])
        noise.node_forces[cell.node] += slope + noise.prior_power
    taken = 0
    for node, shape in enumerate(tree.shapes):
        if shape < math.inf:
            excess = coordinates[taken] - logs[node]
            force[taken] = -excess if excess else noise.node_forces[node]
            result -= 0.5 * excess * excess  # beyond a limit, the density falls away smoothly
            taken += 1
    return result


@kernel
def draw_noise(noise: Noise, rng: Generator) -> None:
    draw_hierarchy(noise.tree, rng)
    if len(noise.grid):
        for place in range(len(noise.dofs)):
            noise.dofs[place] = noise.grid[int(rng.random() * len(noise.grid))]
