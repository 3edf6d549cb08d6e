"""Hidden units remembered from a chain's own warm-up, as proposals that jump between modes.

A proposal is a remembered unit plus Gaussian noise in proportion to its size. Units are kept in
standardised form: z at the data's centre, then the slope for each standard deviation of an input.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import LANES, exp, fill, kernel, load, total, workspace
from priorscope._inference.mcmc.unit_moves import InputScale, offset, steepness

_CAPACITY = 128
_BLUR = 0.35
_SHARPNESS = 0
_HEIGHT = 1


class Archive(NamedTuple):
    units: Floats  # (r + 1, capacity)
    blurs: Floats  # (2, capacity): 1/σ of each one's noise, and σ^−(r + 1)


def new_archive(inputs: int) -> Archive:
    blurs = workspace(2, _CAPACITY)
    blurs[:] = 1.0
    return Archive(workspace(inputs + 1, _CAPACITY), blurs)


@kernel
def remember(archive: Archive, gamma: Floats, scale: InputScale, rng: Generator) -> None:
    """Take a random place, so that older units fade."""
    place = int(rng.random() * _CAPACITY)
    archive.units[0, place] = offset(gamma, scale)
    for h, spread in enumerate(scale.spread):
        archive.units[h + 1, place] = gamma[h + 1] * spread
    noise = _BLUR * (0.5 + steepness(gamma, scale)) / math.sqrt(len(scale.spread))
    archive.blurs[_SHARPNESS, place] = 1.0 / noise
    archive.blurs[_HEIGHT, place] = noise ** -float(len(gamma))


@kernel
def _log_density(archive: Archive, gamma: Floats, scale: InputScale) -> float:
    density = fill(0.0)
    centre = offset(gamma, scale)
    for i in range(0, _CAPACITY, LANES):
        gap = load(archive.units, 0, i) - centre
        squares = gap * gap
        for h, spread in enumerate(scale.spread):
            gap = load(archive.units, h + 1, i) - gamma[h + 1] * spread
            squares += gap * gap
        sharpness = load(archive.blurs, _SHARPNESS, i)
        exponent = -0.5 * squares * sharpness * sharpness
        density += load(archive.blurs, _HEIGHT, i) * exp(exponent)
    return math.log(total(density))


@kernel
def recall(archive: Archive, gamma: Floats, scale: InputScale, rng: Generator) -> float:
    """Replace the unit by one near a remembered one. Returns the log Hastings ratio."""
    before = _log_density(archive, gamma, scale)
    place = int(rng.random() * _CAPACITY)
    noise = 1.0 / archive.blurs[_SHARPNESS, place]
    for h, spread in enumerate(scale.spread):
        gamma[h + 1] = (archive.units[h + 1, place] + noise * rng.standard_normal()) / spread
    gamma[0] = 0.0
    gamma[0] = archive.units[0, place] + noise * rng.standard_normal() - offset(gamma, scale)
    return before - _log_density(archive, gamma, scale)
