"""The residual model of a regression: its parameters, and draws of new noise."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln

from priorscope._arrays import Floats, Ints
from priorscope._data import Dataset, LogScale, Rows, Scale
from priorscope._hierarchy import Kind, Tree, Variable
from priorscope._likelihoods.noise_kernel import Noise
from priorscope._settings import PRIOR_CARDS, RESIDUALS, ModelSettings

# With no width to guide it, σ has the prior 1/σ in this range, times the target's sd.
DEFAULT_PRIOR_RANGE = (1e-6, 1e3)


def _normal(squares: Floats, variances: Floats) -> Floats:
    return -0.5 * (np.log(2 * np.pi * variances) + squares / variances)


def in_units_of(data: Dataset, scale: Scale, sigmas: list[Variable]) -> list[Variable]:
    """Each σ on the fitted scale is one σ for each target that has a scale of its own."""
    units = dict(zip(data.output_names, scale.spread, strict=True))
    if isinstance(scale, LogScale):
        units = {f"log {name}": unit for name, unit in units.items()}
    elif len(set(units.values())) == 1:
        units = {"": next(iter(units.values()))}
    return [
        replace(each, label=", ".join(filter(None, (each.label, name))) or "all rows", unit=unit)
        for each in sigmas
        for name, unit in units.items()
    ]


class NoiseModel:
    """Its state is the tree's log precisions, then each group's ν."""

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        residual = RESIDUALS[settings.residual]
        self.data, widths = data, PRIOR_CARDS[settings.prior].widths
        self.scale = data.target_scale(settings)
        # Noise of a fixed size, besides the residuals.
        self.jitter = settings.width("jitter").width if "jitter" in widths else 0.0
        self.grid = np.array(settings.dof_grid if residual.heavy_tailed else (), dtype=float)
        self.names = data.group_names if residual.grouped else ("",)
        self._is_grouped = residual.grouped
        groups = self._groups_of(data.train)
        # Sorting on everything keeps each group together, whatever order the rows came in.
        self.order = np.lexsort((*data.train.outputs.T, *data.train.inputs.T, groups))
        self.sizes = np.bincount(groups, minlength=len(self.names))
        self.targets = self.scale.apply(data.train.outputs[self.order])
        self.spread = float(np.sqrt(self.targets.var(axis=0).mean())) or 1.0
        self.tree = Tree()
        if "noise" not in widths:
            self.tree.add((Kind.NOISE, ""), 1.0, dof=0.0)
            lowest, highest = (self.spread * limit for limit in DEFAULT_PRIOR_RANGE)
            self.tree.limits = (-2 * math.log(highest), -2 * math.log(lowest))
            return
        width = settings.width("noise")
        common = self.tree.add(
            (Kind.NOISE, "common level" if residual.grouped else ""), width.width, width.group_dof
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

    def _groups_of(self, rows: Rows) -> Ints:
        return rows.groups if self._is_grouped else np.zeros_like(rows.groups)

    def group_parameters(self, state: Floats) -> tuple[Floats, Floats]:
        """Each group's precision on the fitted scale, and its ν, as (..., groups)."""
        split, groups = len(self.tree), len(self.names)
        return np.exp(state[..., split - groups : split]), state[..., split : split + groups]

    def _row_parameters(self, state: Floats, rows: Rows) -> tuple[Floats, Floats]:
        """Precision and ν, as (rows, draws)."""
        precisions, dofs = self.group_parameters(state)
        groups = self._groups_of(rows)
        return precisions.T[groups], dofs.T[groups]

    def _squared_residuals(self, rows: Rows, means: Floats) -> tuple[Floats, Floats]:
        """On the fitted scale, with the term that turns a log density there into the data's."""
        squares = (
            self.scale.apply(rows.outputs)[..., None] - self.scale.apply_to_draws(means)
        ) ** 2
        return squares, self.scale.log_slopes(rows.outputs)[:, None]

    def log_densities(self, state: Floats, rows: Rows, means: Floats) -> Floats:
        """Of outcomes that scatter independently about `means`, which is (rows, outputs, draws)."""
        squares, units = self._squared_residuals(rows, means)
        precision, dof = (each[:, None] for each in self._row_parameters(state, rows))
        if not len(self.grid):
            return np.asarray(_normal(squares, 1 / precision).sum(axis=1) + units)
        constant = gammaln((dof + 1) / 2) - gammaln(dof / 2) + np.log(precision / dof / np.pi) / 2
        terms = constant - (dof + 1) / 2 * np.log1p(precision * squares / dof)
        return np.asarray(terms.sum(axis=1) + units)

    def blurred_log_densities(
        self, state: Floats, rows: Rows, means: Floats, variances: Floats
    ) -> Floats:
        """The same about a Gaussian function, whose `variances` are (rows, draws), as fitted.

        A case's own precision factor, κ ~ Gamma(ν/2, ν/2), is integrated out over log κ.
        """
        squares, units = self._squared_residuals(rows, means)
        precision, dof = self._row_parameters(state, rows)
        average, outputs = squares.mean(axis=1), squares.shape[1]
        if not len(self.grid):
            return np.asarray(outputs * _normal(average, variances + 1 / precision) + units)
        half, step = dof / 2, min(0.4, math.sqrt(2 / (self.grid[-1] + outputs)))
        constant = half * np.log(half) - gammaln(half) + math.log(step) + units
        total = np.full_like(average, -np.inf)
        for log_factor in np.arange(-30, math.log(2 + 80 / self.grid[0]), step):
            factor = math.exp(log_factor)
            density = outputs * _normal(average, variances + 1 / (precision * factor))
            total = np.logaddexp(total, density + half * (log_factor - factor))
        return np.asarray(total + constant)

    def variables(self, first_column: int) -> list[Variable]:
        scales = in_units_of(self.data, self.scale, self.tree.variables(first_column))
        first_dof = first_column + len(self.tree)
        dofs = [
            Variable(Kind.DOF, name or "all rows", first_dof + group, grid=tuple(self.grid))
            for group, name in enumerate(self.names if len(self.grid) else ())
        ]
        return scales + dofs

    def new_errors(self, state: Floats, repeats: int, rng: Generator) -> Floats:
        """On the fitted scale, as (outputs, repeats × draws), from groups in their usual shares."""
        count = repeats * len(state)
        pick = (
            np.tile(np.arange(len(state)), repeats),
            rng.choice(len(self.sizes), count, p=self.sizes / self.sizes.sum()),
        )
        precisions, dofs = (values[pick] for values in self.group_parameters(state))
        return self._errors(precisions, dofs, (self.targets.shape[1], count), rng)

    def row_errors(self, state: Floats, rows: Rows, rng: Generator) -> Floats:
        """On the fitted scale, as (rows, outputs, draws), each from its row's own group."""
        precisions, dofs = (each[:, None] for each in self._row_parameters(state, rows))
        return self._errors(precisions, dofs, (*rows.outputs.shape, len(state)), rng)

    def _errors(
        self, precisions: Floats, dofs: Floats, shape: tuple[int, ...], rng: Generator
    ) -> Floats:
        errors = rng.standard_t(dofs, shape) if len(self.grid) else rng.standard_normal(shape)
        return np.asarray(errors / np.sqrt(precisions) + self.jitter * rng.standard_normal(shape))
