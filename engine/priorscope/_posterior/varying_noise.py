"""Noise that depends on the inputs: log σ(x) is a second, small network with an ARD prior."""

import itertools
import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import workspace
from priorscope._data import Dataset, Rows, Scale
from priorscope._functions.network import (
    Layout,
    Network,
    new_network,
    outputs_under,
    scattered_weights,
)
from priorscope._hierarchy import Kind, Variable
from priorscope._likelihoods import (
    LARGEST_LOG_SIGMA,
    Likelihood,
    LogSigmas,
    Residuals,
    in_units_of,
    residuals_without_noise,
    sigma_owners,
)
from priorscope._posterior.network import NetworkModel
from priorscope._posterior.network_kernel import NetworkTarget, link_target
from priorscope._priors import PRIORS, WeightPrior
from priorscope._settings import ModelSettings

_UNITS = 4
# Lighter tails than the curve's, since σ is the exponential of this network. With freer output
# weights, σ collapses on a few rows that a wide curve can pass through.
_WIDTHS = {
    "input_weights": "x1:2:2",
    "hidden_biases": "1:2",
    "output_weights": "x0.7:100",
    "output_biases": "3",
}
_SUMMARY = ("quietest row", "typical row", "noisiest row")


class VaryingNoise(Likelihood):
    """Its state is the second network's weights, then their widths, then a summary of σ."""

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        self.observed = self.scale.apply(self.observed)
        self.centre = math.log(settings.width("noise").width)
        self._owners = sigma_owners(data, settings)
        self.sigma_count = len(self._owners)
        self.layout = Layout(len(data.input_names), _UNITS, self.sigma_count)
        self.input_scale = Scale.of(self.inputs, self.rows.weights)
        prior = PRIORS["ard"]
        assert issubclass(prior, WeightPrior)
        own = ModelSettings("ard", _UNITS, widths=(*_WIDTHS.items(),))
        self.prior = prior(own, self.layout, self, self.input_scale.apply(self.inputs))
        self.summary_start = self.layout.size + len(self.prior.tree)
        self.size = self.summary_start + self.sigma_count * len(_SUMMARY)

    def new_network(self, inputs: Floats) -> Network:
        return new_network(self.input_scale.apply(inputs), self.layout, self.prior.activation)

    def sigmas(self, state: Floats, inputs: Floats) -> Floats:
        """On the fitted scale, as (rows, σ's, draws)."""
        weights = self.layout.weights(state)
        logs = self.centre + outputs_under(self.new_network(inputs), weights, len(inputs))
        return np.asarray(np.exp(logs.clip(-LARGEST_LOG_SIGMA, LARGEST_LOG_SIGMA)))

    def kernel(self, state: Floats, rng: Generator, precision_power: float) -> Residuals:
        return residuals_without_noise(self.observed, self.cases)

    def expected(self, outputs: Floats) -> Floats:
        return self.scale.restore(outputs)

    def log_densities(self, state: Floats, rows: Rows, means: Floats) -> Floats:
        scale = self.scale
        sigmas = self.sigmas(state, rows.inputs)
        residuals = scale.apply(rows.outputs)[..., None] - scale.apply_to_draws(means)
        squares = (residuals / sigmas) ** 2
        fitted = -0.5 * (squares + np.log(2 * np.pi * sigmas**2)).sum(axis=1)
        return np.asarray(fitted + scale.log_slopes(rows.outputs)[:, None])

    def simulate(self, state: Floats, inputs: Floats, means: Floats, rng: Generator) -> Floats:
        sigmas = np.tile(self.sigmas(state, inputs), means.shape[-1] // len(state))
        errors = sigmas * rng.standard_normal(means.shape[1:])
        return self.scale.restore(self.scale.apply_to_draws(means) + errors)

    def replicate(self, state: Floats, rows: Rows, means: Floats, rng: Generator) -> Floats:
        errors = self.sigmas(state, rows.inputs) * rng.standard_normal(means.shape)
        return self.scale.restore(self.scale.apply_to_draws(means) + errors)

    def top_log_density(self, state: Floats) -> Floats:
        return self.prior.top_log_density(*np.hsplit(state, [self.layout.size]))

    def variables(self, first_column: int) -> list[Variable]:
        summaries = []
        parts = itertools.product(self._owners, _SUMMARY)
        for column, (owner, label) in enumerate(parts, start=first_column + self.summary_start):
            sigma = Variable(Kind.NOISE, label, column)
            summaries += in_units_of(self.data, self.scale, sigma, owner)
        outputs = tuple(
            "log σ" if owner is None else f"log σ of {self.data.output_names[owner]}"
            for owner in self._owners
        )
        names = self.layout.names(self.data.input_names, outputs)
        own = [Variable(Kind.WEIGHT, name, first_column + at) for at, name in enumerate(names)]
        widths = self.prior.tree.variables(first_column + self.layout.size)
        own += [replace(width, kind=Kind.WIDTH) for width in widths]
        return summaries + [replace(part, label=f"noise network, {part.label}") for part in own]


class VaryingNoiseModel(NetworkModel):
    likelihood: VaryingNoise

    def new_likelihood(self) -> VaryingNoise:
        return VaryingNoise(self.data, self.settings)

    def identified_variables(self) -> list[Variable]:
        return [sigma for sigma in self.variables.values() if sigma.label.startswith("typical row")]

    @property
    def iteration_cost(self) -> float:
        return super().iteration_cost * (1 + _UNITS / max(self.layout.hidden, 1))

    def new_noise_target(
        self, target: NetworkTarget, rng: Generator
    ) -> tuple[NetworkTarget, Floats]:
        """The density of the network for log σ, given the curve of `target`, and its weights.

        Both work on views of the state that each draw of `target` records.
        """
        noise = self.likelihood
        layout = noise.layout
        state = target.hyperparameters[self.prior.size :]
        weights, widths, summary = np.split(state, [layout.size, noise.summary_start])
        network = noise.new_network(noise.inputs)
        inputs = noise.prior.inputs
        usual = workspace(layout.outputs, len(inputs))
        summary = summary.reshape(layout.outputs, -1)
        scales = LogSigmas(target.likelihood.kernel, noise.centre, usual, summary)
        prior = noise.prior.kernel(network, widths, rng)
        region = noise.region(math.inf, layout)
        # σ starts nearly level, and large, so that no row can hold the curve before it has a shape.
        about = layout, noise.prior.activation, inputs, np.ones(layout.inputs)
        weights[:] = scattered_weights(*about, math.inf, rng, 0.5)
        layout.beta(weights)[:] *= 0.05
        spreads = noise.observed.T.reshape(layout.outputs, -1).std(axis=1)
        levels = np.where(spreads > 0, spreads, 1.0) * rng.uniform(0.3, 1.0)
        layout.beta(weights)[0] = np.log(levels) - noise.centre
        return link_target(network, scales, prior, region, target.weight, widths), weights
