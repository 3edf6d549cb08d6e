"""Laplace's approximation: Gaussian weights about a mode, in the network linearised there."""

import math
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve_triangular

from priorscope._arrays import Floats
from priorscope._compiled import single_threaded_blas
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._models.base import Advancing, IndependentDraws
from priorscope._models.evidence_search import Mode, best_mode
from priorscope._models.first_layer import FirstLayer
from priorscope._models.network import NetworkModel
from priorscope._network import basis_at, output_jacobian
from priorscope._priors import Gaussian
from priorscope._settings import ModelSettings, SamplerSettings

_MOST_WORK = 200_000_000  # rows × outputs × weights²
_ENTRIES_AT_ONCE = 4_000_000


class LaplaceApproximation(NetworkModel):
    """A draw is a network's, followed by the mode, so that a saved run needs no new search.

    Without the data, it is a plain network from the prior at the widths that the data chose.
    """

    prior: Gaussian
    caution = "The draws are from Laplace's approximation, and not from the exact posterior."

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        self._mode_start, self.draw_size = self.draw_size, self.draw_size + self.layout.size
        work = len(self.inputs) * self.layout.outputs * self.layout.size**2
        if work > _MOST_WORK:
            raise PriorscopeError(
                f"For {self.prior.title}, rows × outputs × weights² may be at most {_MOST_WORK:,}, "
                f"and it is {work:,}. Use fewer rows, inputs or hidden units."
            )
        self.setup_seconds = 4e-7 * work if self.layout.hidden else 0.0

    @cached_property
    def mode(self) -> Mode:
        with single_threaded_blas():
            return best_mode(self, self.prior.nodes, self.settings.data_weight or 1.0)

    def require_workable(self) -> None:
        _ = self.mode

    @property
    def draws_independently(self) -> bool:
        return True

    def can_temper(self, sampler: SamplerSettings) -> bool:
        return False

    @property
    def approximate_evidence(self) -> float:
        return self.mode.log_evidence

    def log_prior(self, draws: Floats) -> Floats:
        """At the widths that the data chose."""
        weights, state = np.hsplit(draws, [self.layout.size])
        return -0.5 * (weights**2 * np.exp(state[:, self.prior.nodes])).sum(axis=1)

    def new_chain(self, sampler: SamplerSettings, rng: Generator) -> Advancing:
        mode = self.mode
        noise = [math.log(mode.noise_precision), math.inf] if self.likelihood.size else []
        fixed = np.hstack([np.log(mode.precisions), noise, mode.weights])

        def make(rng: Generator) -> Floats:
            normals = rng.standard_normal(self.layout.size)
            if self.draws_exactly:
                weights = normals / np.sqrt(mode.precisions[self.prior.nodes])
            else:
                weights = mode.weights + solve_triangular(
                    mode.factor, normals, trans="T", lower=True
                )
            return self.with_log_likelihood(np.append(weights, fixed))

        return IndependentDraws(make, rng)

    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        if self.draws_exactly or not (len(draws) and len(inputs)):
            return super().predict(draws, inputs)
        layout, mode = self.layout, draws[0, self._mode_start : self.draw_size]
        changes, parts = (draws[:, : layout.size] - mode).T, []
        count = len(inputs) * layout.outputs * layout.size // _ENTRIES_AT_ONCE + 1
        for rows in np.array_split(self.input_scale.apply(inputs), count):
            about = layout, self.activation, rows, mode
            at_mode = basis_at(*about) @ layout.beta(mode)
            parts.append(at_mode[..., None] + np.tensordot(output_jacobian(*about), changes, 1))
        return self.likelihood.expected(np.concatenate(parts))

    def unit_contributions(self, draw: Floats, inputs: Floats, output: int) -> Floats:
        """Each weighted unit is linearised about the mode, as the whole curve is."""
        if self.draws_exactly or not self.layout.hidden:
            return super().unit_contributions(draw, inputs, output)
        mode = draw[self._mode_start : self.draw_size]
        extended = np.column_stack([np.ones(len(inputs)), self.input_scale.apply(inputs)])
        sums = extended @ self.layout.gamma(draw).T
        at_mode = extended @ self.layout.gamma(mode).T
        reweighted = self.activation.function(at_mode) * self._weights_into(draw, output)[1:]
        moved = self.activation.slope(at_mode) * (sums - at_mode)
        return np.asarray(reweighted + moved * self._weights_into(mode, output)[1:])

    def first_layer(self, draws: Floats) -> FirstLayer:
        """The draws' sums are followed by the mode's, about which the network is linearised."""
        if self.draws_exactly or not self.layout.hidden:
            return super().first_layer(draws)
        layout = self.layout
        mode = draws[:1, self._mode_start : self.draw_size]
        beta = layout.beta(draws).swapaxes(1, 2)
        mode_beta = layout.beta(mode).swapaxes(1, 2)

        def predict(sums: Floats) -> Floats:
            at_mode = sums[-1]
            outputs = beta[..., :1] + beta[..., 1:] @ self.activation.function(at_mode)
            outputs += mode_beta[..., 1:] @ (self.activation.slope(at_mode) * (sums[:-1] - at_mode))
            return self.likelihood.expected(outputs.T)

        weights = np.concatenate([layout.gamma(draws), layout.gamma(mode)])
        return FirstLayer(weights, self.input_scale, predict)

    @property
    def iteration_cost(self) -> float:
        return 150 + 0.005 * len(self.data.train) * self.layout.outputs * self.layout.size
