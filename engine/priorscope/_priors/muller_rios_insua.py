"""Müller and Ríos Insua (1998): units are exchangeable draws from a population that is learnt.

γ_j ~ N(μ_γ, S) and β_j ~ N(μ_β, σ_β² I), and the output biases are Gaussian. With D the squared
widths of a unit's p input weights, μ_γ ~ N(0, D), and S⁻¹ is Wishart with mean D⁻¹ and p + 2
degrees of freedom. Likewise μ_β has the output width, about which σ_β⁻² is Gamma with ν = 3.
"""

import math

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._functions.network import Network
from priorscope._hierarchy import Kind, Variable
from priorscope._priors.base import Gauged
from priorscope._priors.gaussian import Gaussian
from priorscope._priors.population_kernel import SPARE_DOF, Population
from priorscope._settings import ModelSettings


class MullerRiosInsua(Gaussian):
    """A draw records μ_γ and μ_β, then each input weight's precision given the rest, and σ_β⁻²."""

    title = "Müller and Ríos Insua"
    group = "Priors that learn their scale from the data"
    colour = "#3D6FE0"
    formula = "γⱼ ~ N(μ, S), βⱼ ~ N(μ′, σ²), with μ, S, μ′ and σ learnt"
    meaning = "The hidden units resemble each other, by as much as the data suggest."
    caveat = "A few units say little about their population. The hyperpriors' values are ours."
    may_lack_biases = False

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
        if not settings.hidden:
            return (
                f"The {cls.title} prior is about hidden units, and there are none. Add some, or "
                "use the hierarchical prior."
            )
        return super().refusal(data, settings, sampler)

    @property
    def size(self) -> int:
        return 2 * (self.layout.inputs + 1) + self.layout.outputs + 1

    @property
    def has_hyperparameters(self) -> bool:
        return True

    def variables(self, first_column: int) -> list[Variable]:
        data = self.likelihood.data
        sources = ["hidden biases", *(f"weights from {name}" for name in data.input_names)]
        outputs = [f"weights to {name}" for name in data.output_names[: self.layout.outputs]]
        labels = [(Kind.MEAN, name) for name in (*sources, *outputs)]
        labels += [(Kind.WIDTH, name) for name in (*sources, "output weights")]
        return [Variable(*label, column) for column, label in enumerate(labels, first_column)]

    def top_log_density(self, weights: Floats, state: Floats) -> Floats:
        """A Wishart's diagonal is Gamma, and independent of its correlations, which draws lack."""
        layout, usual, width = self.layout, self.usual_precisions, self.layout.inputs + 1
        means, logs = np.hsplit(state, [width + layout.outputs])
        fixed = slice(layout.omega_start, layout.beta_start + layout.outputs)
        squares = means**2 @ np.r_[usual[:width], usual[-layout.outputs :]]
        squares += weights[:, fixed] ** 2 @ usual[fixed]
        gaps = logs - np.log(np.r_[usual[:width], usual[-1]])
        dofs = np.r_[np.full(width, width), 1] + SPARE_DOF
        return ((gaps - np.exp(gaps)) @ dofs - squares) / 2

    def kernel(self, network: Network, state: Floats, rng: Generator) -> Population:
        layout, width, usual = self.layout, self.layout.inputs + 1, self.usual_precisions
        state[:] = 0.0
        means, log_precisions = np.split(state, [width + layout.outputs])
        return Population(
            precisions=usual.copy(),
            usual=usual,
            units=layout.hidden,
            gamma_mean=means[:width],
            beta_mean=means[width:],
            log_precisions=log_precisions,
            matrix=np.diag(usual[:width]),
            factor=np.zeros((width, width)),
            root=np.zeros((width, width)),
            placed=np.zeros(self.coordinate_count),
            gaps=np.zeros((layout.hidden, width)),
            unit=np.zeros(width),
        )

    def curvature(self, kernel: Population, weights: Floats) -> Floats:
        matrix = np.diag(kernel.precisions)
        first_layer = slice(self.layout.omega_start)
        matrix[first_layer, first_layer] = np.kron(np.eye(kernel.units), kernel.matrix)
        return matrix

    def fit_scales(self, kernel: Population, weights: Gauged) -> None:
        """One step of EM, in which the weights follow Laplace's approximation."""
        layout = self.layout
        width = layout.inputs + 1
        usual = kernel.usual[:width]
        units = layout.gamma(weights.mode)
        places = layout.gamma(np.arange(layout.size))
        certainty = np.diag(usual) + len(units) * kernel.matrix
        kernel.gamma_mean[:] = np.linalg.solve(certainty, kernel.matrix @ units.sum(axis=0))
        gaps = units - kernel.gamma_mean
        scatter = gaps.T @ gaps + weights.covariance[places[..., None], places[:, None]].sum(axis=0)
        dof = width + SPARE_DOF
        kernel.matrix[:] = (dof + len(units)) * np.linalg.inv(np.diag(dof / usual) + scatter)
        layout.gamma(kernel.precisions)[:] = kernel.matrix.diagonal()

        heads = layout.beta(weights.mode)[1:]
        share = kernel.precisions[-1] / (kernel.usual[-1] + len(heads) * kernel.precisions[-1])
        kernel.beta_mean[:] = share * heads.sum(axis=0)
        variances = layout.beta(weights.covariance.diagonal())[1:]
        squares = ((heads - kernel.beta_mean) ** 2 + variances).sum()
        dof = 1 + SPARE_DOF
        layout.beta(kernel.precisions)[1:] = (dof + heads.size) / (dof / kernel.usual[-1] + squares)
        kernel.log_precisions[:] = np.log([*kernel.matrix.diagonal(), kernel.precisions[-1]])

    def log_scale_density(self, kernel: Population) -> float:
        usual = kernel.usual[: self.layout.inputs + 1]
        dof = len(usual) + SPARE_DOF
        of_units = (kernel.units + dof) * np.linalg.slogdet(kernel.matrix)[1]
        of_units -= dof * (kernel.matrix.diagonal() / usual).sum() + usual @ kernel.gamma_mean**2
        ratio = kernel.precisions[-1] / kernel.usual[-1]
        of_rest = np.log(kernel.precisions[self.layout.omega_start :]).sum()
        of_rest += (1 + SPARE_DOF) * (math.log(ratio) - ratio)
        return float(of_units + of_rest - kernel.usual[-1] * (kernel.beta_mean**2).sum()) / 2

    @property
    def coordinate_count(self) -> int:
        width = self.layout.inputs + 1
        return self.layout.size + width * (width + 3) // 2 + self.layout.outputs + 1

    def coordinates_of(self, kernel: Population, weights: Floats) -> Floats:
        layout = self.layout
        usual = kernel.usual[: layout.inputs + 1]
        reaches = np.sqrt((len(usual) + SPARE_DOF) / usual)
        bartlett = np.linalg.cholesky(kernel.matrix * np.outer(reaches, reaches))
        standard = weights.copy()
        layout.beta(standard)[1:] -= kernel.beta_mean
        standard *= np.sqrt(kernel.precisions)
        layout.gamma(standard)[:] = (layout.gamma(weights) - kernel.gamma_mean) / reaches @ bartlett
        np.fill_diagonal(bartlett, 2 * np.log(bartlett.diagonal()))
        return np.concatenate(
            [
                standard,
                kernel.gamma_mean * np.sqrt(usual),
                kernel.beta_mean * math.sqrt(kernel.usual[-1]),
                bartlett[np.tril_indices(len(usual))],
                np.log(kernel.precisions[-1:]),
            ]
        )
