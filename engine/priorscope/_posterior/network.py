"""The posterior of a network, under any prior on its weights and any likelihood."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._compiled import indirect
from priorscope._data import Dataset, Scale
from priorscope._errors import PriorscopeError
from priorscope._functions.network import (
    FirstLayer,
    Layout,
    Network,
    basis_at,
    extents,
    last_layer,
    layers_at,
    new_network,
    output_jacobian,
    scattered_weights,
)
from priorscope._hierarchy import Kind, Variable
from priorscope._likelihoods import LIKELIHOODS, Likelihood, NegativeBinomial
from priorscope._posterior.base import Model
from priorscope._posterior.blocks import Blocks
from priorscope._posterior.keeping import require_keepable
from priorscope._posterior.network_beliefs import network_beliefs
from priorscope._posterior.network_kernel import NetworkTarget, exact_parameters, link_target
from priorscope._posterior.target import evaluate
from priorscope._priors import PRIORS, WeightPrior
from priorscope._settings import RESIDUALS, ModelSettings

_MOST_WORK = 100_000_000
_MOST_DRAWN_WEIGHTS = 400_000
_TRIES_AT_ONCE = 50


class NetworkModel(Model):
    """A draw holds the weights, the prior's hyperparameters, and the likelihood's parameters.

    Under an approximation, it also has what each start of the search had reached.
    """

    def __init__(
        self, data: Dataset, settings: ModelSettings, input_scale: Scale | None = None
    ) -> None:
        super().__init__(data, settings)
        prior = PRIORS[settings.prior]
        assert issubclass(prior, WeightPrior)
        self.input_scale = input_scale or data.input_scale_for(settings)
        self.activation = prior.activation_in(settings)
        self.likelihood = self.new_likelihood()
        outputs = self.likelihood.network_outputs(prior.needs_identified_weights)
        self.layout = Layout(len(data.input_names), int(settings.hidden), outputs, settings.depth)
        self._require_small(prior)
        self.inputs = self.input_scale.apply(self.likelihood.inputs)
        self.prior = prior(settings, self.layout, self.likelihood, self.inputs)
        self.region = self.prior.region
        starts = settings.method.start_count(settings)
        self.blocks = Blocks(**self._shapes(), **({"objectives": (starts,)} if starts else {}))

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        own = {"prior": (self.prior.size,), "likelihood": (self.likelihood.size,)}
        return self.layout.shapes | own

    def new_likelihood(self) -> Likelihood:
        is_overdispersed = RESIDUALS[self.settings.residual].is_for_counts
        kind = NegativeBinomial if is_overdispersed else LIKELIHOODS[self.data.task]
        return kind(self.data, self.settings)

    def _require_small(self, prior: type[WeightPrior]) -> None:
        rows = len(self.data.train)
        most = _MOST_DRAWN_WEIGHTS if prior.most_drawn else prior.most_weights
        parts = (
            "inputs, layers or hidden units" if self.layout.layers > 1 else "inputs or hidden units"
        )
        if self.layout.size > most:
            raise PriorscopeError(
                f"The network has {self.layout.size:,} weights, and the limit is "
                f"{most:,}. Use fewer {parts}."
            )
        if self.layout.size * rows > _MOST_WORK:
            raise PriorscopeError(
                f"Rows × weights is {self.layout.size * rows:,}, and the limit is "
                f"{_MOST_WORK:,}. Use fewer rows, {parts}."
            )

    @cached_property
    def spread(self) -> Floats:
        """Of each input, on the scale where the prior applies."""
        return Scale.of(self.inputs).spread

    def require_workable(self) -> None:
        super().require_workable()
        self.prior.require_workable()
        if self.terms:
            require_keepable(self)

    def list_variables(self) -> list[Variable]:
        names = self.layout.names(self.data.input_names, self.data.output_names)
        free = np.delete(np.arange(len(names)), self.prior.held).tolist()
        weights = [Variable(Kind.WEIGHT, names[column], column) for column in free]
        widths = self.prior.variables(self.blocks.starts["prior"])
        return [*super().list_variables(), *widths, *weights]

    def new_workspace(self, rng: Generator) -> tuple[Network, Any, Any, Floats]:
        """The network, the likelihood's kernel, the prior's, and the state that those two keep."""
        network = new_network(self.inputs, self.layout, self.activation)
        state = np.zeros(self.prior.size + self.likelihood.size)
        of_prior, of_likelihood = np.split(state, [self.prior.size])
        likelihood = self.likelihood.kernel(of_likelihood, rng, self.prior.precision_power)
        return network, likelihood, self.prior.kernel(network, of_prior, rng), state

    def new_target(self, rng: Generator, is_plain: bool = False) -> NetworkTarget:
        """The density as one thread's kernels see it, with its hyperparameters at random.

        A plain one leaves out the factor of any beliefs.
        """
        network, likelihood, prior, state = self.new_workspace(rng)
        weight = self.settings.data_weight
        target = link_target(network, likelihood, prior, self.region, weight, state)
        classes = len(self.data.output_names)
        beliefs = network_beliefs([] if is_plain else self.terms, self.network_at, classes)
        sees_rows = weight > 0 or self.prior.reads_rows
        return target._replace(beliefs=indirect(beliefs), sees_rows=sees_rows, held=self.prior.held)

    def share_kept(self, tries: int, rng: Generator) -> float:
        """The beliefs' mean factor over exact draws of the prior, which rejection would keep."""
        target = self.new_target(rng)
        draws = np.zeros((min(tries, _TRIES_AT_ONCE), self.blocks.width))
        log_factors = np.zeros((-(-tries // len(draws)), len(draws)))
        for part in log_factors:
            stop_if_cancelled()
            exact_parameters(target, self.layout.size, draws, part, rng)
        return float(np.nan_to_num(np.exp(log_factors)).mean())

    def scattered_weights(self, rng: Generator, steepness: float = 1.0) -> Floats:
        """Random weights inside any bound, whose units are active where the data lie."""
        bound = min(self.prior.bound, self.prior.body_bound)
        bound = bound if self.settings.method.uses_prior else math.inf
        about = self.layout, self.activation, self.inputs, self.spread
        weights = scattered_weights(*about, bound, rng, steepness)
        weights[self.prior.held] = 0.0
        return weights

    def network_at(self, inputs: Floats) -> Network:
        return new_network(self.input_scale.apply(inputs), self.layout, self.activation)

    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        weights = self.layout.weights(draws)
        return self.likelihood.means(self.network_at(inputs), weights, len(inputs))

    def tangent(self, draw: Floats, inputs: Floats) -> tuple[Floats, Floats]:
        """The outputs under one draw, as (rows, outputs), and their derivative in each weight."""
        about = self.layout, self.activation, self.input_scale.apply(inputs), draw
        return basis_at(*about) @ self.layout.beta(draw), output_jacobian(*about)

    def first_layer(self, draws: Floats) -> FirstLayer:
        beta = self.layout.beta(draws).swapaxes(1, 2)  # (draws, outputs, sources + 1)

        def predict(sums: Floats) -> Floats:
            outputs = sums
            if self.layout.hidden:
                units = last_layer(self.layout, self.activation, draws, sums)
                outputs = beta[..., :1] + beta[..., 1:] @ units
            return self.likelihood.expected(outputs.T)

        weights = self.layout.gamma(draws) if self.layout.hidden else beta
        return FirstLayer(np.ascontiguousarray(weights), self.input_scale, predict)

    @property
    def iteration_cost(self) -> float:
        points = sum(len(term.points) for term in self.terms)
        work = (len(self.inputs) + points) * self.layout.size
        if not self.layout.hidden:
            return (15 + 0.01 * work) * self.prior.relative_cost
        if self.prior.bound < math.inf:
            return (30 + 0.016 * work) * self.prior.relative_cost
        return (60 + 0.04 * work * (1 + self.layout.hidden / 40)) * self.prior.relative_cost

    def log_prior(self, draws: Floats) -> Floats:
        if not self.settings.method.uses_prior:
            raise PriorscopeError(f"{self.settings.method.title} has no prior.")
        weights = self.layout.weights(draws)
        of_likelihood = super().log_prior(draws)
        if self.prior.has_hyperparameters:
            return of_likelihood + self.prior.top_log_density(
                weights, self.blocks.of(draws, "prior")
            )
        terms = np.zeros((len(draws), 2))
        target = self.new_target(np.random.default_rng(0), is_plain=True)
        evaluate(target, weights, terms, np.zeros_like(weights))
        log_precisions = self.likelihood.log_precisions(self.likelihood_state(draws))
        return of_likelihood + terms[:, 1] + self.prior.precision_power * log_precisions

    def shares_of_bound(self, draws: Floats) -> Floats | None:
        is_bounded = self.settings.uses("bound")
        return extents(self.region, draws) / self.prior.bound if is_bounded else None

    def integration_error(self, draws: Floats) -> float | None:
        return self.prior.integration_error(draws)

    def units(self, draw: Floats, inputs: Floats) -> list[Floats]:
        """The scaled inputs and then each hidden layer's outputs, as (rows, nodes)."""
        layers = layers_at(self.layout, self.activation, self.input_scale.apply(inputs), draw)
        return [layer[:, 1:] for layer in layers]

    def unit_contributions(self, draw: Floats, inputs: Floats, output: int) -> Floats:
        """The weighted units of the last layer, as (rows, units).

        With `output_bias` they add up to one output: a number in its own units, or else a logit or
        a logarithm.
        """
        return self.units(draw, inputs)[-1] * self._weights_into(draw, output)[1:]

    def output_bias(self, draw: Floats, output: int) -> float:
        return float(self._weights_into(draw, output)[0] + self.likelihood.scale.centre[output])

    def _weights_into(self, draw: Floats, output: int) -> Floats:
        """The bias and each unit's weight in one output, without the target's standardising."""
        contrast = self.likelihood.contrast(output)[: self.layout.outputs]
        return np.asarray(self.layout.beta(draw) @ contrast)
