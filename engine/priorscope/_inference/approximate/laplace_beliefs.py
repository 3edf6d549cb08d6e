"""Draws under beliefs, for Laplace's approximation.

The search for the mode and the scales ignores the beliefs. Their factor then multiplies the
Gaussian that it found. That product has no exact draws, so a chain makes them, far apart.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve_triangular

from priorscope._arrays import Floats
from priorscope._inference.approximate.start import Start
from priorscope._inference.base import Stream, Stretch
from priorscope._inference.mcmc.assembly import process_transition
from priorscope._inference.mcmc.chain import Chain
from priorscope._inference.mcmc.starting import new_chain
from priorscope._inference.mcmc.walker import new_walker
from priorscope._posterior import (
    LinearisedNetwork,
    NetworkModel,
    distinct_points,
    gaussian_target,
    loosen,
)
from priorscope._settings import SamplerSettings

_WARMUP = 200
_SPACING = 4  # iterations between draws
_SAMPLER = SamplerSettings(path_length=48)


def _positions(chain: Stream, size: int, width: int) -> Iterator[Floats]:
    """The first `size` numbers of each draw, once the chain has warmed up."""
    draw = np.zeros((1, width))
    never = np.zeros(1, dtype=np.bool_)
    chain.advance(Stretch(0, _WARMUP, _WARMUP, True), draw, never)
    while True:
        chain.advance(Stretch(0, _SPACING, _SPACING, False), draw, never)
        yield draw[0, :size].copy()


def believed_weights(model: LinearisedNetwork, mode: Start, rng: Generator) -> Iterator[Floats]:
    size = model.layout.size
    if model.is_prior_alone:
        settings = model.gaussian_settings(mode.target.hyperparameters)
        plain = NetworkModel(model.data, replace(settings, data_weight=0))
        yield from _positions(new_chain(plain, SamplerSettings(), rng), size, plain.blocks.width)
        return
    root = solve_triangular(mode.curve.factor, np.eye(size), trans="T", lower=True)
    root[model.prior.held] = 0.0
    points, places = distinct_points(model.terms)
    means, jacobian = model.tangent(mode.curve.weights, points)
    classes = len(model.data.output_names)
    target = gaussian_target(model.terms, places, means, jacobian @ root, classes)
    loosen(target.beliefs.believing)
    walker = new_walker(rng.standard_normal(size), np.zeros(2))
    transition = process_transition(_SAMPLER, walker, False, np.ones(size, dtype=np.bool_))
    for normals in _positions(Chain(transition, target, rng), size, size + 3):
        yield mode.curve.weights + root @ normals
