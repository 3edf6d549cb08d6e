"""The class-symmetric truncation region: |γ|, |ω| and |β_jg − β_jh| < B for all classes g, h.

The last class's weights are zero and count as a class, so a row of β lies inside exactly when
its range, zero included, is under B.
"""

import math
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats
from priorscope._compiled import kernel

# A path that bounces this often is abandoned. Its reverse would be too, so balance holds.
_MOST_BOUNCES = 100


class Region(NamedTuple):
    bound: float
    beta_start: int
    beta_stop: int
    outputs: int
    body_size: int = 0  # so many weights, which come first, have a bound of their own
    body_bound: float = math.inf


@kernel
def bound_of(region: Region, index: int) -> float:
    return region.body_bound if index < region.body_size else region.bound


@kernel
def extent(region: Region, theta: Floats) -> float:
    """The least `bound` at which the region, scaled as a whole, holds θ. NaN if θ holds a NaN."""
    result = checksum = 0.0
    to_bound = region.bound / region.body_bound if region.body_size else 1.0
    for index in range(region.beta_start):
        result = max(result, abs(theta[index]) * (to_bound if index < region.body_size else 1.0))
        checksum += theta[index]
    for row in range(region.beta_start, region.beta_stop, region.outputs):
        low = high = 0.0
        for index in range(row, row + region.outputs):
            low = min(low, theta[index])
            high = max(high, theta[index])
            checksum += theta[index]
        result = max(result, high - low)
    return math.nan if math.isnan(checksum) else result


@kernel
def bounce(region: Region, theta: Floats, velocity: Floats, time: float) -> bool:
    """Move for `time`, reflecting off each wall. Weights in one row of β must share a mass."""
    for index in range(region.beta_start):
        if not _bounce_row(bound_of(region, index), theta, velocity, index, index + 1, time):
            return False
    for row in range(region.beta_start, region.beta_stop, region.outputs):
        if not _bounce_row(region.bound, theta, velocity, row, row + region.outputs, time):
            return False
    return True


@kernel
def _bounce_row(
    bound: float, theta: Floats, velocity: Floats, start: int, stop: int, time: float
) -> bool:
    low = high = 0.0
    for g in range(start, stop):
        end = theta[g] + time * velocity[g]
        low = min(low, end)
        high = max(high, end)
    # The region is convex, so a path that ends inside never left.
    leaves = high - low >= bound
    for _ in range(_MOST_BOUNCES):
        flight = time
        first = -1
        second = -1
        if leaves:
            flight, first, second = _next_wall(bound, theta, velocity, start, stop, time)
        for g in range(start, stop):
            theta[g] += flight * velocity[g]
        if first < 0:
            return True
        if first == second:
            velocity[first] = -velocity[first]
        else:
            velocity[first], velocity[second] = velocity[second], velocity[first]
        time -= flight
    return False


@kernel
def _next_wall(
    bound: float, theta: Floats, velocity: Floats, start: int, stop: int, time: float
) -> tuple[float, int, int]:
    """The time to the first wall and its two weights: equal for |θ_g| = B, −1 for no wall."""
    first = second = -1
    for g in range(start, stop):
        for h in range(start, g + 1):
            gap = theta[g] - (theta[h] if h < g else 0.0)
            speed = velocity[g] - (velocity[h] if h < g else 0.0)
            if abs(speed) > 0.0:
                arrival = (math.copysign(bound, speed) - gap) / speed
                if arrival < time:
                    time = max(arrival, 0.0)
                    first = g
                    second = h
    return time, first, second


def extents(region: Region, draws: Floats) -> Floats:
    """The `extent` of each draw, for Python to call."""
    sizes = np.abs(draws[..., : region.beta_stop])
    if region.body_size:
        sizes[..., : region.body_size] *= region.bound / region.body_bound
    largest = sizes.max(axis=-1)
    beta = draws[..., region.beta_start : region.beta_stop]
    ranges = np.ptp(beta.reshape(*largest.shape, -1, region.outputs), axis=-1)
    return np.asarray(np.maximum(largest, ranges.max(axis=-1, initial=0)))
