"""Proposals that change one hidden unit, along the ridges and between the modes that HMC misses.

Each edits views of θ in place and returns its log Hastings ratio, Jacobian included. `gamma` is
the unit's input weights, `beta` its output weights and `bias` the output biases. A step and its
negative are equally likely, and undo each other.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import kernel

_GENTLEST = 0.1


class InputScale(NamedTuple):
    """Where the data lie, so that moves suit inputs which were not standardised."""

    centre: Floats  # (r,)
    spread: Floats  # (r,)
    steepest: float  # the greatest steepness worth proposing


@kernel
def steepness(gamma: Floats, scale: InputScale) -> float:
    """The length of the unit's slope vector, in standard deviations of the inputs."""
    squares = 0.0
    for h in range(len(scale.spread)):
        squares += (gamma[h + 1] * scale.spread[h]) ** 2
    return math.sqrt(squares)


@kernel
def offset(gamma: Floats, scale: InputScale) -> float:
    """The unit's z at the centre of the data."""
    z = gamma[0]
    for h in range(len(scale.centre)):
        z += gamma[h + 1] * scale.centre[h]
    return z


@kernel
def flip(gamma: Floats, beta: Floats, bias: Floats, floor: float) -> float:
    """Turn the unit round, leaving the network's function unchanged: Ψ(−z) = 1 + floor − Ψ(z)."""
    for h in range(len(gamma)):
        gamma[h] = -gamma[h]
    for g in range(len(beta)):
        bias[g] += (1.0 + floor) * beta[g]
        beta[g] = -beta[g]
    return 0.0


@kernel
def sharpen(gamma: Floats, step: float) -> float:
    """Steepen the unit about the place where it is half on."""
    factor = math.exp(step)
    for h in range(len(gamma)):
        gamma[h] *= factor
    return len(gamma) * step


@kernel
def slide(gamma: Floats, scale: InputScale, step: float) -> float:
    """Move the unit across the data."""
    gamma[0] += step * math.sqrt(1.0 + steepness(gamma, scale))
    return 0.0


@kernel
def tilt(gamma: Floats, scale: InputScale, h: int, pivot: float, step: float) -> float:
    """Change the slope on input h, holding z fixed `pivot` standard deviations from its mean."""
    change = step / scale.spread[h]
    gamma[h + 1] += change
    gamma[0] -= change * (scale.centre[h] + pivot * scale.spread[h])
    return 0.0


@kernel
def _log_redraw_density(gamma: Floats, scale: InputScale) -> float:
    size = steepness(gamma, scale)
    if not _GENTLEST < size < scale.steepest:
        return -math.inf
    variance = 4.0 + size * size
    offset_term = offset(gamma, scale) ** 2 / variance + math.log(variance)
    return -len(scale.spread) * math.log(size) - 0.5 * offset_term


@kernel
def redraw(gamma: Floats, scale: InputScale, rng: Generator) -> float:
    """Replace the unit: any direction, log-uniform steepness, and half on near the data."""
    before = _log_redraw_density(gamma, scale)
    for h in range(len(scale.spread)):
        gamma[h + 1] = rng.standard_normal() / scale.spread[h]
    size = _GENTLEST * (scale.steepest / _GENTLEST) ** rng.random()
    factor = size / steepness(gamma, scale)
    for h in range(len(gamma)):
        gamma[h] *= factor if h > 0 else 0.0
    gamma[0] = math.sqrt(4.0 + size * size) * rng.standard_normal() - offset(gamma, scale)
    return before - _log_redraw_density(gamma, scale)


@kernel
def renew(gamma: Floats, precisions: Floats, rng: Generator, step: float) -> float:
    """A Crank-Nicolson step, which preserves a Gaussian prior. From 1 up it is a fresh draw."""
    step = min(step, 1.0)
    kept = math.sqrt(1.0 - step * step)
    log_hastings = 0.0
    for h, precision in enumerate(precisions):
        log_hastings -= 0.5 * precision * gamma[h] * gamma[h]
        gamma[h] = kept * gamma[h] + step * rng.standard_normal() / math.sqrt(precision)
        log_hastings += 0.5 * precision * gamma[h] * gamma[h]
    return log_hastings


@kernel
def rescale_outputs(beta: Floats, bias: Floats, level: float, step: float) -> float:
    """Scale the output weights, holding the outputs fixed where the unit equals `level`."""
    factor = math.exp(step)
    for g in range(len(beta)):
        bias[g] += level * beta[g] * (1.0 - factor)
        beta[g] *= factor
    return len(beta) * step


@kernel
def shift_output(beta: Floats, bias: Floats, g: int, level: float, step: float) -> float:
    """Change class g's weight, holding the outputs fixed where the unit equals `level`.

    The class after the last free one is moved by shifting all the others.
    """
    for h in range(len(beta)):
        if g in (h, len(beta)):
            beta[h] += step
            bias[h] -= level * step
    return 0.0
