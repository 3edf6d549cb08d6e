"""How large the weights must be to matter, given the units of the data.

A search starts from these sizes, so that it finds the same curve in any units. On standardised data
they are all 1.
"""

import math
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats
from priorscope._data import Scale
from priorscope._errors import PriorscopeError
from priorscope._posterior import NetworkModel

_MOST_OFFSET = 1e6  # of an input's mean, in its sd. The Hessian's condition number is its square.
_MOST_SIZE = 1e130  # of a weight or its inverse, so that its precision is finite


class Sizes(NamedTuple):
    candidates: Floats  # (candidates, d): one for each factor of 100 among the inputs' sds
    target: float


def sizes_for(model: NetworkModel) -> Sizes:
    layout = model.layout
    if model.data.settings.standardize:
        return Sizes(np.ones((1, layout.size)), 1.0)
    target_spread = 1.0
    target_level = 0.0
    if model.likelihood.sigma_count:
        targets = Scale.of(model.likelihood.observed)
        target_spread = float(targets.spread.max())
        target_level = float(abs(targets.centre).max())
    input_levels = abs(model.inputs.mean(axis=0))
    magnitudes = np.round(np.log10(model.spread / model.spread.max()) / 2)
    places = np.unique(magnitudes, return_index=True)[1]
    candidates = np.ones((len(places), layout.size))
    for sizes, place in zip(candidates, places, strict=True):
        parts = layout.parts(sizes)
        slope = 1 / model.spread[place]
        bias = math.hypot(1, input_levels[place] * slope)
        if layout.hidden:
            parts["input_weights"][:] = slope
            parts["hidden_biases"][:] = bias
            parts["output_weights"][:] = target_spread
            parts["output_biases"][:] = math.hypot(target_spread, target_level)
        else:
            parts["input_weights"][:] = target_spread * slope
            parts["output_biases"][:] = math.hypot(target_spread * bias, target_level)
    is_offset = (input_levels > _MOST_OFFSET * model.spread).any()
    if is_offset or not 1 / _MOST_SIZE < candidates.min() <= candidates.max() < _MOST_SIZE:
        raise PriorscopeError(
            "The search cannot work in these units in double precision: an input varies by under "
            "a millionth of its mean, or is vastly unlike the target. Standardise the data."
        )
    return Sizes(candidates, target_spread)
