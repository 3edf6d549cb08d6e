"""The evidence, p(y), as it is made of independent estimates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

_WIDEST_SPREAD = 1.0  # beyond it, one replicate outweighs the rest


@dataclass(frozen=True)
class Evidence:
    """The probability of the data under a model, in the data's units. `Result.evidence` makes it.

    Attributes:
        log: Its natural logarithm.
        error: The Monte Carlo standard error of that.
        replicates: The independent estimates of which it is made.
        agree: Whether those are close enough for `log` and `error` to be trusted.
        approximate: Whether it is Laplace's approximation, whose error is not known.
    """

    __module__ = "priorscope"

    log: float
    error: float
    replicates: tuple[float, ...]
    agree: bool
    approximate: bool = False

    @property
    def message(self) -> str:
        """The result in words meant for people."""
        value, low, high = (
            f"{log:,.2f}".replace("-", "−")
            for log in (self.log, min(self.replicates), max(self.replicates))
        )
        if self.approximate:
            return (
                f"The log evidence is about {value}, by Laplace's approximation at one mode and "
                "its mirror images. Its scales were chosen to make it high."
            )
        if self.agree:
            return f"The log evidence is {value} ± {self.error:.2f}."
        return (
            f"The log evidence may be near {value}, but its replicates disagree: they run from "
            f"{low} to {high}, and all may be too low. More effort or fewer units would help."
        )

    def __repr__(self) -> str:
        return f"<{self.message}>"


def combined(replicates: Sequence[float]) -> Evidence:
    """The mean of the probabilities, since missing a mode errs low. A lone one is Laplace's."""
    logs = np.array(replicates)
    count = len(replicates)
    if count == 1:
        return Evidence(replicates[0], 0.0, tuple(replicates), agree=True, approximate=True)
    jackknife = np.array([logsumexp(np.delete(logs, at)) for at in range(count)])
    return Evidence(
        log=float(logsumexp(logs) - math.log(count)),
        error=float(math.sqrt(count - 1) * jackknife.std()),
        replicates=tuple(replicates),
        agree=bool(logs.std(ddof=1) <= _WIDEST_SPREAD),
    )
