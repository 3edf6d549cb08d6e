"""Noise that depends on the inputs: log σ(x) is a second, small network with an ARD prior."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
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
    WeightedResiduals,
    in_units_of,
    new_weighted_residuals,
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

    shares_curvature = True

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        self.observed = self.scale.apply(self.observed)
        self.centre = math.log(settings.width("noise").width)
        self.layout, self.input_scale = (
            Layout(len(data.input_names), _UNITS, 1),
            Scale.of(self.inputs),
        )
        prior, own = PRIORS["ard"], ModelSettings("ard", _UNITS, widths=(*_WIDTHS.items(),))
        assert issubclass(prior, WeightPrior)
        self.prior = prior(own, self.layout, self, self.input_scale.apply(self.inputs))
        self.size = self.layout.size + len(self.prior.tree) + len(_SUMMARY)

    def new_network(self, inputs: Floats) -> Network:
        return new_network(self.input_scale.apply(inputs), self.layout, self.prior.activation)

    def sigmas(self, state: Floats, inputs: Floats) -> Floats:
        """On the fitted scale, as (rows, 1, draws)."""
        weights = np.array(state[:, : self.layout.size], order="C")
        logs = self.centre + outputs_under(self.new_network(inputs), weights, len(inputs))
        return np.asarray(np.exp(logs.clip(-LARGEST_LOG_SIGMA, LARGEST_LOG_SIGMA)))

    def kernel(self, state: Floats, rng: Generator, precision_power: float) -> WeightedResiduals:
        return new_weighted_residuals(self.observed)

    def expected(self, outputs: Floats) -> Floats:
        return self.scale.restore(outputs)

    def log_densities(self, state: Floats, rows: Rows, means: Floats) -> Floats:
        scale, sigmas = self.scale, self.sigmas(state, rows.inputs)
        squares = (
            (scale.apply(rows.outputs)[..., None] - scale.apply_to_draws(means)) / sigmas
        ) ** 2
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
        names = self.layout.names(self.data.input_names, ("log σ",))
        own = [Variable(Kind.WEIGHT, name, first_column + at) for at, name in enumerate(names)]
        widths = self.prior.tree.variables(first_column + self.layout.size)
        own += [replace(each, kind=Kind.WIDTH) for each in widths]
        summary = [
            Variable(Kind.NOISE, label, first_column + self.size - len(_SUMMARY) + at)
            for at, label in enumerate(_SUMMARY)
        ]
        named = [replace(each, label=f"noise network, {each.label}") for each in own]
        return [*in_units_of(self.data, self.scale, summary), *named]


class VaryingNoiseModel(NetworkModel):
    likelihood: VaryingNoise

    def new_likelihood(self) -> VaryingNoise:
        return VaryingNoise(self.data, self.settings)

    def identified_variables(self) -> list[Variable]:
        return [each for each in self.variables.values() if each.label.startswith("typical row")]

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
        weights, widths, summary = np.split(state, [layout.size, -len(_SUMMARY)])
        network = noise.new_network(noise.inputs)
        inputs = noise.prior.inputs
        scales = LogSigmas(target.likelihood.kernel, noise.centre, len(inputs), summary)
        prior = noise.prior.kernel(network, widths, rng)
        region = noise.region(math.inf, layout)
        # σ starts nearly level, and large, so that no row can hold the curve before it has a shape.
        weights[:] = scattered_weights(layout, inputs, np.ones(layout.inputs), math.inf, rng, 0.5)
        layout.beta(weights)[:] *= 0.05
        level = (noise.observed.std() or 1.0) * rng.uniform(0.3, 1.0)
        layout.beta(weights)[0] = math.log(level) - noise.centre
        return link_target(network, scales, prior, region, target.weight, widths), weights
