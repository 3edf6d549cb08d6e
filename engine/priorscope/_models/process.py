"""The Gaussian process: its chains, and predictions given its hyperparameters."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy.linalg import cho_solve, lapack, solve_triangular
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from priorscope._arrays import Flags, Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._compiled import new_arguments, padded, single_threaded_blas, to_lanes, workspace
from priorscope._data import Dataset, Rows, Scale
from priorscope._errors import PriorscopeError
from priorscope._hierarchy import Kind, Tree, Variable
from priorscope._likelihoods import Regression
from priorscope._models.base import Chain, Forecast, Model
from priorscope._models.process_kernel import FIRST_RELEVANCE, RELATIVE_JITTER, SCALE, GpTarget
from priorscope._samplers import Stretch, Walker, process_transition
from priorscope._settings import ModelSettings, SamplerSettings

_POINTWISE_VALUES = 2000


class _ProcessChain(Chain):
    def advance(self, stretch: Stretch, draws: Floats, abandon: Flags) -> None:
        with single_threaded_blas():
            super().advance(stretch, draws, abandon)


class _Conditioned:
    """The function given one draw of the hyperparameters, on the fitted scale."""

    def __init__(self, model: "GaussianProcess", draw: Floats) -> None:
        self.variance = float(np.exp(-draw[SCALE]))
        self._relevances = np.exp(-0.5 * draw[FIRST_RELEVANCE : len(model.tree)])
        self._inputs, self._roots = model.inputs, np.sqrt(model.row_precisions(draw))
        self._targets = model.noise.targets
        nugget = model.noise.jitter**2 + RELATIVE_JITTER * self.variance
        b = self.covariance(model.inputs, model.inputs) * self._roots * self._roots[:, None]
        b[np.diag_indices_from(b)] += 1 + nugget * self._roots**2
        self._factor = np.linalg.cholesky(b)
        scaled = self._roots[:, None] * model.noise.targets
        self._solved = cho_solve((self._factor, True), scaled, check_finite=False)

    def covariance(self, first: Floats, second: Floats) -> Floats:
        distances = cdist(first * self._relevances, second * self._relevances, "sqeuclidean")
        return np.asarray(self.variance * np.exp(-np.minimum(distances, 90)))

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

    usual_warmup = 100
    costed_steps = 6

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        self.tree = Tree()
        self.tree.add_group("scale η", settings.width("scale"))
        self.tree.add_group(
            "relevances", settings.width("relevance"), data.input_names, Kind.RELEVANCE
        )
        self.likelihood = regression = Regression(data, settings)
        self.likelihood_start = len(self.tree)
        self.noise = regression.noise
        rows = regression.inputs
        self.inputs = data.input_scale.apply(rows)
        self._probe_rows = cdist(data.probes, rows).argmin(axis=1).astype(np.int64)
        self._first_probe = len(self.tree) + self.noise.size
        self._first_case = self._first_probe + len(data.probes) * len(data.output_names)
        self.draw_size = self._first_case + (len(rows) if len(self.noise.grid) else 0)
        self.most_draws = int(np.clip(2e9 / (len(rows) ** 2 * (len(rows) / 3 + 200)), 40, 400))

    def list_variables(self) -> list[Variable]:
        return [*self.noise.variables(self.likelihood_start), *self.tree.variables(0)]

    def identified_variables(self) -> list[Variable]:
        return list({each.column: each for each in self.list_variables() if each.is_scale}.values())

    def new_workspace(self, rng: Generator) -> tuple[GpTarget, Floats]:
        """The target, and the position of which its hyperparameters are views."""
        (rows, outputs), split = self.noise.targets.shape, len(self.tree)
        state = np.zeros(split + self.noise.size)
        relevances = -np.log(Scale.of(self.inputs).spread * np.sqrt(self.inputs.shape[1]))
        typical = np.array([np.log(self.noise.spread), relevances.mean(), *relevances])
        target = GpTarget(
            inputs=to_lanes(self.inputs),
            targets=np.ascontiguousarray(self.noise.targets.T),
            tree=self.tree.hierarchy(state[:split], typical + rng.uniform(-1, 1, split)),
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

    def new_chain(self, sampler: SamplerSettings, rng: Generator) -> Chain:
        target, position = self.new_workspace(rng)
        walker = Walker(position, position.copy(), np.zeros(2))
        is_free = np.isfinite(self.tree.shapes + self.noise.tree.shapes)
        return _ProcessChain(
            process_transition(sampler, walker, self.draws_exactly, is_free), target, rng
        )

    def row_precisions(self, draw: Floats) -> Floats:
        by_group = np.repeat(
            self.noise.group_parameters(self.likelihood_state(draw))[0], self.noise.sizes
        )
        if len(self.noise.grid):
            return by_group * draw[self._first_case : self.draw_size]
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
            values, vectors = np.linalg.eigh(function.covariance(inputs, inputs) - known.T @ known)
            # Seeding from the draw itself gives it the same curve in every frame.
            rng = np.random.default_rng(list(draws[index, : self._first_case].tobytes()[-32:]))
            normals = rng.standard_normal(mean.shape)
            result[..., index] = mean + vectors * np.sqrt(values.clip(0)) @ (vectors.T @ normals)
        return self.data.output_scale.restore(result)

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
        return self.data.output_scale.restore(result.reshape(*result.shape[:2], normals.size))

    def mean(self, draws: Floats, inputs: Floats) -> Floats:
        inputs = self.data.input_scale.apply(inputs)
        means = [function.at(inputs, spread=False)[0] for function in self._each(draws)]
        return self.data.output_scale.restore(np.mean(means, axis=0)[..., None])[..., 0]

    def separately(self, draws: Floats, inputs: Floats) -> Floats:
        inputs = self.data.input_scale.apply(inputs)
        means, variances = self._stacked(each.moments(inputs) for each in self._each(draws))
        deviations = np.sqrt(variances)[:, None] * self.data.output_scale.spread[:, None]
        return np.asarray(
            means + deviations * np.random.default_rng(0).standard_normal(means.shape)
        )

    def _stacked(self, moments: Iterator[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
        means, variances = (np.stack(each, axis=-1) for each in zip(*moments, strict=True))
        return self.data.output_scale.restore(means), variances

    def _blurred(self, draws: Floats, rows: Rows, means: Floats, variances: Floats) -> Forecast:
        state = self.likelihood_state(draws)
        return Forecast(self.noise.blurred_log_densities(state, rows, means, variances), means)

    def forecast(self, draws: Floats, rows: Rows) -> Forecast:
        inputs = self.data.input_scale.apply(rows.inputs)
        means, variances = self._stacked(each.moments(inputs) for each in self._each(draws))
        variances += self.noise.jitter**2
        return self._blurred(draws, rows, means, variances)

    def forecast_own_rows(self, draws: Floats, chosen: slice) -> Forecast:
        """In closed form given the hyperparameters, so that only those need reweighting."""
        if self.settings.data_weight < 1:
            raise PriorscopeError(
                "Leave-one-out for the Gaussian process needs the data at full weight. Use k-fold."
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
        recorded = draws[:, self._first_probe : self._first_case].T
        shape = (len(self._probe_rows), len(self.data.output_names), len(draws))
        return self.data.output_scale.restore(recorded.reshape(shape))
