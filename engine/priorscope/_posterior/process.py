"""The Gaussian process: its chains, and predictions given its hyperparameters."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.linalg import cho_solve, lapack, solve_triangular
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from priorscope._arrays import Floats, Ints
from priorscope._blas import single_threaded_blas
from priorscope._cancelling import stop_if_cancelled
from priorscope._compiled import new_arguments, padded, to_lanes, workspace
from priorscope._data import Dataset, LogScale, Rows, Scale
from priorscope._errors import PriorscopeError
from priorscope._hierarchy import Kind, Tree, Variable
from priorscope._likelihoods import Regression
from priorscope._posterior.base import Model
from priorscope._posterior.blocks import Blocks
from priorscope._posterior.latent import JOINT_ROWS, own_generator, symmetric_root
from priorscope._posterior.predictor import Forecast
from priorscope._posterior.process_kernel import FIRST_RELEVANCE, RELATIVE_JITTER, SCALE, GpTarget
from priorscope._settings import ModelSettings

_POINTWISE_VALUES = 2000


def covariance_tree(data: Dataset, settings: ModelSettings) -> Tree:
    tree = Tree()
    tree.add_group("scale η", settings.width("scale"))
    tree.add_group("relevances", settings.width("relevance"), data.input_names, Kind.RELEVANCE)
    return tree


def starting_log_widths(inputs: Floats, scale: float, rng: Generator) -> Floats:
    """For that tree: scattered about this scale, and relevances that suit the inputs' spread."""
    relevances = -np.log(Scale.of(inputs).spread * np.sqrt(inputs.shape[1]))
    typical = np.array([np.log(scale), relevances.mean(), *relevances])
    return typical + rng.uniform(-1, 1, len(typical))


def squared_exponential(log_precisions: Floats, first: Floats, second: Floats) -> Floats:
    relevances = np.exp(-0.5 * log_precisions[FIRST_RELEVANCE:])
    distances = cdist(first * relevances, second * relevances, "sqeuclidean")
    return np.asarray(np.exp(-log_precisions[SCALE] - np.minimum(distances, 90)))


def affordable_draws(rows: int) -> int:
    """Each costs a Cholesky factorisation to predict from."""
    return int(np.clip(2e9 / (rows**2 * (rows / 3 + 200)), 40, 400))


class _Conditioned:
    """The function given one draw of the hyperparameters, on the fitted scale."""

    def __init__(self, model: "GaussianProcess", draw: Floats) -> None:
        self.variance = float(np.exp(-draw[SCALE]))
        self.covariance = partial(squared_exponential, draw[: len(model.tree)])
        self._inputs, self._roots = model.inputs, np.sqrt(model.row_precisions(draw))
        self._targets = model.noise.targets
        nugget = model.noise.jitter**2 + RELATIVE_JITTER * self.variance
        b = self.covariance(model.inputs, model.inputs) * self._roots * self._roots[:, None]
        b[np.diag_indices_from(b)] += 1 + nugget * self._roots**2
        self._factor = np.linalg.cholesky(b)
        scaled = self._roots[:, None] * model.noise.targets
        self._solved = cho_solve((self._factor, True), scaled, check_finite=False)

    def at(self, inputs: Floats, spread: bool = True) -> tuple[Floats, Floats]:
        """The mean, (rows, outputs), and V such that the data remove VᵀV from the covariance."""
        cross = self._roots[:, None] * self.covariance(self._inputs, inputs)
        mean = cross.T @ self._solved
        if spread:
            cross = solve_triangular(self._factor, cross, lower=True, check_finite=False)
        return mean, cross

    def moments(self, inputs: Floats) -> tuple[Floats, Floats]:
        """The mean, and the variance at each row, which all outputs share."""
        mean, known = self.at(inputs)
        return mean, (self.variance - (known**2).sum(axis=0)).clip(0)

    def without_each_row(self) -> tuple[Floats, Floats]:
        """The moments at each training row given all the others, jitter included."""
        inverse, _ = lapack.dtrtri(self._factor, lower=True)
        diagonal = (inverse**2).sum(axis=0)  # of B⁻¹
        mean = self._targets - self._solved / (self._roots * diagonal)[:, None]
        return mean, (1 / diagonal - 1).clip(0) / self._roots**2


