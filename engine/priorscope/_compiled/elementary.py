"""exp and log on lanes, accurate to a few units in the last place."""

import math

from priorscope._compiled.jit import inlined
from priorscope._compiled.lanes import Lanes, binary_exponent, larger, power_of_two, smaller

# ln 2 in two parts. The first has trailing zero bits, so its whole multiples are exact.
_LN2_HIGH = 0.693145751953125
_LN2_LOW = 1.4286068203094173e-06
_LN2 = math.log(2)
_LOG2_E = 1 / _LN2
_SQRT_2 = math.sqrt(2)
_ROUNDER = 1.5 * 2.0**52
LOWEST_EXPONENT = -700.0


@inlined
def _nearest_whole(x: Lanes) -> Lanes:
    return (x + _ROUNDER) - _ROUNDER


@inlined
def exp(x: Lanes) -> Lanes:
    """e^x for x ≤ 700, held at e^−700 below −700 so that ratios of results stay finite.

    With x = n ln 2 + r and |r| ≤ ½ ln 2, e^x is 2^n times a Taylor series in r. Its even and odd
    terms are summed apart, which halves the chain of dependent operations.
    """
    x = larger(x, LOWEST_EXPONENT)
    n = _nearest_whole(x * _LOG2_E)
    r = x - n * _LN2_HIGH - n * _LN2_LOW
    s = r * r
    even = 1 / 40320 + s * (1 / 3628800 + s * (1 / 479001600))
    even = 1 / 2 + s * (1 / 24 + s * (1 / 720 + s * even))
    odd = 1 / 5040 + s * (1 / 362880 + s * (1 / 39916800))
    odd = 1.0 + s * (1 / 6 + s * (1 / 120 + s * odd))
    return (1.0 + (r * odd + s * even)) * power_of_two(n)


@inlined
def exp_as_fraction(x: Lanes, rate: float) -> tuple[Lanes, Lanes]:
    """e^(rate × x) as Padé's fraction of degree 6: half the work, if the caller divides anyway.

    It is held within 2^±960, and is as accurate as rate × x is.
    """
    t = smaller(larger(x * (rate * _LOG2_E), -960.0), 960.0)
    n = _nearest_whole(t)
    r = t - n
    s = r * r
    even = 665280 / _LN2**6 + s * (75600 / _LN2**4 + s * (840 / _LN2**2 + s))
    odd = 332640 / _LN2**5 + s * (10080 / _LN2**3 + s * (42 / _LN2))
    return (even + r * odd) * power_of_two(n), even - r * odd


@inlined
def log(x: Lanes) -> Lanes:
    """ln x for 1e-300 < x < 1e300.

    With x = 2^n m and m within a factor √2 of 1, ln m = 2 artanh(t) for t = (m − 1)/(m + 1).
    """
    n = binary_exponent(x * _SQRT_2)
    m = x * power_of_two(0.0 - n)
    t = (m - 1.0) / (m + 1.0)
    s = t * t
    series = 1 / 11 + s * (1 / 13 + s * (1 / 15 + s * (1 / 17 + s * (1 / 19))))
    series = 1.0 + s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * (1 / 9 + s * series))))
    return n * _LN2_HIGH + (2.0 * t * series + n * _LN2_LOW)
