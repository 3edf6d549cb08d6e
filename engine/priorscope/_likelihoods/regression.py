"""Regression: a function plus normal or Student-t noise."""

from typing import ClassVar

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._data import Dataset, Rows
from priorscope._errors import quoted
from priorscope._hierarchy import Variable
from priorscope._likelihoods.base import Likelihood
from priorscope._likelihoods.noise import NoiseModel
from priorscope._likelihoods.noise_fitting import fit_noise
from priorscope._likelihoods.residuals_kernel import Residuals, follow_noise, new_residuals
from priorscope._settings import RESIDUALS, TRANSFORMS, ModelSettings


class Regression(Likelihood):
    title = "Numbers"
    is_standardised = True
    has_residuals = True
    transforms = tuple(TRANSFORMS)
    unused_slots = ()
    residuals: ClassVar = {
        name: residual.title[0].upper() + residual.title[1:]
        for name, residual in RESIDUALS.items()
        if not residual.is_for_counts
    }

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        self.data = data
        self.noise = NoiseModel(data, settings)
        self.scale = self.noise.scale
        self.inputs = data.train.inputs[self.noise.order]
        self.observed = self.noise.targets
        self.cases = self.noise.cases
        self.size = self.noise.size
        self.sigma_count = len(self.noise.owners)

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings) -> str | None:
        if RESIDUALS[settings.residual].grouped and len(data.group_names) < 2:
            return (
                "Residuals by group need two or more groups. Choose the columns that define them."
            )
        if settings.transform == "log":
            if data.is_blank:
                return "A canvas reaches down to zero, which has no logarithm."
            for rows in data.train, data.test:
                for row, place in np.argwhere(rows.outputs <= 0):
                    return (
                        f"The logarithm needs a positive target, but {quoted(data.target[place])} "
                        f"is {rows.outputs[row, place]:g} in row {rows.numbers[row]}. Leave the "
                        "target as it is."
                    )
        return super().refusal(data, settings)

    @classmethod
    def curve_meaning(cls, data: Dataset, settings: ModelSettings) -> str:
        target = " and ".join(data.target)
        meaning = super().curve_meaning(data, settings)
        if settings.transform == "log":
            meaning = (
                f"The curve is fitted to the logarithm of {target}, and carried back. So it "
                "estimates the median at these inputs, which lies below the mean."
            )
        elif RESIDUALS[settings.residual].heavy_tailed:
            meaning = (
                f"The curve estimates the typical {target} at these inputs, and discounts "
                "outliers. If the scatter is skewed, that is nearer the median than the mean."
            )
        if settings.shares_sigma and len(data.target) > 1:
            why = "" if settings.shared_sigma else ", as the prior's formula assumes"
            meaning += (
                f" The targets share one σ{why}. If one is more precise than another, its band "
                "is too wide."
            )
        return meaning

    def kernel(self, state: Floats, rng: Generator, precision_power: float) -> Residuals:
        noise = self.noise.new_noise(state, rng, prior_power=precision_power)
        return new_residuals(noise, self.observed)

    def expected(self, outputs: Floats) -> Floats:
        return self.scale.restore(outputs)

    def log_densities(self, state: Floats, rows: Rows, means: Floats) -> Floats:
        return self.noise.log_densities(state, rows, means)

    def simulate(self, state: Floats, inputs: Floats, means: Floats, rng: Generator) -> Floats:
        errors = self.noise.new_errors(state, means.shape[-1] // len(state), rng)
        return self.scale.restore(self.scale.apply_to_draws(means) + errors)

    def replicate(self, state: Floats, rows: Rows, means: Floats, rng: Generator) -> Floats:
        errors = self.noise.row_errors(state, rows, rng)
        return self.scale.restore(self.scale.apply_to_draws(means) + errors)

    def average_outputs(self) -> Floats:
        return np.asarray(np.average(self.observed, axis=0, weights=self.cases))

    def top_log_density(self, state: Floats) -> Floats:
        return self.noise.tree.top_log_density(state)

    def variables(self, first_column: int) -> list[Variable]:
        return self.noise.variables(first_column)

    def log_precisions(self, state: Floats) -> Floats:
        return state[:, 0]

    def fit(self, kernel: Residuals, outputs: Floats, weight: float, leverages: Floats) -> None:
        fit_noise(self.noise, kernel.noise, (self.observed - outputs) ** 2, weight, leverages)
        follow_noise(kernel)

    def log_hyperprior(self, kernel: Residuals) -> float:
        state = kernel.noise.tree.log_precisions
        return self.noise.tree.log_density(state) + kernel.noise.prior_power * float(state[0])

    def coordinates_of(self, kernel: Residuals) -> Floats:
        return kernel.noise.tree.log_precisions[self.noise.tree.free_nodes]

    def curvatures(self, kernel: Residuals, learnt: Floats) -> Floats:
        """A t bends the wrong way at an outlier, which counts as no bend."""
        return np.asarray(learnt * (2 * kernel.trust - 1).clip(0))
