"""What all network models share: their rows, their likelihood and their predictions."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from priorscope._arrays import Floats
from priorscope._data.dataset import Dataset, Rows, Scale
from priorscope._errors import PriorscopeError
from priorscope._hierarchy.tree import Tree
from priorscope._hierarchy.variables import Kind, Variable
from priorscope._likelihoods.classification import new_softmax
from priorscope._likelihoods.noise import NoiseModel
from priorscope._likelihoods.regression import new_residuals
from priorscope._models.base import Chain, Forecast, Model
from priorscope._models.evaluate import class_probabilities, evaluate, network_outputs
from priorscope._models.network_kernel import NetworkTarget
from priorscope._network.kernel import Network, new_network
from priorscope._network.layout import Layout
from priorscope._network.region import Region
from priorscope._network.starts import scattered_weights
from priorscope._samplers.assembly import network_transition
from priorscope._samplers.walker import Walker, new_walker
from priorscope._settings.run import ModelSettings, SamplerSettings

_MOST_WEIGHTS = 2000
_MOST_WORK = 100_000_000
_START_ROUNDS, _STARTS_PER_ROUND = 60, 4


class NetworkModel(Model):
    """A draw holds the weights, then the log precisions of their widths, then the noise's state."""

    tanh = False
    noise_prior_power = 0.0

    def __init__(
        self, data: Dataset, settings: ModelSettings, input_scale: Scale | None = None
    ) -> None:
        super().__init__(data, settings)
        self.input_scale = input_scale or data.input_scale
        self.bound = settings.bound if self.prior.is_truncated else math.inf
        self.layout = Layout(len(data.input_names), settings.hidden, self._count_outputs())
        if self.layout.size > _MOST_WEIGHTS:
            raise PriorscopeError(
                f"The network has {self.layout.size:,} weights, and the limit is "
                f"{_MOST_WEIGHTS:,}. Use fewer inputs or hidden units."
            )
        if self.layout.size * len(data.train) > _MOST_WORK:
            raise PriorscopeError(
                f"Rows × weights is {self.layout.size * len(data.train):,}, and the limit is "
                f"{_MOST_WORK:,}. Use fewer rows, inputs or hidden units."
            )
        self.tree = self._lay_out_widths()
        self.draw_size = self.layout.size + len(self.tree)
        if data.is_regression:
            self.noise = NoiseModel(data, settings, self.draw_size)
            self.draw_size += self.noise.size
            rows, self.observed = data.train.inputs[self.noise.order], self.noise.targets
        else:
            rows, self.observed = data.train.merged()
        self.inputs = self.input_scale.apply(rows)

    def _count_outputs(self) -> int:
        count = len(self.data.output_names)
        has_zero_class = not self.data.is_regression and (self.prior.is_truncated or count == 2)
        return count - has_zero_class

    def _lay_out_widths(self) -> Tree:
        return Tree()

    @abstractmethod
    def _new_prior(self, network: Network, state: Floats, rng: Generator) -> Any:
        """The kernels' form of the prior, which keeps its hyperparameters in `state`."""

    def list_variables(self) -> list[Variable]:
        names = self.layout.names(self.data.input_names, self.data.output_names)
        weights = [Variable(Kind.WEIGHT, name, column) for column, name in enumerate(names)]
        noise = self.noise.variables() if self.noise else []
        return [*noise, *self.tree.variables(self.layout.size), *weights]

    def new_network(self, inputs: Floats) -> Network:
        return new_network(inputs, self.layout.hidden, self.layout.outputs, self.tanh)

    @property
    def region(self) -> Region:
        layout = self.layout
        beta_start = layout.size if self.noise else layout.beta_start  # regression has a plain box
        return Region(self.bound, beta_start, layout.size, layout.outputs)

    def new_target(self, rng: Generator) -> NetworkTarget:
        network = self.new_network(self.inputs)
        state, widths = np.zeros(self.draw_size - self.layout.size), len(self.tree)
        likelihood: Any
        if self.noise:
            noise = self.noise.new_noise(state[widths:], rng, prior_power=self.noise_prior_power)
            likelihood = new_residuals(noise, self.observed)
        else:
            likelihood = new_softmax(self.observed)
        prior = self._new_prior(network, state[:widths], rng)
        weight = self.settings.data_weight
        return NetworkTarget(network, likelihood, prior, self.region, weight, state)

    def new_chain(self, sampler: SamplerSettings, rng: Generator) -> Chain:
        target = self.new_target(rng)
        walker = self._start(target, rng)
        transition = network_transition(self, sampler, self.layout, self.inputs, target, walker)
        return Chain(transition, target, rng)

    def _start(self, target: NetworkTarget, rng: Generator) -> Walker:
        """The most probable under the prior of a few random points. The likelihood has no say."""
        terms = np.zeros((_STARTS_PER_ROUND, 2))
        for attempt in range(_START_ROUNDS):
            steepness = 1.5 ** (attempt % 10) / (1 + self.tanh)  # steeper units are less alike
            points = np.array(
                [
                    scattered_weights(self.layout, self.inputs, self.bound, rng, steepness)
                    for _ in range(_STARTS_PER_ROUND)
                ]
            )
            if self.draws_exactly:
                return new_walker(points[0], terms[0])
            evaluate(target, points, terms, np.zeros_like(points))
            best = terms[:, 1].argmax()
            if math.isfinite(terms[best].sum()):
                return new_walker(points[best], terms[best])
        cause, remedy = "the Fisher information was singular in double precision", "use fewer units"
        if self.settings.independence_limit > 0:
            cause, remedy = "the units fell short of the independence limit", "lower the limit"
        raise PriorscopeError(
            f"No starting point was found: at every one tried, {cause}. Raise the bound, or "
            f"{remedy}."
        )

    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        network = self.new_network(self.input_scale.apply(inputs))
        weights = np.array(draws[:, : self.layout.size], order="C")
        result = np.empty((len(inputs), len(self.data.output_names), len(draws)))
        if self.noise:
            network_outputs(network, weights, result)
            return self.data.output_scale.restore(result)
        class_probabilities(network, new_softmax(np.zeros(result.shape[:2])), weights, result)
        return result

    def forecast(self, draws: Floats, rows: Rows) -> Forecast:
        means = self.predict(draws, rows.inputs)
        if self.noise:
            return Forecast(self.noise.log_densities(draws, rows, means), means)
        observed = means[np.arange(len(rows)), rows.outputs.argmax(axis=1)]
        return Forecast(np.log(observed.clip(np.finfo(float).tiny)), means)

    @property
    def iteration_cost(self) -> float:
        size = self.layout.size
        fisher = size * self.layout.outputs / 6 * bool(self.prior.blocks)
        return (40 + 0.11 * len(self.inputs) * size) * (1 + fisher)

    def unit_contributions(self, draw: Floats, inputs: Floats, output: int) -> tuple[float, Floats]:
        """The bias and the weighted units, (rows, k), that add up to one output.

        For a class the output is its logit less the mean of the other classes' logits.
        """
        gamma, beta = self.layout.gamma(draw), self.layout.beta(draw)
        z = gamma[:, 0] + self.input_scale.apply(inputs) @ gamma[:, 1:].T
        units = np.tanh(z) if self.tanh else expit(z)
        count, scale = len(self.data.output_names), self.data.output_scale
        contrast = np.eye(count)[output] * scale.spread[output]
        if not self.noise:
            contrast = (count * contrast - 1) / (count - 1)
        weights = beta @ contrast[: self.layout.outputs]
        return float(weights[0] + scale.centre[output]), units * weights[1:]
