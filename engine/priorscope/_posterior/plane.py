"""A network's posterior density over the plane of two of its weights."""

import math

import numpy as np
from numpy.random import Generator
from scipy.special import logsumexp

from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._compiled import entry_point
from priorscope._likelihoods import Regression, update_likelihood
from priorscope._posterior.network import NetworkModel
from priorscope._posterior.network_kernel import NetworkTarget
from priorscope._posterior.target import log_likelihood, log_prior, update_hyperparameters
from priorscope._posterior.varying_noise import VaryingNoiseModel

_SWEEPS = 10
_KNOTS = 400  # sums of squares, at which σ is integrated out
_NODES = np.linspace(-12, 12, 241)  # of that integral, in sds of the log precision


@entry_point
def _suit(target: NetworkTarget, theta: Floats, sweeps: int, rng: Generator) -> None:
    """Gibbs steps for the scales and the noise. With none, only a noise network passes σ on."""
    for _ in range(sweeps):
        update_hyperparameters(target, theta, rng)
    if not sweeps:
        log_likelihood(target, theta)
        update_likelihood(target.likelihood, target.network.outputs, target.weight, rng)


@entry_point
def _fill_line(
    target: NetworkTarget, theta: Floats, place: int, values: Floats, terms: Floats
) -> None:
    for at, value in enumerate(values):
        theta[place] = value
        terms[at, 0] = log_likelihood(target, theta)
        terms[at, 1] = log_prior(target, theta) if terms[at, 0] > -math.inf else 0.0


class Plane:
    """It passes through one draw. The scales and the noise are drawn anew, given its weights.

    It `is_whole` if nothing else is free but σ, which is then integrated out.
    """

    def __init__(self, model: NetworkModel, draw: Floats, places: tuple[int, int]) -> None:
        rng = np.random.default_rng(0)
        self._model = model
        self._places = places
        self._theta = model.layout.weights(draw)
        self._target = model.new_target(rng)
        if isinstance(model, VaryingNoiseModel):
            noise, weights = model.new_noise_target(self._target, rng)
            weights[:] = model.likelihood_state(draw)[: len(weights)]
            _suit(noise, weights, 0, rng)
        _suit(self._target, self._theta, _SWEEPS, rng)
        has_two = (
            model.layout.size - len(model.prior.held) == 2 and not model.prior.has_hyperparameters
        )
        self.is_whole = has_two and model.settings.residual == "normal"

    def log_densities(self, across: Floats, up: Floats) -> Floats:
        """Up to a constant, as (up, across). It is −∞ beyond any bound."""
        terms = np.zeros((len(across), len(up), 2))
        for line, value in zip(terms, across, strict=True):
            stop_if_cancelled()
            self._theta[self._places[0]] = value
            _fill_line(self._target, self._theta, self._places[1], up, line)
        of_data, of_prior = np.nan_to_num(terms.T, nan=-np.inf, neginf=-np.inf)
        if self.is_whole and isinstance(self._model.likelihood, Regression) and self._target.weight:
            is_inside = of_data > -np.inf
            if is_inside.any():
                of_data[is_inside] = self._without_sigma(of_data[is_inside])
        return np.asarray(of_data + of_prior)

    def _without_sigma(self, at_present_sigma: Floats) -> Floats:
        """With u = log 1/σ², the log-likelihood is count/2 × (u − log 2π) − e^u × squares/2."""
        noise = self._target.likelihood.kernel.noise
        tree = noise.tree
        if math.isinf(tree.shapes[0]):
            return at_present_sigma
        present = tree.log_precisions[0]
        count = self._target.weight * noise.group_cases[0]
        squares = (count * (present - math.log(2 * math.pi)) - 2 * at_present_sigma) / math.exp(
            present
        )
        power = count / 2 + noise.prior_power + tree.shapes[0]
        log_rates = np.log(squares.clip(1e-300) / 2 + tree.shapes[0] / math.exp(tree.log_means[0]))
        knots = np.linspace(log_rates.min(), log_rates.max(), _KNOTS)[:, None]
        peaks = np.clip(math.log(power) - knots, tree.low, tree.high)
        nodes = peaks + _NODES / math.sqrt(power)
        heights = power * nodes - np.exp(nodes + knots)
        heights[(nodes < tree.low) | (nodes > tree.high)] = -np.inf
        return np.asarray(np.interp(log_rates, knots[:, 0], logsumexp(heights, axis=1)))
