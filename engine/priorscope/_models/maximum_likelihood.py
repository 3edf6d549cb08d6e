"""Fit Lee's network by maximum likelihood from many starts, ignoring the bound."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from priorscope._arrays import Floats
from priorscope._data.dataset import Dataset
from priorscope._kernels.evaluate import evaluate
from priorscope._models.lee import LeeNetwork
from priorscope._models.starts import scattered_weights
from priorscope._settings import ModelSettings

STARTS = 24
RELATIVE_TOLERANCE = 1e-9
MOST_ITERATIONS = 1000
# On standardised inputs, a weight this large makes a step or a certainty that data cannot pin down.
_RUNAWAY_WEIGHT = 50.0


@dataclass(frozen=True, eq=False)
class MaximumLikelihood:
    model: LeeNetwork
    weights: Floats
    log_likelihood: float
    starts_done: int

    @property
    def finished(self) -> bool:
        return self.starts_done == STARTS

    @property
    def largest_weight(self) -> float:
        return float(self.model.extents(self.weights))

    @property
    def diverging(self) -> bool:
        """Whether the optimum seems to lie at infinity: runaway weights, or a perfect fit."""
        return self.largest_weight > _RUNAWAY_WEIGHT or self.log_likelihood > -0.01

    def describe(self) -> str:
        best = f"Best of {STARTS} starts{'' if self.finished else ', so far'}."
        if not self.diverging:
            return best
        return f"{best} The weights are diverging: the largest is {self.largest_weight:,.0f}."


def improving_fits(data: Dataset, hidden: int) -> Iterator[MaximumLikelihood]:
    """Yield the best fit so far after each start."""
    # The maximum does not depend on the inputs' units, and standard ones suit the optimiser.
    data = replace(data, settings=replace(data.settings, standardize=True))
    model = LeeNetwork(data, ModelSettings(prior="flat", hidden=hidden))
    target = model.new_target(bound=math.inf)
    terms, gradient = np.zeros((1, 2)), np.zeros((1, model.layout.size))

    def loss(theta: Floats) -> tuple[float, Floats]:
        evaluate(target, np.array([theta]), terms, gradient)
        return -terms[0, 0], -gradient[0]

    rng = np.random.default_rng(0)
    weights, lowest = np.zeros(model.layout.size), math.inf
    for done in range(1, STARTS + 1):
        start = scattered_weights(model.layout, model.inputs, math.inf, rng)
        result = minimize(
            loss,
            start,
            jac=True,
            method="L-BFGS-B",
            options={"ftol": RELATIVE_TOLERANCE, "maxiter": MOST_ITERATIONS, "maxcor": 20},
        )
        if result.fun < lowest:
            weights, lowest = result.x, float(result.fun)
        yield MaximumLikelihood(model, weights, -lowest, done)
