"""Slice sampling of one number between limits, for conditionals that cannot be drawn directly."""

import math
from typing import Any

from numpy.random import Generator

from priorscope._compiled import kernel, method


@method
def log_conditional(given: Any, value: float) -> float:
    """Up to a constant. `given` is a NamedTuple of all that it depends on."""
    raise NotImplementedError


@kernel
def slice_step(given: Any, value: float, left: float, right: float, rng: Generator) -> float:
    """The next value, found by shrinking the whole range towards the present one."""
    level = log_conditional(given, value) + math.log(1.0 - rng.random())
    while right - left > 1e-12:
        tried = left + (right - left) * rng.random()
        if log_conditional(given, tried) >= level:
            return tried
        left, right = (tried, right) if tried < value else (left, tried)
    return value
