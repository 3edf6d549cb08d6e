"""What a Gaussian process asks of its covariance.

A covariance is η² times a correlation, which depends on r² = 2 Σ ρ_u² Δ_u² alone. Δ_u is the gap
between two rows in input u, and ρ_u is that input's relevance.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from priorscope._arrays import Matrix
from priorscope._compiled import (
    LANES,
    Indirect,
    Lanes,
    indirect,
    indirect_method,
    load,
    method,
    store,
)
from priorscope._registry import Registry, listed_in

_FLOOR = 1e-40  # which keeps products clear of denormal numbers, since those are slow


@method
def correlation(covariance: Any, squared: Lanes) -> tuple[Lanes, Lanes]:
    """The correlation at r² = `squared`, and its derivative in r². Both must be finite at 0."""
    raise NotImplementedError


@indirect_method
def fill_covariances(
    covariance: Any, values: Matrix, slopes: Matrix, variance: float, is_lower: bool
) -> None:
    """Turn each r² into a covariance, and write its derivative. `slopes` may be `values` itself."""
    for a in range(len(values)):
        for b in range(0, a + 1 if is_lower else values.shape[1], LANES):
            value, slope = correlation(covariance, load(values, a, b))
            store(slopes, a, b, variance * (slope - _FLOOR))
            store(values, a, b, variance * (value + _FLOOR))


@dataclass(frozen=True, eq=False)
class Covariance:
    title: str
    formula: str  # of the correlation, in r
    kernel: Any  # a NamedTuple that implements `correlation`
    is_periodic: bool = False  # in the inputs that are given a period
    derivatives: float = (
        math.inf
    )  # that its curves have. With none, they are jagged at every scale.

    @cached_property
    def linked(self) -> Indirect:
        return indirect(self.kernel)


COVARIANCES: Registry[Covariance] = listed_in("_functions.process", "covariances")
