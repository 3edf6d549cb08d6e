"""A network with one hidden layer, composed of any prior on its weights and any likelihood."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import single_threaded_blas
from priorscope._data import Dataset, Scale
from priorscope._errors import PriorscopeError
from priorscope._hierarchy import Kind, Variable
from priorscope._likelihoods import Likelihood, NegativeBinomial
from priorscope._models.base import Advancing, Chain, Model
from priorscope._models.first_layer import FirstLayer
from priorscope._models.network_kernel import NetworkTarget, link_target
from priorscope._models.tempering import TemperedChain, ladder
from priorscope._network import Layout, Network, basis_at, extents, new_network, scattered_weights
from priorscope._priors import WeightPrior
from priorscope._registry import PRIORS, SAMPLERS
from priorscope._samplers import Walker, evaluate, network_transition, new_walker
from priorscope._settings import RESIDUALS, ModelSettings, SamplerSettings

_MOST_WORK, _MOST_DRAWN_WEIGHTS = 100_000_000, 400_000
_START_ROUNDS, _STARTS_PER_ROUND = 60, 4


class NetworkModel(Model):
    """A draw holds the weights, the log precisions of their widths, and the likelihood's."""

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
        self.layout = Layout(len(data.input_names), int(settings.hidden), outputs)
        self._require_small(prior)
        self.inputs = self.input_scale.apply(self.likelihood.inputs)
        self.prior = prior(settings, self.layout, self.likelihood, self.inputs)
        self.region = self.likelihood.region(self.prior.bound, self.layout)
        self.costed_steps = 30 if self.prior.bound < math.inf else 100
        self.likelihood_start = self.layout.size + self.prior.size
        self.draw_size = self.likelihood_start + self.likelihood.size

    def new_likelihood(self) -> Likelihood:
        is_overdispersed = RESIDUALS[self.settings.residual].is_for_counts
        kind = NegativeBinomial if is_overdispersed else self.data.likelihood
        return kind(self.data, self.settings)

    def _require_small(self, prior: type[WeightPrior]) -> None:
        rows = len(self.data.train)
        most = _MOST_DRAWN_WEIGHTS if self.layout.hidden > prior.most_hidden else prior.most_weights
        if self.layout.size > most:
            raise PriorscopeError(
                f"The network has {self.layout.size:,} weights, and the limit is "
                f"{most:,}. Use fewer inputs or hidden units."
            )
        if self.layout.size * rows > _MOST_WORK:
            raise PriorscopeError(
                f"Rows × weights is {self.layout.size * rows:,}, and the limit is "
                f"{_MOST_WORK:,}. Use fewer rows, inputs or hidden units."
            )

    @cached_property
    def spread(self) -> Floats:
        return Scale.of(self.inputs).spread

    def require_workable(self) -> None:
        self.prior.require_workable()

    def list_variables(self) -> list[Variable]:
        names = self.layout.names(self.data.input_names, self.data.output_names)
        weights = [Variable(Kind.WEIGHT, name, column) for column, name in enumerate(names)]
        widths = self.prior.variables(self.layout.size)
        return [*self.likelihood.variables(self.likelihood_start), *widths, *weights]

    def new_workspace(self, rng: Generator) -> tuple[Network, Any, Any, Floats]:
        network = new_network(self.inputs, self.layout, self.activation)
        state, widths = np.zeros(self.prior.size + self.likelihood.size), self.prior.size
        likelihood = self.likelihood.kernel(state[widths:], rng, self.prior.precision_power)
        return network, likelihood, self.prior.kernel(network, state[:widths], rng), state

    def new_target(self, rng: Generator) -> NetworkTarget:
        network, likelihood, prior, state = self.new_workspace(rng)
        weight = self.settings.data_weight
        return link_target(network, likelihood, prior, self.region, weight, state)

    def new_chain(self, sampler: SamplerSettings, rng: Generator) -> Advancing:
        return self._chain_on(self.new_target(rng), sampler, rng)

    def can_temper(self, sampler: SamplerSettings) -> bool:
        """A replica's tuning assumes its own prior widths, so those must be fixed."""
        is_plain = not (self.prior.has_hyperparameters or self.prior.is_costly)
        is_tuned = SAMPLERS[sampler.method].learns_shape and not sampler.step_size
        return is_plain and is_tuned and self.settings.data_weight > 0 and bool(self._ladder)

    @property
    def _ladder(self) -> list[float]:
        return ladder(self.layout.size, len(self.data.train), self.settings.data_weight)

    def tempered(self, chain: Chain, sampler: SamplerSettings) -> Advancing:
        def start(weight: float) -> Chain:
            target = self.new_target(chain.rng)._replace(weight=weight)
            return self._chain_on(target, sampler, chain.rng)

        weights = [self.settings.data_weight * share for share in self._ladder]
        return TemperedChain(chain, weights, start)

    def _chain_on(self, target: NetworkTarget, sampler: SamplerSettings, rng: Generator) -> Chain:
        walker = self._start(target, rng)
        transition = network_transition(sampler, walker, self.draws_exactly, self.prior, target)
        return Chain(transition, target, rng)

    def _start(self, target: NetworkTarget, rng: Generator) -> Walker:
        """The most probable under the prior of a few random points. The likelihood has no say."""
        terms = np.zeros((_STARTS_PER_ROUND, 2))
        for attempt in range(_START_ROUNDS):
            # Steeper units are less alike.
            steepness = 1.5 ** (attempt % 10) / (1 - self.activation.floor)
            about = self.layout, self.inputs, self.spread, self.prior.bound
            with single_threaded_blas():  # a fork hangs in OpenBLAS if its threads are at work
                points = np.array([scattered_weights(*about, rng, steepness) for _ in terms])
            if self.draws_exactly:
                return new_walker(points[0], terms[0])
            points = np.array([self.prior.suited(each, attempt, rng) for each in points])
            evaluate(target, points, terms, np.zeros_like(points))
            best = terms[:, 1].argmax()
            if math.isfinite(terms[best].sum()):
                return new_walker(points[best], terms[best])
        raise PriorscopeError(
            f"No starting point was found: at every one tried, {self.prior.start_problem}."
        )

    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        network = new_network(self.input_scale.apply(inputs), self.layout, self.activation)
        weights = np.array(draws[:, : self.layout.size], order="C")
        return self.likelihood.means(network, weights, len(inputs))

    def first_layer(self, draws: Floats) -> FirstLayer:
        beta = self.layout.beta(draws).swapaxes(1, 2)  # (draws, outputs, sources + 1)

        def predict(sums: Floats) -> Floats:
            outputs = sums
            if self.layout.hidden:
                outputs = beta[..., :1] + beta[..., 1:] @ self.activation.function(sums)
            return self.likelihood.expected(outputs.T)

        weights = self.layout.gamma(draws) if self.layout.hidden else beta
        return FirstLayer(np.ascontiguousarray(weights), self.input_scale, predict)

    @property
    def iteration_cost(self) -> float:
        work = len(self.inputs) * self.layout.size
        if not self.layout.hidden:
            return (15 + 0.01 * work) * self.prior.relative_cost
        if self.prior.bound < math.inf:
            return (30 + 0.016 * work) * self.prior.relative_cost
        return (60 + 0.04 * work * (1 + self.layout.hidden / 40)) * self.prior.relative_cost

    def log_prior(self, draws: Floats) -> Floats:
        weights, state = np.hsplit(draws[:, : self.likelihood_start], [self.layout.size])
        if self.prior.has_hyperparameters:
            return super().log_prior(draws) + self.prior.top_log_density(weights, state)
        terms, target = np.zeros((len(draws), 2)), self.new_target(np.random.default_rng(0))
        evaluate(target, weights.copy(), terms, np.zeros(weights.shape))
        if self.likelihood.has_residuals and (power := self.prior.precision_power):
            terms[:, 1] += power * self.likelihood_state(draws)[:, 0]
        return super().log_prior(draws) + terms[:, 1]

    @property
    def for_evidence(self) -> Model:
        if self.likelihood.has_residuals and self.prior.precision_power:
            raise PriorscopeError(
                f"{self.prior.named()} has no useful evidence in regression, since nearly all of "
                "it lies at σ's lower limit. Use independence Jeffreys."
            )
        return self

    def shares_of_bound(self, draws: Floats) -> Floats | None:
        is_bounded = self.prior.bound < math.inf
        return extents(self.region, draws) / self.prior.bound if is_bounded else None

    def integration_error(self, draws: Floats) -> float | None:
        return self.prior.integration_error(draws)

    def units(self, draw: Floats, inputs: Floats) -> Floats:
        """The hidden units' outputs, or else the scaled inputs, as (rows, sources)."""
        return basis_at(self.layout, self.activation, self.input_scale.apply(inputs), draw)[:, 1:]

    def unit_contributions(self, draw: Floats, inputs: Floats, output: int) -> Floats:
        return self.units(draw, inputs) * self._weights_into(draw, output)[1:]

    def output_bias(self, draw: Floats, output: int) -> float:
        return float(self._weights_into(draw, output)[0] + self.likelihood.scale.centre[output])

    def _weights_into(self, draw: Floats, output: int) -> Floats:
        """The bias and each unit's weight in one output, without the target's standardising."""
        contrast = self.likelihood.contrast(output)[: self.layout.outputs]
        return np.asarray(self.layout.beta(draw) @ contrast)
