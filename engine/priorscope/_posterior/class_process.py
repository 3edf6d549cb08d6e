"""The Gaussian process for classes: one latent function for two of them, and otherwise one each."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
from numpy.random import Generator
from scipy.linalg import helmert, solve_triangular
from scipy.spatial.distance import cdist

from priorscope._arrays import Floats
from priorscope._compiled import new_arguments, padded, workspace
from priorscope._data import Dataset
from priorscope._hierarchy import Variable
from priorscope._likelihoods import LIKELIHOODS, new_softmax
from priorscope._posterior.blocks import Blocks
from priorscope._posterior.class_process_kernel import ClassTarget
from priorscope._posterior.latent import LatentProcess, Process
from priorscope._posterior.process import affordable_draws, covariance_function, covariance_tree
from priorscope._settings import ModelSettings

_NEIGHBOURS = 7


class ClassProcess(LatentProcess):
    """A draw holds the logits at the distinct rows, then the covariance's log precisions."""

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        self.likelihood = LIKELIHOODS[data.task](data, settings)
        self.covariance = covariance_function(data, settings)
        super().__init__(data, settings, self.likelihood.network_outputs(is_identified=False))
        self.tree = covariance_tree(data, settings)
        self.blocks = Blocks(latents=self.latent_shape, prior=(len(self.tree),), likelihood=(0,))
        self.most_draws = affordable_draws(len(self.points))

    def features(self, inputs: Floats) -> Floats:
        return self.covariance.features(inputs)

    def list_variables(self) -> list[Variable]:
        return self.tree.variables(self.blocks.starts["prior"])

    def identified_variables(self) -> list[Variable]:
        return self.list_variables()

    def log_prior(self, draws: Floats) -> Floats:
        return self.tree.top_log_density(self.blocks.of(draws, "prior"))

    @cached_property
    def _contrasts(self) -> Floats:
        """Any orthonormal ones have the same prior. These part the classes that mingle most."""
        if self.outputs == 1:
            return np.ones((1, 1))
        nearest = np.argsort(cdist(self.points, self.points), axis=1)[:, :_NEIGHBOURS]
        usual = helmert(self.outputs)
        shares = self.likelihood.observed[nearest].sum(axis=1)
        shares /= shares.sum(axis=1, keepdims=True)
        curvature = np.diag(shares.sum(axis=0)) - shares.T @ shares
        return np.asarray(usual.T @ np.linalg.eigh(usual @ curvature @ usual.T)[1])

    def new_workspace(self, rng: Generator) -> ClassTarget:
        rows = len(self.points)
        count = self._contrasts.shape[1]
        log_widths = self.covariance.starting_log_widths(self.points, 2.0, rng)
        logs = np.zeros(len(self.tree))
        return ClassTarget(
            signal=self.covariance.new_signal(self.points, has_slopes=False),
            softmax=new_softmax(self.likelihood.observed),
            contrasts=self._contrasts,
            tree=self.tree.hierarchy(logs, log_widths),
            last_logs=logs.copy(),
            weight=self.settings.data_weight,
            side=np.zeros(1, dtype=np.int64),
            roots=workspace(2 * rows, rows).reshape(2, rows, -1),
            factors=workspace(2 * count * rows, rows).reshape(2, count, rows, -1),
            centres=workspace(2 * count, rows).reshape(2, count, -1),
            curvature=workspace(count, rows),
            pull=workspace(count, rows),
            white=workspace(count, rows),
            latent=workspace(count, rows),
            to_latent=workspace(count, rows),
            logits=workspace(self.outputs, rows),
            to_logits=workspace(self.outputs, rows),
            arguments=new_arguments(rows, padded(rows)),
        )

    def processes(self, draws: Floats) -> Iterator[tuple[slice, Process]]:
        for place, logs in enumerate(self.blocks.of(draws, "prior")):
            yield slice(place, place + 1), self._process(logs)

    def _process(self, logs: Floats) -> Process:
        covariance = partial(self.covariance.between, logs)
        variance = self.covariance.variance(logs)
        nugget = self.covariance.nugget(logs)
        known = covariance(self.points, self.points) + nugget * np.eye(len(self.points))
        return Process(
            covariance,
            variances=lambda inputs: np.full(len(inputs), variance + nugget),
            whiten=partial(
                solve_triangular, np.linalg.cholesky(known), lower=True, check_finite=False
            ),
        )

    @property
    def iteration_cost(self) -> float:
        rows, inputs = self.points.shape
        count = max(self.outputs - 1, 1)
        return float(100 + rows**2 * (0.003 * inputs + count * (0.03 + rows / 10_000)))
