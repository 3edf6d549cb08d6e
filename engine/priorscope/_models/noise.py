"""The residual model of a regression: its parameters, and draws of new noise."""

import math

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._data.dataset import Dataset
from priorscope._kernels.noise import Noise
from priorscope._models.tree import Tree
from priorscope._models.variables import Kind, Variable
from priorscope._priors import PRIORS
from priorscope._priors.residuals import RESIDUALS
from priorscope._settings import ModelSettings

# Under Lee's priors σ lies in this range, in standard deviations of the target.
DEFAULT_PRIOR_RANGE = (1e-6, 1e3)


class NoiseModel:
    """In a draw, from `first_column`: the tree's log precisions, then each group's ν."""

    def __init__(self, data: Dataset, settings: ModelSettings, first_column: int) -> None:
        residual = RESIDUALS[settings.residual]
        self.data, self.first_column = data, first_column
        self.grid = np.array(settings.dof_grid if residual.heavy_tailed else (), dtype=float)
        self.names = data.group_names if residual.grouped else ("",)
        groups = data.train.groups * residual.grouped
        # Sorting on everything keeps each group together, whatever order the rows came in.
        self.order = np.lexsort((*data.train.outputs.T, *data.train.inputs.T, groups))
        self.sizes = np.bincount(groups, minlength=len(self.names))
        self.targets = data.output_scale.apply(data.train.outputs[self.order])
        self.spread = float(np.sqrt(self.targets.var(axis=0).mean()))
        self.tree = Tree()
        if PRIORS[settings.prior].is_truncated:
            self.tree.add((Kind.NOISE, ""), 1.0, dof=0.0)
            lowest, highest = (self.spread * limit for limit in DEFAULT_PRIOR_RANGE)
            self.tree.limits = (-2 * math.log(highest), -2 * math.log(lowest))
            return
        width = settings.width("noise")
        common = self.tree.add(
            (Kind.NOISE, "common level" * residual.grouped), width.width, width.group_dof
        )
        for name in self.names if residual.grouped else ():
            self.tree.add((Kind.NOISE, name), width.width, settings.group_dof, common)

    @property
    def size(self) -> int:
        return len(self.tree) + len(self.names)

    def new_noise(
        self, state: Floats, rng: Generator, shared: bool = False, prior_power: float = 0.0
    ) -> Noise:
        """`shared` gives a case's outputs one variance between them."""
        nodes, outputs = len(self.tree), self.targets.shape[1]
        start = np.log(self.spread * rng.uniform(0.1, 1.0)) + np.zeros(nodes)
        state[nodes:] = rng.choice(self.grid, len(self.names)) if len(self.grid) else math.inf
        edges = np.concatenate([[0], np.cumsum(self.sizes)]) * (1 if shared else outputs)
        return Noise(
            tree=self.tree.hierarchy(state[:nodes], start),
            dofs=state[nodes:],
            grid=self.grid,
            grid_scores=np.zeros(len(self.grid)),
            edges=edges.astype(np.int64),
            squares=np.zeros(edges[-1]),
            dimension=float(outputs if shared else 1),
            prior_power=prior_power,
        )

    def group_parameters(self, draws: Floats) -> tuple[Floats, Floats]:
        """Each group's precision on the fitted scale, and its ν, as (..., groups)."""
        split, groups = self.first_column + len(self.tree), len(self.names)
        return np.exp(draws[..., split - groups : split]), draws[..., split : split + groups]

    def variables(self) -> list[Variable]:
        units = dict(zip(self.data.output_names, self.data.output_scale.spread, strict=True))
        if len(set(units.values())) == 1:
            units = {"": next(iter(units.values()))}
        scales = [
            Variable(
                Kind.NOISE,
                ", ".join(filter(None, (each.label, name))) or "all rows",
                each.column,
                unit,
            )
            for each in self.tree.variables(self.first_column)
            for name, unit in units.items()
        ]
        first_dof = self.first_column + len(self.tree)
        dofs = [
            Variable(Kind.DOF, name or "all rows", first_dof + group)
            for group, name in enumerate(self.names if len(self.grid) else ())
        ]
        return scales + dofs

    def new_errors(self, draws: Floats, repeats: int, jitter: float = 0.0) -> Floats:
        """Noise for new cases, as (outputs, repeats × draws), from groups in their usual shares."""
        rng, count = np.random.default_rng(0), repeats * len(draws)
        pick = (
            np.tile(np.arange(len(draws)), repeats),
            rng.choice(len(self.sizes), count, p=self.sizes / self.sizes.sum()),
        )
        precisions, dofs = (values[pick] for values in self.group_parameters(draws))
        shape = (self.targets.shape[1], count)
        errors = rng.standard_t(dofs, shape) if len(self.grid) else rng.standard_normal(shape)
        errors = errors / np.sqrt(precisions) + jitter * rng.standard_normal(shape)
        return np.asarray(errors * self.data.output_scale.spread[:, None])
