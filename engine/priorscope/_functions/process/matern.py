"""Matérn's covariances, of which the squared exponential is the infinitely smooth limit."""

import math
from dataclasses import replace
from typing import NamedTuple

from priorscope._compiled import Lanes, exp, fill, if_less, implements, larger, sqrt
from priorscope._functions.process.covariance import Covariance, correlation

# Beyond the farthest r every one of these is as good as zero. At zero, the roughest has a cusp.
_NEAREST = 1e-100
_FARTHEST = 100.0


class Matern(NamedTuple):
    smoothness: float  # ν: 1/2, 3/2, 5/2 or infinite


@implements(correlation, Matern)
def _correlation(matern: Matern, squared: Lanes) -> tuple[Lanes, Lanes]:
    if matern.smoothness == math.inf:
        value = exp(-0.5 * squared)
        return value, -0.5 * value
    r = larger(sqrt(squared), fill(_NEAREST))
    z = math.sqrt(2.0 * matern.smoothness) * if_less(r, _FARTHEST, r, _FARTHEST)
    decay = exp(0.0 - z)
    if matern.smoothness == 0.5:
        return decay, -0.5 * decay / r
    if matern.smoothness == 1.5:
        return (1.0 + z) * decay, -1.5 * decay
    return (1.0 + z + z * z / 3.0) * decay, -5.0 / 6.0 * (1.0 + z) * decay


SQUARED_EXPONENTIAL = Covariance("squared exponential", "exp(−r²/2)", Matern(math.inf))
MATERN_12 = Covariance("Matérn 1/2", "exp(−r)", Matern(0.5), derivatives=0)
MATERN_32 = Covariance("Matérn 3/2", "(1 + √3 r) exp(−√3 r)", Matern(1.5), derivatives=1)
MATERN_52 = Covariance("Matérn 5/2", "(1 + √5 r + 5r²/3) exp(−√5 r)", Matern(2.5), derivatives=2)
PERIODIC = replace(SQUARED_EXPONENTIAL, title="periodic", is_periodic=True)
