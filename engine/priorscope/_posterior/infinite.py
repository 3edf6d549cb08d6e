"""Infinitely many Gaussian units: the network's own Gaussian process.

Its covariance is σ_b² + σ_v² E[Ψ(z) Ψ(z′)], where each layer's z has the covariance that the layer
before it gives in the same way. There is no hyperparameter to learn. So at the training rows it is
a linear model in that matrix's eigenvectors, which any likelihood and sampler can fit.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, distinct_rows
from priorscope._blas import single_threaded_blas
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset, InputCoding, Scale
from priorscope._errors import PriorscopeError
from priorscope._posterior.blocks import Blocks
from priorscope._posterior.gathered_beliefs import places_by_term
from priorscope._posterior.latent import LatentProcess, Process
from priorscope._posterior.network import NetworkModel
from priorscope._settings import ModelSettings

_MOST_POINTS = 1200
_MOST_LATENTS = 3900
_NEGLIGIBLE = 1e-10  # an eigenvalue, against the largest


class InfiniteNetwork(LatentProcess):
    """A draw holds the outputs at the distinct rows, then the likelihood's parameters."""

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        narrow = NetworkModel(data, replace(settings, hidden=1))
        self.likelihood = narrow.likelihood
        self.hold_values(data.distinct_inputs, narrow.layout.outputs)
        self.activation = narrow.activation
        self.blocks = Blocks(latents=self.latent_shape, likelihood=(self.likelihood.size,))
        self.setup_seconds = 1e-6 * settings.layers * len(self.points) ** 2
        most = min(_MOST_POINTS, _MOST_LATENTS // self.outputs)
        if len(self.points) > most:
            raise PriorscopeError(
                f"Infinitely many units take at most {most:,} distinct rows here, and these data "
                f"have {len(self.points):,}{self.with_beliefs_points}. Use a sample of them, or "
                "100 units."
            )

    def _unit_products(self, first: Floats, second: Floats, products: Floats) -> Floats:
        """σ_v² E[Ψ(z) Ψ(z′)] in the last layer, from x·x, x′·x′ and x·x′."""
        width = self.settings.width
        bias_variance = width("hidden_biases").width ** 2
        variance = width("input_weights").for_sources(self.points.shape[1]) ** 2
        product_mean = self.activation.product_mean
        for _ in range(self.settings.layers):
            stop_if_cancelled()
            first, second, products = (
                bias_variance + variance * moment for moment in (first, second, products)
            )
            products = product_mean(first, second, products)
            first = product_mean(first, first, first)
            second = product_mean(second, second, second)
            variance = width("hidden_weights").width ** 2
        return width("output_weights").width ** 2 * products

    @property
    def _bias_variance(self) -> float:
        return self.settings.width("output_biases").width ** 2

    def covariance(self, first: Floats, second: Floats) -> Floats:
        squares = (first**2).sum(axis=1)[:, None], (second**2).sum(axis=1)[None]
        return self._bias_variance + self._unit_products(*squares, first @ second.T)

    def _variances(self, inputs: Floats) -> Floats:
        squares = (inputs**2).sum(axis=1)
        return self._bias_variance + self._unit_products(squares, squares, squares)

    @cached_property
    def _own_covariance(self) -> Floats:
        return self.covariance(self.points, self.points)

    @cached_property
    def _process(self) -> Process:
        values, vectors = _leading(self._own_covariance)
        inverse_root = (vectors / np.sqrt(values)).T
        return Process(self.covariance, self._variances, inverse_root.__matmul__)

    def processes(self, draws: Floats) -> Iterator[tuple[slice, Process]]:
        yield slice(None), self._process

    @cached_property
    def _features(self) -> Floats:
        values, vectors = _leading(self._own_covariance - self._bias_variance)
        return np.asarray(vectors * np.sqrt(values))

    @cached_property
    def linear(self) -> NetworkModel:
        """The same posterior, with a standard normal weight for each feature."""
        data = self.data
        count = self._features.shape[1]
        train = replace(data.train, inputs=self._features[distinct_rows(data.train.inputs)[1]])
        coding = InputCoding(tuple((f"feature {place}", ()) for place in range(count)))
        widths = (*(dict(self.settings.widths) | {"input_weights": "1"}).items(),)
        settings = replace(self.settings, hidden=0, widths=widths).without_beliefs
        linear = NetworkModel(
            replace(data, train=train, coding=coding), settings, Scale.identity(count)
        )
        places = places_by_term(self.terms, self.belief_places)
        linear.terms = [replace(term, points=self._features[places[term]]) for term in self.terms]
        return linear

    def log_prior(self, draws: Floats) -> Floats:
        with single_threaded_blas():
            white = self._process.whiten(self.latents(draws).reshape(len(self.points), -1))
        return super().log_prior(draws) - 0.5 * (white**2).reshape(-1, len(draws)).sum(axis=0)

    def new_workspace(self, rng: Generator) -> Any:
        return self.linear.new_workspace(rng)

    @cached_property
    def _basis(self) -> Floats:
        return np.column_stack([np.ones(len(self.points)), self._features])

    def draw_from_linear(self, draw: Floats) -> Floats:
        """Eigenvectors may differ between machines, so a saved draw must not hold their weights."""
        latents = self._basis @ self.linear.layout.beta(draw)
        return self.blocks.joined(self.linear.blocks.named(draw) | {"latents": latents})

    @property
    def iteration_cost(self) -> float:
        return 50 + 0.01 * len(self.likelihood.inputs) * math.prod(self.latent_shape)


def _leading(covariance: Floats) -> tuple[Floats, Floats]:
    with single_threaded_blas():
        values, vectors = np.linalg.eigh(covariance)
    kept = values > _NEGLIGIBLE * values[-1]
    return values[kept], vectors[:, kept]
