"""Turn a kind of move and a step size into a Metropolis proposal."""

import math
from typing import Any

from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import kernel, outlined
from priorscope._functions.network import Network, body_size, layer_count, unit_span
from priorscope._inference.mcmc import unit_moves
from priorscope._inference.mcmc.archive import Archive, recall
from priorscope._inference.mcmc.moves import Move
from priorscope._inference.mcmc.unit_moves import InputScale
from priorscope._inference.mcmc.whitened import refresh
from priorscope._posterior import hold

_REFIT_OFFSET = Move.SHARPEN_AND_REFIT.value - Move.SHARPEN.value


@kernel
def pick(rng: Generator, count: int) -> int:
    return int(rng.random() * count)


@kernel
def _move_inputs(move: int, gamma: Floats, scale: InputScale, rng: Generator, step: float) -> float:
    if move == Move.SHARPEN:
        return unit_moves.sharpen(gamma, step)
    if move == Move.SLIDE:
        return unit_moves.slide(gamma, scale, step)
    if move == Move.TILT:
        h = pick(rng, len(scale.spread))
        return unit_moves.tilt(gamma, scale, h, 1.5 * rng.standard_normal(), step)
    return unit_moves.redraw(gamma, scale, rng)


@kernel
def _move_outputs(
    move: int,
    gamma: Floats,
    beta: Floats,
    bias: Floats,
    network: Network,
    rng: Generator,
    step: float,
) -> float:
    floor = network.floor
    if move == Move.FLIP:
        return unit_moves.flip(gamma, beta, bias, floor)
    if move == Move.STRAIGHTEN:  # near its middle a unit is linear, so only γ × β matters
        return unit_moves.sharpen(gamma, step) + unit_moves.rescale_outputs(
            beta, bias, network.middle, -step
        )
    upper = rng.random() < 0.5
    level = 1.0 if upper else floor
    if move == Move.SHIFT_OUTPUT:
        return unit_moves.shift_output(beta, bias, pick(rng, len(beta) + 1), level, step)
    if move == Move.FOLLOW_TAIL:  # in its tails a unit is exponential, so its bias acts as a scale
        gamma[0] += (step if upper else -step) / (1.0 - floor)
    return unit_moves.rescale_outputs(beta, bias, level, step)


@kernel
def _layer_for(move: int, layers: int, rng: Generator) -> int:
    """A move that needs the inputs' scale is for the first layer, and one that needs β the last."""
    if Move.FLIP <= move <= Move.RESCALE_OUTPUTS:
        return layers - 1
    suits_any = (
        move == Move.RENEW_AND_REFIT or move == Move.SHARPEN or move == Move.SHARPEN_AND_REFIT
    )
    return pick(rng, layers) if suits_any and layers > 1 else 0


@outlined
def propose(
    move: int,
    j: int,
    archive: Archive,
    scale: InputScale,
    target: Any,
    theta: Floats,
    rng: Generator,
    size: float,
) -> float:
    """Edit θ or φ from the current point, for unit j. Returns the log Hastings ratio."""
    if move == Move.RANDOM_WALK:
        for index in range(len(theta)):
            theta[index] += size * rng.standard_normal()
        hold(target, theta)
        return 0.0
    if len(target.held) and rng.random() < 0.5:  # or a lone unit would flip at every iteration
        return -math.inf
    network = target.network
    outputs = len(network.outputs)
    beta = theta[body_size(network) :]
    if move == Move.REFRESH_OUTPUTS:
        return refresh(beta, rng, size)
    span = unit_span(network, _layer_for(move, layer_count(network), rng), j)
    gamma = theta[span]
    if move == Move.RECALL_AND_REFIT:
        return recall(archive, gamma, scale, rng)
    if move == Move.RENEW_AND_REFIT:
        return unit_moves.renew(gamma, target.precisions[span], rng, size)
    step = size * rng.standard_normal()
    if Move.FLIP <= move <= Move.RESCALE_OUTPUTS:
        unit_beta = beta[(j + 1) * outputs : (j + 2) * outputs]
        return _move_outputs(move, gamma, unit_beta, beta[:outputs], network, rng, step)
    plain = move if move <= Move.REDRAW else move - _REFIT_OFFSET
    return _move_inputs(plain, gamma, scale, rng, step)
