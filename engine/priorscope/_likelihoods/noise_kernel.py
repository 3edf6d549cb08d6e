"""Residual models: normal or Student-t, with a scale and degrees of freedom for each group.

The t density is used as it stands, with no latent variances, so that it can be tempered.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._compiled import kernel
from priorscope._hierarchy import (
    Evidence,
    Hierarchy,
    draw_hierarchy,
    gaussian_evidence,
    log1p_sum,
    update_node,
)


class Noise(NamedTuple):
    tree: Hierarchy  # its last nodes are the groups'
    dofs: Floats  # (groups,): ν, infinite for normal residuals
    grid: Floats  # the values that ν may take, equally likely; empty for normal residuals
    grid_scores: Floats
    edges: Ints  # (groups + 1,): each group's range of `squares`
    squares: Floats  # squared residuals
    dimension: float  # how many outputs each square sums over
    prior_power: float  # an extra factor τ^power, which the Jeffreys-rule prior brings


@kernel
def group_node(noise: Noise, group: int) -> int:
    return len(noise.tree.shapes) - len(noise.dofs) + group


@kernel
def log_normaliser(dof: float, dimension: float) -> float:
    """The log density of a zero residual at unit precision."""
    if dof == math.inf:
        return -0.5 * dimension * math.log(2.0 * math.pi)
    gammas = math.lgamma(0.5 * (dof + dimension)) - math.lgamma(0.5 * dof)
    return gammas - 0.5 * dimension * math.log(dof * math.pi)


@kernel
def _group_log_likelihood(noise: Noise, group: int, dof: float) -> float:
    squares = noise.squares[noise.edges[group] : noise.edges[group + 1]]
    u = noise.tree.log_precisions[group_node(noise, group)]
    result = len(squares) * (log_normaliser(dof, noise.dimension) + 0.5 * noise.dimension * u)
    if dof == math.inf:
        return result - 0.5 * math.exp(u) * _sum(squares)
    return result - 0.5 * (dof + noise.dimension) * log1p_sum(squares, math.exp(u) / dof)


@kernel
def _sum(values: Floats) -> float:
    result = 0.0
    for value in values:
        result += value
    return result


@kernel
def noise_log_likelihood(noise: Noise) -> float:
    result = 0.0
    for group, dof in enumerate(noise.dofs):
        result += _group_log_likelihood(noise, group, dof)
    return result


@kernel
def _update_dof(noise: Noise, group: int, weight: float, rng: Generator) -> None:
    scores, best = noise.grid_scores, -math.inf
    for place, dof in enumerate(noise.grid):
        scores[place] = weight * _group_log_likelihood(noise, group, dof)
        best = max(best, scores[place])
    for place in range(len(scores)):
        scores[place] = math.exp(scores[place] - best)
    remaining = rng.random() * _sum(scores)
    for place, dof in enumerate(noise.grid):
        remaining -= scores[place]
        if remaining < 0.0:
            noise.dofs[group] = dof
            return


@kernel
def update_noise(noise: Noise, weight: float, rng: Generator) -> None:
    """Gibbs steps for each group's ν and scale, then for their common scale, given `squares`."""
    for group in range(len(noise.dofs)):
        squares = noise.squares[noise.edges[group] : noise.edges[group + 1]]
        power = noise.prior_power + 0.5 * weight * noise.dimension * len(squares)
        if len(noise.grid):
            _update_dof(noise, group, weight, rng)
            dof = noise.dofs[group]
            evidence = Evidence(power, 0.0, 0.0, 0.5 * weight * (dof + noise.dimension), dof)
        else:
            evidence = gaussian_evidence(2.0 * power, weight * _sum(squares))
        update_node(noise.tree, group_node(noise, group), evidence, squares, rng)
    for node in range(len(noise.tree.shapes) - len(noise.dofs)):
        update_node(noise.tree, node, gaussian_evidence(0.0, 0.0), noise.squares, rng)


@kernel
def draw_noise(noise: Noise, rng: Generator) -> None:
    draw_hierarchy(noise.tree, rng)
    for group in range(len(noise.dofs) if len(noise.grid) else 0):
        noise.dofs[group] = noise.grid[int(rng.random() * len(noise.grid))]
