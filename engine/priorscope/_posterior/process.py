"""The Gaussian process for numbers, and its predictions given its hyperparameters."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from priorscope._arrays import Flags, Floats, Ints
from priorscope._blas import single_threaded_blas
from priorscope._cancelling import stop_if_cancelled
from priorscope._compiled import Indirect, entry_point, indirect, new_arguments, padded, workspace
from priorscope._data import Dataset, LogScale, Rows
from priorscope._errors import PriorscopeError
from priorscope._functions.process import (
    COVARIANCES,
    Conditioned,
    CovarianceFunction,
)
from priorscope._hierarchy import Hierarchy, Kind, Tree, Variable, draw_hierarchy
from priorscope._likelihoods import Likelihood, Regression, draw_likelihood
from priorscope._posterior.base import Model
from priorscope._posterior.blocks import Blocks
from priorscope._posterior.latent import JOINT_ROWS, own_generator, symmetric_root
from priorscope._posterior.predictor import Forecast
from priorscope._posterior.process_kernel import GpTarget
from priorscope._priors import periods_in
from priorscope._settings import ModelSettings

_POINTWISE_VALUES = 2000


def covariance_tree(data: Dataset, settings: ModelSettings) -> Tree:
    tree = Tree()
    tree.add_group("scale η", settings.width("scale"))
    tree.add_group("relevances", settings.width("relevance"), data.input_names, Kind.RELEVANCE)
    return tree


def covariance_function(data: Dataset, settings: ModelSettings) -> CovarianceFunction:
    periods = {data.input_names.index(name): period for name, period in periods_in(data, settings)}
    jitter = settings.width("jitter").width
    scale = data.input_scale_for(settings)
    return CovarianceFunction(COVARIANCES[settings.covariance], scale, periods, jitter)


@entry_point
def _draw_hyperparameters(tree: Hierarchy, likelihood: Indirect, rng: Generator) -> None:
    draw_hierarchy(tree, rng)
    draw_likelihood(likelihood, rng)


def exact_hyperparameters(
    tree: Tree, likelihood: Likelihood, count: int, rng: Generator
) -> tuple[Floats, Floats]:
    """Draws from the prior of a covariance's log precisions, and of the likelihood's parameters."""
    state = np.zeros(len(tree) + likelihood.size)
    hierarchy = tree.hierarchy(state[: len(tree)], np.zeros(len(tree)))
    linked = indirect(likelihood.kernel(state[len(tree) :], rng, 0.0))
    draws = np.empty((count, len(state)))
    for draw in draws:
        _draw_hyperparameters(hierarchy, linked, rng)
        draw[:] = state
    return draws[:, : len(tree)], draws[:, len(tree) :]


def affordable_draws(rows: int, factorisations: int = 1) -> int:
    """How many draws summaries can predict from, if each costs so many Cholesky factorisations."""
    return int(np.clip(2e9 / (factorisations * rows**2 * (rows / 3 + 200)), 40, 400))


class _Function:
    """The function given one draw of the hyperparameters, on the fitted scale."""

    def __init__(self, model: "GaussianProcess", draw: Floats) -> None:
        theta = model.blocks.of(draw, "prior")
        self.draw = draw
        self.between = partial(model.covariance.between, theta)
        self._variance = model.covariance.variance(theta)
        self._features = model.features
        covariance = self.between(model.features, model.features)
        covariance[np.diag_indices_from(covariance)] += model.covariance.nugget(theta)
        targets = np.hsplit(model.noise.targets, model.likelihood.sigma_count)
        self.parts = [  # one for each σ
            Conditioned(covariance, precisions, own_targets)
            for precisions, own_targets in zip(model.row_precisions(draw), targets, strict=True)
        ]

    def mean(self, features: Floats) -> Floats:
        """As (rows, outputs)."""
        cross = self.between(self._features, features)
        return np.hstack([part.mean(cross) for part in self.parts])

    def moments(self, features: Floats) -> tuple[Floats, Floats]:
        """The means as (rows, outputs), and the variances as (rows, σ's)."""
        cross = self.between(self._features, features)
        explained = np.column_stack(
            [(part.explained(cross) ** 2).sum(axis=0) for part in self.parts]
        )
        means = np.hstack([part.mean(cross) for part in self.parts])
        return means, (self._variance - explained).clip(0)

    def curve(self, features: Floats, normals: Floats) -> Floats:
        """One whole curve, from standard normal values of shape (rows, outputs)."""
        cross = self.between(self._features, features)
        prior = self.between(features, features)
        curves = []
        for part, own_normals in zip(self.parts, np.hsplit(normals, len(self.parts)), strict=True):
            explained = part.explained(cross)
            root = symmetric_root(prior - explained.T @ explained)
            curves.append(part.mean(cross) + root @ own_normals)
        return np.hstack(curves)

    def without_each_row(self, kept: Floats) -> tuple[Floats, Floats]:
        """Like `moments`, at each training row given all the others, jitter included."""
        means, variances = zip(*(part.without_each_row(kept) for part in self.parts), strict=True)
        return np.hstack(means), np.column_stack(variances)


class GaussianProcess(Model):
    """A draw holds θ, each cell's ν, the latent function at the probes, and κ if it varies."""

    most_joint_rows = JOINT_ROWS
    holds_function = False

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        self.tree = covariance_tree(data, settings)
        self.covariance = covariance_function(data, settings)
        self.likelihood = regression = Regression(data, settings)
        self.noise = regression.noise
        rows = regression.inputs
        self.features = self.covariance.features(rows)
        self._probe_rows = cdist(data.probes, rows).argmin(axis=1).astype(np.int64)
        self.blocks = Blocks(
            prior=(len(self.tree),),
            likelihood=(self.noise.size,),
            at_probes=(len(data.probes), len(data.output_names)),
            case_precisions=(regression.sigma_count, len(rows) if len(self.noise.grid) else 0),
        )
        self.most_draws = affordable_draws(len(rows), regression.sigma_count)

    def list_variables(self) -> list[Variable]:
        return [*super().list_variables(), *self.tree.variables(0)]

    def identified_variables(self) -> list[Variable]:
        scales = {scale.column: scale for scale in self.list_variables() if scale.is_scale}
        return list(scales.values())

    @property
    def is_free(self) -> Flags:
        """For each entry of a chain's position, whether it is sampled."""
        return np.isfinite(self.tree.shapes + self.noise.tree.shapes)

    def new_workspace(self, rng: Generator) -> tuple[GpTarget, Floats]:
        """The target, and the position of which its hyperparameters are views."""
        rows, outputs = self.noise.targets.shape
        sigmas = self.likelihood.sigma_count
        split = len(self.tree)
        state = np.zeros(split + self.noise.size)
        scale = float(np.sqrt(np.mean(self.noise.spreads**2)))
        log_widths = self.covariance.starting_log_widths(self.features, scale, rng)
        target = GpTarget(
            signal=self.covariance.new_signal(self.features, has_slopes=True),
            targets=np.ascontiguousarray(self.noise.targets.T),
            tree=self.tree.hierarchy(state[:split], log_widths),
            noise=self.noise.new_noise(state[split:], rng, by_case=True),
            weight=self.settings.data_weight,
            case_weights=np.tile(self.settings.data_weight * self.noise.cases, (sigmas, 1)),
            probes=self._probe_rows,
            latent=np.zeros((outputs, rows)),
            factors=workspace(sigmas * rows, rows).reshape(sigmas, rows, -1),
            roots=workspace(sigmas, rows),
            solved=workspace(outputs, rows),
            row_work=workspace(1, rows),
            arguments=new_arguments(rows, padded(rows)),
        )
        return target, state[: split + len(self.noise.tree)]

    def log_prior(self, draws: Floats) -> Floats:
        return super().log_prior(draws) + self.tree.top_log_density(draws)

    def row_precisions(self, draw: Floats) -> Floats:
        """P, as (σ's, rows)."""
        by_group = self.noise.group_parameters(self.likelihood_state(draw))[0]
        by_row = np.repeat(by_group, self.noise.sizes, axis=1)
        if len(self.noise.grid):
            return by_row * self.blocks.of(draw, "case_precisions")
        return by_row * self.settings.data_weight * self.noise.cases

    def _functions(self, draws: Floats) -> Iterator[_Function]:
        with single_threaded_blas():
            for draw in draws:
                stop_if_cancelled()
                yield _Function(self, draw)

    def _moments(self, draws: Floats, inputs: Floats) -> tuple[Floats, Floats]:
        """The means as (rows, outputs, draws), and the variances as (rows, σ's, draws)."""
        features = self.covariance.features(inputs)
        return _stacked(function.moments(features) for function in self._functions(draws))

    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        features = self.covariance.features(inputs)
        result = np.empty((len(inputs), len(self.data.output_names), len(draws)))
        for index, function in enumerate(self._functions(draws)):
            rng = own_generator(self.blocks.of(function.draw, "at_probes"))
            result[..., index] = function.curve(features, rng.standard_normal(result.shape[:2]))
        return self.noise.scale.restore(result)

    def pointwise(self, draws: Floats, inputs: Floats) -> Floats:
        """Each draw's Gaussian at evenly spread quantiles, in opposite pairs for an exact mean."""
        pairs = math.ceil(_POINTWISE_VALUES / (2 * len(draws)))
        count = pairs * len(draws)
        quantiles = (np.random.default_rng(0).permutation(count) + 0.5) / count
        half = ndtri(quantiles / 2).reshape(pairs, len(draws))
        normals = np.concatenate([half, -half])
        means, variances = self._moments(draws, inputs)
        values = means[:, :, None] + np.sqrt(variances)[:, :, None] * normals
        return self.noise.scale.restore(values.reshape(*means.shape[:2], normals.size))

    def mean(self, draws: Floats, inputs: Floats) -> Floats:
        if isinstance(self.noise.scale, LogScale):  # whose mean depends on the spread too
            return super().mean(draws, inputs)
        features = self.covariance.features(inputs)
        means = [function.mean(features) for function in self._functions(draws)]
        return self.noise.scale.restore(np.mean(means, axis=0)[..., None])[..., 0]

    def separately(self, draws: Floats, inputs: Floats, seed: int = 0) -> Floats:
        means, variances = self._moments(draws, inputs)
        normals = np.random.default_rng(seed).standard_normal(means.shape)
        return self.noise.scale.restore(means + np.sqrt(variances) * normals)

    def _blurred(self, draws: Floats, rows: Rows, means: Floats, variances: Floats) -> Forecast:
        state = self.likelihood_state(draws)
        means = self.noise.scale.restore(means)
        log_densities = self.noise.blurred_log_densities(state, rows, means, variances)
        return Forecast(log_densities, means, (variances - self.noise.jitter**2).clip(0))

    def replicate(self, draws: Floats, rows: Rows, forecast: Forecast, rng: Generator) -> Floats:
        assert forecast.variances is not None
        scale = self.noise.scale
        errors = np.sqrt(forecast.variances) * rng.standard_normal(forecast.means.shape)
        means = scale.restore(scale.apply_to_draws(forecast.means) + errors)
        return super().replicate(draws, rows, replace(forecast, means=means), rng)

    def forecast(self, draws: Floats, rows: Rows) -> Forecast:
        means, variances = self._moments(draws, rows.inputs)
        return self._blurred(draws, rows, means, variances + self.noise.jitter**2)

    def forecast_own_rows(self, draws: Floats, chosen: slice | Ints) -> Forecast:
        """In closed form given the hyperparameters, so that only those need reweighting."""
        if self.settings.data_weight != 1:
            raise PriorscopeError(
                "Leave-one-out for the Gaussian process needs the data at weight 1. Use k-fold."
            )
        train = self.data.train
        kept = 1 - 1 / self.data.repeats(train)[self.noise.order]
        moments = _stacked(function.without_each_row(kept) for function in self._functions(draws))
        places = np.argsort(self.noise.order)[chosen]
        return self._blurred(draws, train[chosen], moments[0][places], moments[1][places])

    @property
    def iteration_cost(self) -> float:
        rows, features = self.features.shape
        factorising = self.likelihood.sigma_count * rows / 2500
        return float(100 + rows**2 * (0.1 + 0.005 * features + factorising))

    def at_probes(self, draws: Floats) -> Floats:
        return self.noise.scale.restore(np.moveaxis(self.blocks.of(draws, "at_probes"), 0, -1))


def _stacked(moments: Iterator[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """Each draw's means and variances, with the draws on a last axis."""
    means, variances = zip(*moments, strict=True)
    return np.stack(means, axis=-1), np.stack(variances, axis=-1)
