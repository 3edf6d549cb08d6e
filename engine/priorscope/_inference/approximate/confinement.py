"""Unbounded coordinates for weights whose prior has no scales to learn, and may have edges.

A weight between two edges is their middle plus half their gap times tanh z. One with a single edge
lies a spread times e^z from it, and a free one is a spread times z. Under Lee's bound for classes,
the edges of a head's weight also depend on the weights before it in its row.
"""

import math
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._compiled import kernel
from priorscope._priors import WeightPrior


class Confinement(NamedTuple):
    support: Floats  # (2, d): each weight's lowest and highest value
    spreads: Floats
    row_starts: Ints  # (d,): the first of the weights that bound each other with this one
    edges: Floats  # (2, d): as last found
    setters: Ints  # (2, d): the earlier weight that set each of those, or −1
    idle: Floats  # (d,): the coordinate of each weight that is held, which is standard normal


def new_confinement(prior: WeightPrior, spreads: Floats) -> Confinement:
    region = prior.region
    starts = np.arange(prior.layout.size)
    starts[region.beta_start :] -= np.arange(len(starts) - region.beta_start) % region.outputs
    support = np.array(prior.support)
    support[:, prior.held] = 0.0
    setters = np.zeros(support.shape, dtype=np.int64)
    return Confinement(support, spreads, starts, support.copy(), setters, np.zeros(len(starts)))


def unconfined(confinement: Confinement, theta: Floats, margin: float) -> Floats:
    """The reverse of `confine`, for weights that are first kept `margin` of their range inside."""
    coordinates = theta / confinement.spreads
    for index, start in enumerate(confinement.row_starts):
        low, high = confinement.support[:, index]
        earlier = theta[start:index]
        low += earlier.max(initial=0)
        high += earlier.min(initial=0)
        if low == high:
            coordinates[index] = 0.0
        elif math.isfinite(high - low):
            share = np.clip((theta[index] - low) / (high - low), margin, 1 - margin)
            coordinates[index] = math.atanh(2 * share - 1)
        elif (gap := min(theta[index] - low, high - theta[index])) < math.inf:
            coordinates[index] = math.log(max(gap / confinement.spreads[index], margin))
    return np.asarray(coordinates)


@kernel
def _find_edges(confinement: Confinement, theta: Floats, index: int) -> tuple[float, float]:
    highest = lowest = 0.0
    confinement.setters[0, index] = confinement.setters[1, index] = -1
    for earlier in range(confinement.row_starts[index], index):
        if theta[earlier] > highest:
            highest = theta[earlier]
            confinement.setters[0, index] = earlier
        if theta[earlier] < lowest:
            lowest = theta[earlier]
            confinement.setters[1, index] = earlier
    confinement.edges[0, index] = confinement.support[0, index] + highest
    confinement.edges[1, index] = confinement.support[1, index] + lowest
    return confinement.edges[0, index], confinement.edges[1, index]


@kernel
def confine(confinement: Confinement, coordinates: Floats, theta: Floats) -> float:
    """Write θ, and return the logarithm of the Jacobian, up to a constant."""
    result = 0.0
    for index in range(len(theta)):
        low, high = _find_edges(confinement, theta, index)
        z = coordinates[index]
        if low == high:
            theta[index] = low
            result -= 0.5 * z * z
            confinement.idle[index] = z
        elif high - low < math.inf:
            place = math.tanh(z)
            theta[index] = low + 0.5 * (high - low) * (1.0 + place)
            result += math.log((high - low) * (1.0 - place * place))
        elif low > -math.inf or high < math.inf:
            gap = confinement.spreads[index] * math.exp(z)
            theta[index] = low + gap if low > -math.inf else high - gap
            result += z
        else:
            theta[index] = confinement.spreads[index] * z
    return result


@kernel
def confined_backward(
    confinement: Confinement, theta: Floats, pulls: Floats, force: Floats
) -> None:
    """Write the gradient in the coordinates last confined. It spoils `pulls`, the gradient in θ."""
    for index in range(len(theta) - 1, -1, -1):
        low = confinement.edges[0, index]
        high = confinement.edges[1, index]
        pull = pulls[index]
        if low == high:
            force[index] = -confinement.idle[index]
        elif high - low < math.inf:
            share = (theta[index] - low) / (high - low)
            force[index] = 2.0 * (pull * (high - theta[index]) * share + 1.0 - 2.0 * share)
            if confinement.setters[0, index] >= 0:
                pulls[confinement.setters[0, index]] += pull * (1.0 - share) - 1.0 / (high - low)
            if confinement.setters[1, index] >= 0:
                pulls[confinement.setters[1, index]] += pull * share + 1.0 / (high - low)
        elif low > -math.inf or high < math.inf:
            force[index] = pull * (theta[index] - (low if low > -math.inf else high)) + 1.0
        else:
            force[index] = pull * confinement.spreads[index]
