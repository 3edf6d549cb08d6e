"""The rational quadratic: a mixture of squared exponentials of many lengths."""

from typing import NamedTuple

from priorscope._compiled import Lanes, exp, implements, log
from priorscope._functions.process.covariance import Covariance, correlation


class Rational(NamedTuple):
    shape: float  # α. The lower it is, the more lengths are mixed.


@implements(correlation, Rational)
def _correlation(own: Rational, squared: Lanes) -> tuple[Lanes, Lanes]:
    """The correlation at r² = `squared`, and its derivative in r²."""
    base = 1.0 + squared / (2.0 * own.shape)
    value = exp(-own.shape * log(base))
    return value, -0.5 * value / base


RATIONAL = Covariance(title="rational quadratic", formula="(1 + r²/4)⁻²", kernel=Rational(2.0))
