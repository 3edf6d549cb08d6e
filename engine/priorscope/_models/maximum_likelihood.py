"""Fit Lee's network by maximum likelihood from many starts, ignoring the bound."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Floats
from priorscope._compiled import single_threaded_blas
from priorscope._data import Dataset, Scale
from priorscope._errors import TooWide
from priorscope._models.network import NetworkModel
from priorscope._network import extents, scattered_weights
from priorscope._samplers import evaluate
from priorscope._settings import ModelSettings

STARTS = 24
RELATIVE_TOLERANCE = 1e-9
MOST_ITERATIONS = 1000
_MOST_HIDDEN = 20
# On standardised inputs, a weight this large makes a step or a certainty that data cannot pin down.
_RUNAWAY_WEIGHT = 50.0


@dataclass(frozen=True, eq=False)
class MaximumLikelihood:
    model: NetworkModel
    weights: Floats  # followed by the likelihood's own parameters
    log_likelihood: float
    starts_done: int

    @property
    def finished(self) -> bool:
        return self.starts_done == STARTS

    @property
    def largest_weight(self) -> float:
        return float(extents(self.model.region, self.weights))

    @property
    def diverging(self) -> bool:
        """Whether the optimum seems to lie at infinity: runaway weights, or a perfect fit."""
        is_perfect = not self.model.likelihood.size and self.log_likelihood > -0.01
        return self.largest_weight > _RUNAWAY_WEIGHT or is_perfect

    def describe(self) -> str:
        best = f"Best of {STARTS} starts{'' if self.finished else ', so far'}."
        if not self.diverging:
            return best
        return f"{best} The weights are diverging: the largest is {self.largest_weight:,.0f}."


def improving_fits(
    data: Dataset, hidden: float, activation: str | None = None
) -> Iterator[MaximumLikelihood]:
    """Yield the best fit so far after each start."""
    from scipy.optimize import minimize  # slow to import, and first curves need not wait for it

    data.require_rows()
    if hidden > _MOST_HIDDEN:
        raise TooWide(f"Maximum likelihood is found for at most {_MOST_HIDDEN} hidden units.")
    # The maximum does not depend on the inputs' units, and standard ones suit the optimiser.
    model = NetworkModel(
        data, ModelSettings(hidden=hidden, activation=activation), Scale.of(data.train.inputs)
    )
    rng = np.random.default_rng(0)
    target = model.new_target(rng)._replace(region=model.region._replace(bound=math.inf))
    terms, gradient = np.zeros((1, 2)), np.zeros((1, model.layout.size))

    def loss(theta: Floats) -> tuple[float, Floats]:
        """In regression σ stays fixed, which makes this least squares."""
        evaluate(target, np.array([theta]), terms, gradient)
        return -terms[0, 0], -gradient[0]

    best, lowest = np.zeros(model.layout.size), math.inf
    for done in range(1, STARTS + 1):
        with single_threaded_blas():  # threads would change the rounding, and so the mode found
            start = scattered_weights(model.layout, model.inputs, model.spread, math.inf, rng)
            result = minimize(
                loss,
                start,
                jac=True,
                method="L-BFGS-B",
                options={"ftol": RELATIVE_TOLERANCE, "maxiter": MOST_ITERATIONS, "maxcor": 20},
            )
        if result.fun < lowest:
            best, lowest = result.x, float(result.fun)
        fitted = model.mean(best[None], data.train.inputs)
        state, log_likelihood = model.likelihood.at_maximum(fitted, -lowest)
        yield MaximumLikelihood(model, np.append(best, state), log_likelihood, done)
