"""Scattered sets of weights whose units are active where the data lie."""

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._functions.network.activation import Activation
from priorscope._functions.network.layout import Layout


def _quantile(values: Floats, level: float) -> float:
    """NumPy's own takes many times as long, and every change on the page waits for dozens."""
    below, share = divmod((len(values) - 1) * level, 1)
    places = [int(below), min(int(below) + 1, len(values) - 1)]
    low, high = np.partition(values, places)[places].tolist()
    return low + (high - low) * share if share < 0.5 else high - (high - low) * (1 - share)


def _scattered_slopes(
    layout: Layout, inputs: Floats, spread: Floats, bound: float, rng: Generator
) -> Floats:
    """For a linear model, whose outputs then stay within a few units of zero at the data."""
    beta = rng.uniform(-2, 2, (layout.inputs + 1, layout.outputs))
    beta[1:] /= spread[:, None] * layout.inputs
    beta[0] -= inputs.mean(axis=0) @ beta[1:]
    return np.asarray(beta.ravel() * min(1, 0.45 * bound / np.abs(beta).max()))


def _scattered_later_layers(
    layout: Layout, activation: Activation, bound: float, rng: Generator
) -> Floats:
    """ω, such that each layer's units vary about as much as those that feed them."""
    omega = rng.standard_normal((layout.layers - 1, layout.hidden, layout.hidden + 1))
    omega /= np.ptp(activation.function(np.array([-0.5, 0.5]))) * np.sqrt(layout.hidden)
    omega[..., 0] -= activation.middle * omega[..., 1:].sum(axis=2)
    return np.asarray(omega * np.minimum(1, 0.95 * bound / np.abs(omega).max(2, keepdims=True)))


def scattered_weights(
    layout: Layout,
    activation: Activation,
    inputs: Floats,
    spread: Floats,
    bound: float,
    rng: Generator,
    steepness: float = 1.0,
) -> Floats:
    """Random weights inside the region. Each unit's step crosses its own part of the data.

    Uniform draws from the region would not do: most saturate the units, so that the Fisher
    information is singular in double precision. `spread` is that of each input.
    """
    if not layout.hidden:
        return _scattered_slopes(layout, inputs, spread, bound, rng)
    directions = rng.standard_normal((layout.hidden, layout.inputs))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    lengths = (
        steepness * layout.hidden ** (1 / layout.inputs) * rng.uniform(0.7, 2.5, layout.hidden)
    )
    slopes = directions * lengths[:, None] / spread
    levels = (rng.permutation(layout.hidden) + rng.random(layout.hidden)) / layout.hidden
    # With one input, −x has the same quantiles reversed, which would let two steps coincide.
    levels = np.where(directions[:, 0] > 0, levels, 1 - levels)
    biases = [-_quantile(inputs @ row, at) for row, at in zip(slopes, levels, strict=True)]
    gamma = np.column_stack([biases, slopes])
    gamma *= np.minimum(1, 0.95 * bound / np.abs(gamma).max(axis=1, keepdims=True))
    omega = _scattered_later_layers(layout, activation, bound, rng)
    beta = min(2, 0.45 * bound) * rng.uniform(-1, 1, (layout.hidden + 1) * layout.outputs)
    return np.concatenate([gamma.ravel(), omega.ravel(), beta])