class GaussianProcess(Model):
    """A draw holds θ, each group's ν, the latent function at the probes, and κ if it varies."""

    most_joint_rows = JOINT_ROWS
    holds_function = False

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        self.tree = covariance_tree(data, settings)
        self.likelihood = regression = Regression(data, settings)
        self.noise = regression.noise
        rows = regression.inputs
        self.inputs = data.input_scale.apply(rows)
        self._probe_rows = cdist(data.probes, rows).argmin(axis=1).astype(np.int64)
        self.blocks = Blocks(
            prior=(len(self.tree),),
            likelihood=(self.noise.size,),
            at_probes=(len(data.probes), len(data.output_names)),
            case_precisions=(len(rows) if len(self.noise.grid) else 0,),
        )
        self.most_draws = affordable_draws(len(rows))

    def list_variables(self) -> list[Variable]:
        return [*super().list_variables(), *self.tree.variables(0)]

    def identified_variables(self) -> list[Variable]:
        return list({each.column: each for each in self.list_variables() if each.is_scale}.values())

    def new_workspace(self, rng: Generator) -> tuple[GpTarget, Floats]:
        """The target, and the position of which its hyperparameters are views."""
        (rows, outputs), split = self.noise.targets.shape, len(self.tree)
        state = np.zeros(split + self.noise.size)
        log_widths = starting_log_widths(self.inputs, self.noise.spread, rng)
        target = GpTarget(
            inputs=to_lanes(self.inputs),
            targets=np.ascontiguousarray(self.noise.targets.T),
            tree=self.tree.hierarchy(state[:split], log_widths),
            noise=self.noise.new_noise(state[split:], rng, shared=True),
            jitter=self.noise.jitter,
            weight=self.settings.data_weight,
            case_weights=np.full(rows, self.settings.data_weight),
            probes=self._probe_rows,
            latent=np.zeros((outputs, rows)),
            signal=workspace(rows, rows),
            factor=workspace(rows, rows),
            roots=workspace(1, rows),
            solved=workspace(outputs, rows),
            row_work=workspace(1, max(self.inputs.shape)),
            arguments=new_arguments(rows, padded(rows)),
        )
        return target, state[: split + len(self.noise.tree)]

    def log_prior(self, draws: Floats) -> Floats:
        return super().log_prior(draws) + self.tree.top_log_density(draws)

    def row_precisions(self, draw: Floats) -> Floats:
        by_group = np.repeat(
            self.noise.group_parameters(self.likelihood_state(draw))[0], self.noise.sizes
        )
        if len(self.noise.grid):
            return by_group * self.blocks.of(draw, "case_precisions")
        return by_group * self.settings.data_weight

    def _each(self, draws: Floats) -> Iterator[_Conditioned]:
        with single_threaded_blas():
            for draw in draws:
                stop_if_cancelled()
                yield _Conditioned(self, draw)

    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        inputs = self.data.input_scale.apply(inputs)
        result = np.empty((len(inputs), len(self.data.output_names), len(draws)))
        for index, function in enumerate(self._each(draws)):
            mean, known = function.at(inputs)
            root = symmetric_root(function.covariance(inputs, inputs) - known.T @ known)
            normals = own_generator(self.blocks.of(draws[index], "at_probes")).standard_normal(
                mean.shape
            )
            result[..., index] = mean + root @ normals
        return self.noise.scale.restore(result)

    def pointwise(self, draws: Floats, inputs: Floats) -> Floats:
        """Each draw's Gaussian at evenly spread quantiles, in opposite pairs for an exact mean."""
        inputs = self.data.input_scale.apply(inputs)
        pairs = -(-_POINTWISE_VALUES // (2 * len(draws)))
        quantiles = (np.random.default_rng(0).permutation(pairs * len(draws)) + 0.5) / (
            pairs * len(draws)
        )
        half = ndtri(quantiles / 2).reshape(pairs, len(draws))
        normals = np.concatenate([half, -half])
        result = np.empty((len(inputs), len(self.data.output_names), *normals.shape))
        for index, function in enumerate(self._each(draws)):
            mean, variance = function.moments(inputs)
            deviation = np.sqrt(variance)
            result[..., index] = mean[:, :, None] + deviation[:, None, None] * normals[:, index]
        return self.noise.scale.restore(result.reshape(*result.shape[:2], normals.size))

    def mean(self, draws: Floats, inputs: Floats) -> Floats:
        if isinstance(self.noise.scale, LogScale):  # whose mean depends on the spread too
            return np.asarray(self.pointwise(draws, inputs).mean(axis=-1))
        inputs = self.data.input_scale.apply(inputs)
        means = [function.at(inputs, spread=False)[0] for function in self._each(draws)]
        return self.noise.scale.restore(np.mean(means, axis=0)[..., None])[..., 0]

    def separately(self, draws: Floats, inputs: Floats, seed: int = 0) -> Floats:
        inputs = self.data.input_scale.apply(inputs)
        means, variances = self._stacked(each.moments(inputs) for each in self._each(draws))
        normals = np.random.default_rng(seed).standard_normal(means.shape)
        return self.noise.scale.restore(means + np.sqrt(variances)[:, None] * normals)

    def _stacked(self, moments: Iterator[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
        means, variances = (np.stack(each, axis=-1) for each in zip(*moments, strict=True))
        return means, variances

    def _blurred(self, draws: Floats, rows: Rows, means: Floats, variances: Floats) -> Forecast:
        state, means = self.likelihood_state(draws), self.noise.scale.restore(means)
        log_densities = self.noise.blurred_log_densities(state, rows, means, variances)
        return Forecast(log_densities, means, (variances - self.noise.jitter**2).clip(0))

    def replicate(self, draws: Floats, rows: Rows, forecast: Forecast, rng: Generator) -> Floats:
        assert forecast.variances is not None
        scale, errors = self.noise.scale, rng.standard_normal(forecast.means.shape)
        drawn = scale.apply_to_draws(forecast.means) + np.sqrt(forecast.variances)[:, None] * errors
        return super().replicate(draws, rows, replace(forecast, means=scale.restore(drawn)), rng)

    def forecast(self, draws: Floats, rows: Rows) -> Forecast:
        inputs = self.data.input_scale.apply(rows.inputs)
        means, variances = self._stacked(each.moments(inputs) for each in self._each(draws))
        variances += self.noise.jitter**2
        return self._blurred(draws, rows, means, variances)

    def forecast_own_rows(self, draws: Floats, chosen: slice | Ints) -> Forecast:
        """In closed form given the hyperparameters, so that only those need reweighting."""
        if self.settings.data_weight != 1:
            raise PriorscopeError(
                "Leave-one-out for the Gaussian process needs the data at weight 1. Use k-fold."
            )
        places, rows = np.argsort(self.noise.order)[chosen], self.data.train[chosen]
        moments = self._stacked(each.without_each_row() for each in self._each(draws))
        means, variances = (each[places] for each in moments)
        return self._blurred(draws, rows, means, variances)

    @property
    def iteration_cost(self) -> float:
        rows, inputs = self.inputs.shape
        return float(100 + rows**2 * (0.1 + 0.005 * inputs + rows / 2500))

    def at_probes(self, draws: Floats) -> Floats:
        return self.noise.scale.restore(np.moveaxis(self.blocks.of(draws, "at_probes"), 0, -1))
