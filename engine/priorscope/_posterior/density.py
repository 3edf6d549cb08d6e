"""A network's posterior density, for methods of inference that are written in Python."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._functions.network import outputs_under
from priorscope._posterior.network import NetworkModel
from priorscope._posterior.target import draw_exactly, evaluate


class Evaluation(NamedTuple):
    log_likelihood: float  # times the weight of the data, and −∞ outside any bound
    log_prior: float  # of the weights, up to a constant
    gradient: Floats  # of their sum


class Density:
    """The density of the weights, with the widths and the noise held still. It is for one thread.

    Those begin at random. `fit_likelihood` sets the noise to suit a curve.
    """

    def __init__(self, model: NetworkModel, rng: Generator) -> None:
        self._model = model
        self._rng = rng
        self._target = model.new_target(rng)
        if not model.settings.uses("bound"):
            self._target = self._target._replace(region=model.region._replace(bound=math.inf))
        self.at(np.zeros(model.layout.size))  # which may have to compile

    def at(self, weights: Floats) -> Evaluation:
        terms = np.zeros((1, 2))
        gradient = np.zeros((1, len(weights)))
        evaluate(self._target, np.array([weights]), terms, gradient)
        return Evaluation(terms[0, 0], terms[0, 1], gradient[0])

    def fit_likelihood(self, weights: Floats) -> None:
        """Give the likelihood the parameters, such as σ, that best suit these weights."""
        model = self._model
        outputs = outputs_under(self._target.network, np.array([weights]), len(model.inputs))
        no_leverages = np.zeros(outputs.shape[:2])
        kernel = self._target.likelihood.kernel
        model.likelihood.fit(kernel, outputs[..., 0], self._target.weight, no_leverages)

    def draw_from_prior(self) -> Floats:
        """A whole draw, under a prior that `draws_exactly`. Its widths and noise then stay."""
        weights = np.empty(self._model.layout.size)
        draw_exactly(self._target, weights, self._rng)
        return self.draw_at(weights)

    def draw_at(self, weights: Floats) -> Floats:
        """A whole draw, with these weights and the present widths and noise."""
        return self._model.as_draw(np.append(weights, self._target.hyperparameters))
