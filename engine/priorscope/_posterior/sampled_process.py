"""The Gaussian process where its function cannot be integrated out: for classes, or under beliefs.

Two classes have one latent function. Otherwise each class or target has its own.
"""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
from numpy.random import Generator
from scipy.linalg import helmert, solve_triangular
from scipy.spatial.distance import cdist

from priorscope._arrays import Floats, Ints
from priorscope._compiled import indirect, new_arguments, padded, workspace
from priorscope._data import Dataset, Rows
from priorscope._errors import PriorscopeError
from priorscope._hierarchy import Variable
from priorscope._likelihoods import LIKELIHOODS, Regression
from priorscope._posterior.blocks import Blocks
from priorscope._posterior.gathered_beliefs import gathered_beliefs, new_gathered
from priorscope._posterior.latent import LatentProcess, Process
from priorscope._posterior.predictor import Forecast
from priorscope._posterior.process import affordable_draws, covariance_function, covariance_tree
from priorscope._posterior.sampled_process_kernel import SampledTarget
from priorscope._settings import ModelSettings

_NEIGHBOURS = 7
_FEW_MINGLED = 8
_MOST_POINTS = 1600


class SampledProcess(LatentProcess):
    """A draw holds the outputs at its points, the covariance's log precisions, and any noise's.

    The jitter belongs to the rows. For numbers it is noise, so each row is a point of its own.
    """

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        self.likelihood = likelihood = LIKELIHOODS[data.task](data, settings)
        self.covariance = covariance_function(data, settings)
        self.hold_values(likelihood.inputs, likelihood.network_outputs(is_identified=False))
        if len(self.points) > _MOST_POINTS:
            raise PriorscopeError(
                f"The Gaussian process takes at most {_MOST_POINTS:,} points, and here it has "
                f"{len(self.points):,}{self.with_beliefs_points}. Use fewer beliefs, or ARD."
            )
        self.tree = covariance_tree(data, settings)
        self.blocks = Blocks(
            latents=self.latent_shape, prior=(len(self.tree),), likelihood=(likelihood.size,)
        )
        self.most_draws = affordable_draws(len(self.points))
        is_row = np.arange(len(self.points)) < self.row_count
        self._jitters = np.where(is_row, settings.width("jitter").width ** 2, 0.0)

    def features(self, inputs: Floats) -> Floats:
        return self.covariance.features(inputs)

    def list_variables(self) -> list[Variable]:
        return [*super().list_variables(), *self.tree.variables(self.blocks.starts["prior"])]

    def identified_variables(self) -> list[Variable]:
        scales = {scale.column: scale for scale in self.list_variables() if scale.is_scale}
        return list(scales.values())

    def log_prior(self, draws: Floats) -> Floats:
        return super().log_prior(draws) + self.tree.top_log_density(self.blocks.of(draws, "prior"))

    @cached_property
    def _mingling(self) -> tuple[Floats, Floats]:
        """Contrasts of the classes, and about how many rows lie among the other side of each.

        Any orthonormal ones have the same prior. These part the classes that mingle most.
        """
        rows = self.points[: self.row_count]
        nearest = np.argsort(cdist(rows, rows), axis=1)[:, :_NEIGHBOURS]
        usual = helmert(len(self.data.output_names))
        shares = self.likelihood.observed[nearest].sum(axis=1)
        shares /= shares.sum(axis=1, keepdims=True)
        curvature = np.diag(shares.sum(axis=0)) - shares.T @ shares
        counts, directions = np.linalg.eigh(usual @ curvature @ usual.T)
        return usual.T @ directions, counts

    @property
    def _contrasts(self) -> Floats:
        is_plain = self.outputs == 1 or not self.likelihood.is_categorical
        return np.eye(self.outputs) if is_plain else self._mingling[0]

    @property
    def _unit_powers(self) -> Floats:
        if not self.likelihood.is_categorical:
            return np.zeros(self.outputs)
        return 1 / (1 + (self._mingling[1] / _FEW_MINGLED) ** 2)

    @cached_property
    def _order(self) -> Ints:
        """The sampler's order of the points: each row in turn is the farthest from those before.

        So the first few values fix a smooth function, and the rest only add detail.
        """
        rows = self.points[: self.row_count]
        distances = cdist(rows, rows)
        nearest = cdist(rows, rows.mean(axis=0)[None])[:, 0]
        order = np.arange(len(self.points))
        for place in range(self.row_count):
            order[place] = farthest = nearest.argmax()
            nearest = np.minimum(nearest, distances[farthest]) if place else distances[farthest]
            nearest[farthest] = -1
        return order

    def new_workspace(self, rng: Generator) -> SampledTarget:
        points = len(self.points)
        outputs, count = self._contrasts.shape
        is_gaussian = self.likelihood.has_residuals
        scale = float(self.likelihood.observed.std()) or 1.0 if is_gaussian else 2.0
        # A rough curve meets the walls everywhere, and they then freeze its length scales.
        has_walls = any(term.is_wall for term in self.terms)
        rows = self.points[: self.row_count]
        log_widths = self.covariance.starting_log_widths(rows, scale, rng, is_smooth=has_walls)
        logs = np.zeros(len(self.tree))
        state = np.zeros(self.likelihood.size)
        classes = len(self.data.output_names)
        beliefs = gathered_beliefs(self.terms, self.belief_places, outputs, classes)
        pulled = int(beliefs.intervals.places.max(initial=self.row_count - 1)) + 1
        signal = self.covariance.new_signal(self.points[self._order], has_slopes=False)
        return SampledTarget(
            signal=signal._replace(jitter=0.0),
            order=self._order,
            jitters=self._jitters,
            likelihood=indirect(self.likelihood.kernel(state, rng, 0.0)),
            is_gaussian=is_gaussian,
            state=state,
            contrasts=self._contrasts,
            unit_powers=self._unit_powers,
            tree=self.tree.hierarchy(logs, log_widths),
            last_logs=logs.copy(),
            weight=self.settings.data_weight,
            side=np.zeros(1, dtype=np.int64),
            roots=workspace(2 * points, points).reshape(2, points, -1),
            factors=workspace(2 * count * pulled, pulled).reshape(2, count, pulled, -1),
            centres=workspace(2 * count, points).reshape(2, count, -1),
            curvature=workspace(count, points),
            pull=workspace(count, points),
            white=workspace(count, points),
            latent=workspace(count, points),
            to_latent=workspace(count, points),
            outputs=workspace(outputs, points),
            to_outputs=workspace(outputs, points),
            rows=new_gathered(np.argsort(self._order)[: self.row_count], outputs),
            row_curvature=workspace(outputs if is_gaussian else outputs**2, self.row_count),
            row_pull=workspace(outputs, self.row_count),
            beliefs=beliefs,
            interval_row=workspace(1, points)[0],
            arguments=new_arguments(points, padded(points)),
            pulled_arguments=new_arguments(pulled, padded(pulled)),
        )

    def processes(self, draws: Floats) -> Iterator[tuple[slice, Process]]:
        for place, logs in enumerate(self.blocks.of(draws, "prior")):
            yield slice(place, place + 1), self._process(logs)

    def _process(self, logs: Floats) -> Process:
        covariance = partial(self.covariance.between, logs)
        variance = self.covariance.variance(logs)
        jitter = self._jitters[0]
        nuggets = self.covariance.nugget(logs, self._jitters)
        known = covariance(self.points, self.points) + np.diag(nuggets)
        of_curve = 0.0 if self.likelihood.has_residuals else jitter
        return Process(
            covariance,
            variances=lambda inputs: np.full(len(inputs), variance + of_curve),
            whiten=partial(
                solve_triangular, np.linalg.cholesky(known), lower=True, check_finite=False
            ),
        )

    @cached_property
    def _places(self) -> tuple[Ints, Ints]:
        if not isinstance(self.likelihood, Regression):
            return super()._places
        at_probes = cdist(self.data.probes, self.likelihood.inputs).argmin(axis=1)
        return at_probes, np.argsort(self.likelihood.noise.order)

    def forecast(self, draws: Floats, rows: Rows) -> Forecast:
        """For numbers, what a draw leaves open at a new row is Gaussian, and adds to the noise."""
        if not isinstance(self.likelihood, Regression):
            return super().forecast(draws, rows)
        outputs, deviations = self._moments(draws, rows.inputs)
        means = self.likelihood.expected(outputs)
        variances = deviations**2 + self._jitters[0]
        state = self.likelihood_state(draws)
        densities = self.likelihood.noise.blurred_log_densities(state, rows, means, variances)
        return Forecast(densities, means)

    @property
    def iteration_cost(self) -> float:
        rows, inputs = self.points.shape
        count = max(self.outputs - self.likelihood.is_categorical, 1) * (2 if self.terms else 1)
        return float(100 + rows**2 * (0.003 * inputs + count * (0.03 + rows / 10_000)))
