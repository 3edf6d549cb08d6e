"""Predictions of a Gaussian process whose draws hold its values at the training rows."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints, distinct_rows
from priorscope._beliefs import Term
from priorscope._blas import single_threaded_blas
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Rows
from priorscope._posterior.base import Model
from priorscope._posterior.gathered_beliefs import distinct_points, places_by_term
from priorscope._posterior.predictor import Forecast

JOINT_ROWS = 240  # a curve costs their cube
_POINTWISE_VALUES = 2000
_FORECAST_VALUES = 8000
_FEWEST_FORECAST_PAIRS = 2


def own_generator(draw: Floats) -> Generator:
    """Seeded by a draw itself, which so has the same curve in every frame."""
    return np.random.default_rng(list(draw.tobytes()[-32:]))


def symmetric_root(covariance: Floats) -> Floats:
    values, vectors = np.linalg.eigh(covariance)
    return np.asarray(vectors * np.sqrt(values.clip(0)) @ vectors.T)


@dataclass(frozen=True)
class Process:
    """A covariance function, of features."""

    covariance: Callable[[Floats, Floats], Floats]
    variances: Callable[[Floats], Floats]  # with any jitter, which `covariance` leaves out
    whiten: Callable[[Floats], Floats]  # by the inverse root of the training rows' covariance


class LatentProcess(Model):
    """A draw begins with the function's outputs at some training rows, and any beliefs' points."""

    most_joint_rows = JOINT_ROWS

    def hold_values(self, rows: Floats, outputs: int) -> None:
        """Lay out the points: these rows, which include every training input, then the beliefs'."""
        self.row_count = len(rows)
        self.belief_places = np.zeros(0, dtype=np.int64)
        if self.terms:
            extra, places = distinct_points(self.terms)
            self.belief_places = places + len(rows)
            rows = np.vstack([rows, extra])
        self.points = self.features(rows)
        self.outputs = outputs
        self.latent_shape = len(self.points), outputs

    @property
    def with_beliefs_points(self) -> str:
        """Words that follow the number of its points, if some are not rows."""
        extra = len(self.points) - self.row_count
        return f", with the {extra:,} at which the beliefs are judged" if extra else ""

    def features(self, inputs: Floats) -> Floats:
        """What its covariance takes, from inputs in the data's units."""
        return self.data.input_scale_for(self.settings).apply(inputs)

    @abstractmethod
    def processes(self, draws: Floats) -> Iterator[tuple[slice, Process]]:
        """Each process, with the draws that share it."""

    def latents(self, draws: Floats) -> Floats:
        """(points, outputs, draws)."""
        return np.moveaxis(self.blocks.of(draws, "latents"), 0, -1)

    def _conditioned(
        self, draws: Floats, inputs: Floats
    ) -> Iterator[tuple[slice, Process, Floats, Floats]]:
        """With the means at the inputs, and V such that VᵀV is gone from their covariance."""
        if not len(draws):
            return
        with single_threaded_blas():
            for part, process in self.processes(draws):
                stop_if_cancelled()
                known = process.whiten(process.covariance(self.points, inputs))
                latents = self.latents(draws[part])
                means = known.T @ process.whiten(latents.reshape(len(latents), -1))
                yield part, process, means.reshape(len(inputs), *latents.shape[1:]), known

    def _moments(self, draws: Floats, inputs: Floats) -> tuple[Floats, Floats]:
        """Means as (rows, outputs, draws), and standard deviations as (rows, 1, draws)."""
        inputs = self.features(inputs)
        means = np.empty((len(inputs), self.outputs, len(draws)))
        deviations = np.empty((len(inputs), 1, len(draws)))
        for part, process, own, known in self._conditioned(draws, inputs):
            variances = (process.variances(inputs) - (known**2).sum(axis=0)).clip(0)
            means[..., part] = own
            deviations[..., part] = np.sqrt(variances)[:, None, None]
        return means, deviations

    def _in_pairs(
        self, draws: Floats, inputs: Floats, pairs: int, seed: int = 0
    ) -> Iterator[Floats]:
        """Predictions that are right row by row. Opposite errors spare their mean much noise."""
        means, deviations = self._moments(draws, inputs)
        rng = np.random.default_rng(seed)
        for _ in range(pairs):
            errors = deviations * rng.standard_normal(means.shape[1:])
            yield self.likelihood.expected(means + errors)
            yield self.likelihood.expected(means - errors)

    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        inputs = self.features(inputs)
        result = np.empty((len(inputs), self.outputs, len(draws)))
        for part, process, means, known in self._conditioned(draws, inputs):
            covariance = process.covariance(inputs, inputs)
            # One jitter for the whole curve keeps it smooth, and is right at each row.
            covariance += np.mean(process.variances(inputs) - covariance.diagonal())
            generators = map(own_generator, self.blocks.of(draws[part], "latents"))
            normals = np.array([rng.standard_normal(means.shape[:2]) for rng in generators])
            errors = symmetric_root(covariance - known.T @ known) @ normals
            result[..., part] = means + errors.transpose(1, 2, 0)
        return self.likelihood.expected(result)

    def pointwise(self, draws: Floats, inputs: Floats) -> Floats:
        pairs = -(-_POINTWISE_VALUES // (2 * len(draws)))
        return np.concatenate([*self._in_pairs(draws, inputs, pairs)], axis=-1)

    def separately(self, draws: Floats, inputs: Floats, seed: int = 0) -> Floats:
        return next(self._in_pairs(draws, inputs, 1, seed))

    def forecast(self, draws: Floats, rows: Rows) -> Forecast:
        """Each draw's density is averaged over what it leaves open at a new row."""
        pairs = max(_FORECAST_VALUES // (2 * len(draws)), _FEWEST_FORECAST_PAIRS)
        state = self.likelihood_state(draws)
        log_total = np.array(-np.inf)
        summed = np.array(0.0)
        for rates in self._in_pairs(draws, rows.inputs, pairs):
            means = rows.exposed(rates)
            log_total = np.logaddexp(log_total, self.likelihood.log_densities(state, rows, means))
            summed = summed + means
        return Forecast(log_total - np.log(2 * pairs), summed / (2 * pairs))

    @cached_property
    def _places(self) -> tuple[Ints, Ints]:
        """Among the points: of each probe, and of each training row."""
        probes = self.data.probes
        places = distinct_rows(np.vstack([probes, self.data.train.inputs]))[1]
        return places[: len(probes)], places[len(probes) :]

    def forecast_own_rows(self, draws: Floats, chosen: slice | Ints) -> Forecast:
        means = self.likelihood.expected(self.latents(draws)[self._places[1][chosen]])
        return self._forecast_about(means, draws, self.data.train[chosen])

    def at_probes(self, draws: Floats) -> Floats:
        return self.likelihood.expected(self.latents(draws)[self._places[0]])

    def at_term(self, draws: Floats, term: Term) -> Floats:
        places = places_by_term(self.terms, self.belief_places)[term]
        return self.likelihood.expected(self.latents(draws)[places])
