"""The residual model of a regression: its parameters, and draws of new noise."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln

from priorscope._arrays import Floats, Ints
from priorscope._compiled import to_lanes, workspace
from priorscope._data import Dataset, LogScale, Rows, Scale
from priorscope._hierarchy import Kind, Tree, Variable
from priorscope._likelihoods.noise_kernel import Noise
from priorscope._settings import PRIOR_CARDS, RESIDUALS, ModelSettings, Width

# With no width to guide it, σ has the prior 1/σ in this range, times the target's sd.
DEFAULT_PRIOR_RANGE = (1e-6, 1e3)


def _normal(squares: Floats, variances: Floats) -> Floats:
    return -0.5 * (np.log(2 * np.pi * variances) + squares / variances)


def sigma_owners(data: Dataset, settings: ModelSettings) -> Sequence[int | None]:
    """The target to which each σ belongs. One that serves every target has None."""
    targets = len(data.output_names)
    return [None] if settings.shares_sigma or targets == 1 else range(targets)


def in_units_of(data: Dataset, scale: Scale, sigma: Variable, owner: int | None) -> list[Variable]:
    """A σ on the fitted scale, in the units of each target that it serves."""
    prefix = "log " if isinstance(scale, LogScale) else ""
    units = [
        (prefix + name, unit) for name, unit in zip(data.output_names, scale.spread, strict=True)
    ]
    if owner is not None:
        units = [units[owner]]
    elif not (prefix or np.ptp(scale.spread)):
        units = [("", scale.spread[0])]
    return [replace(sigma, label=_label(sigma.label, name), unit=unit) for name, unit in units]


def _label(*parts: str) -> str:
    return ", ".join(filter(None, parts)) or "all rows"


class NoiseModel:
    """Its state is the tree's log precisions, then a ν for each σ in each group."""

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        residual = RESIDUALS[settings.residual]
        widths = PRIOR_CARDS[settings.prior].widths
        self.data = data
        self.scale = data.target_scale(settings)
        # Noise of a fixed size, besides the residuals.
        self.jitter = settings.width("jitter").width if "jitter" in widths else 0.0
        self.grid = np.array(settings.dof_grid if residual.heavy_tailed else (), dtype=float)
        self.names = data.group_names if residual.grouped else ("",)
        self.owners = sigma_owners(data, settings)
        self._is_grouped = residual.grouped
        groups = self._groups_of(data.train)
        self.order = data.train.order(groups)  # which keeps each group together
        self.sizes = np.bincount(groups, minlength=len(self.names))
        self.cases = data.train.cases[self.order]
        self._group_cases = np.bincount(groups[self.order], self.cases, len(self.names))
        self.targets = self.scale.apply(data.train.outputs[self.order])
        self.spreads = self._spreads()
        self.tree = Tree()
        self._sigma_of_node: list[int] = []
        if "noise" in widths:
            self._add_nodes(settings.width("noise"), settings.group_dof)
        else:
            self._add_nodes(Width(1.0, group_dof=0.0), 0.0)
            lowest, highest = DEFAULT_PRIOR_RANGE
            limits = highest * self.spreads.max(), lowest * self.spreads.min()
            self.tree.limits = (-2 * math.log(limits[0]), -2 * math.log(limits[1]))

    def _spreads(self) -> Floats:
        """For each σ, the standard deviation of its targets on the fitted scale."""
        centred = self.targets - np.average(self.targets, axis=0, weights=self.cases)
        variances = np.average(centred**2, axis=0, weights=self.cases)
        spreads = np.sqrt(variances.reshape(len(self.owners), -1).mean(axis=1))
        return np.where(spreads > 0, spreads, 1.0)

    def _add_nodes(self, width: Width, group_dof: float) -> None:
        sigmas = range(len(self.owners))
        for sigma in sigmas:
            label = "common level" if self._is_grouped else ""
            self.tree.add((Kind.NOISE, label), width.width, width.group_dof)
            self._sigma_of_node.append(sigma)
        if self._is_grouped:
            for sigma, name in itertools.product(sigmas, self.names):
                self.tree.add((Kind.NOISE, name), width.width, group_dof, parent=sigma)
                self._sigma_of_node.append(sigma)

    @property
    def cell_count(self) -> int:
        return len(self.owners) * len(self.names)

    @property
    def size(self) -> int:
        return len(self.tree) + self.cell_count

    def new_noise(
        self, state: Floats, rng: Generator, by_case: bool = False, prior_power: float = 0.0
    ) -> Noise:
        """With `by_case`, a row's outputs that share a σ also share their t's variance."""
        nodes = len(self.tree)
        rows, outputs = self.targets.shape
        lines = len(self.owners) if by_case else outputs
        start = np.log(self.spreads * rng.uniform(0.1, 1.0))[self._sigma_of_node]
        state[nodes:] = rng.choice(self.grid, self.cell_count) if len(self.grid) else math.inf
        return Noise(
            tree=self.tree.hierarchy(state[:nodes], start),
            dofs=state[nodes:],
            grid=self.grid,
            grid_scores=np.zeros(len(self.grid)),
            node_forces=np.zeros(nodes),
            edges=np.concatenate([[0], np.cumsum(self.sizes)]).astype(np.int64),
            cases=to_lanes(self.cases[:, None]),
            group_cases=self._group_cases,
            squares=workspace(lines, rows),
            dimension=outputs / lines,
            prior_power=prior_power,
        )

    def _groups_of(self, rows: Rows) -> Ints:
        return rows.groups if self._is_grouped else np.zeros_like(rows.groups)

    def group_parameters(self, state: Floats) -> tuple[Floats, Floats]:
        """Each cell's precision on the fitted scale, and its ν, as (..., σ's, groups)."""
        cells = state[..., len(self.tree) - self.cell_count : self.size]
        halves = cells.reshape(*state.shape[:-1], 2, len(self.owners), len(self.names))
        return np.exp(halves[..., 0, :, :]), halves[..., 1, :, :]

    def _row_parameters(self, state: Floats, rows: Rows) -> tuple[Floats, Floats]:
        """Each row's precision and ν, as (rows, σ's, draws)."""
        precisions, dofs = self.group_parameters(state)
        groups = self._groups_of(rows)
        return precisions.T[groups], dofs.T[groups]

    def _squared_residuals(self, rows: Rows, means: Floats) -> tuple[Floats, Floats]:
        """On the fitted scale, with the term that turns a log density there into the data's."""
        residuals = self.scale.apply(rows.outputs)[..., None] - self.scale.apply_to_draws(means)
        return residuals**2, self.scale.log_slopes(rows.outputs)[:, None]

    def log_densities(self, state: Floats, rows: Rows, means: Floats) -> Floats:
        """Of outcomes that scatter independently about `means`, which is (rows, outputs, draws)."""
        squares, units = self._squared_residuals(rows, means)
        precision, dof = self._row_parameters(state, rows)
        if not len(self.grid):
            return np.asarray(_normal(squares, 1 / precision).sum(axis=1) + units)
        constant = gammaln((dof + 1) / 2) - gammaln(dof / 2) + np.log(precision / dof / np.pi) / 2
        terms = constant - (dof + 1) / 2 * np.log1p(precision * squares / dof)
        return np.asarray(terms.sum(axis=1) + units)

    def blurred_log_densities(
        self, state: Floats, rows: Rows, means: Floats, variances: Floats
    ) -> Floats:
        """The same about a Gaussian function, whose `variances` are (rows, σ's, draws), as fitted.

        A case's own precision factor, κ ~ Gamma(ν/2, ν/2), is integrated out over log κ.
        """
        squares, units = self._squared_residuals(rows, means)
        precision, dof = self._row_parameters(state, rows)
        outputs = squares.shape[1] // len(self.owners)  # for each σ
        average = squares.reshape(len(rows), len(self.owners), outputs, -1).mean(axis=2)
        if not len(self.grid):
            densities = outputs * _normal(average, variances + 1 / precision)
            return np.asarray(densities.sum(axis=1) + units)
        half = dof / 2
        step = min(0.4, math.sqrt(2 / (self.grid[-1] + outputs)))
        total = np.full_like(average, -np.inf)
        for log_factor in np.arange(-30, math.log(2 + 80 / self.grid[0]), step):
            factor = math.exp(log_factor)
            density = outputs * _normal(average, variances + 1 / (precision * factor))
            total = np.logaddexp(total, density + half * (log_factor - factor))
        constant = half * np.log(half) - gammaln(half) + math.log(step)
        return np.asarray((total + constant).sum(axis=1) + units)

    def variables(self, first_column: int) -> list[Variable]:
        found = []
        for sigma in self.tree.variables(first_column):
            owner = self.owners[self._sigma_of_node[sigma.column - first_column]]
            found += in_units_of(self.data, self.scale, sigma, owner)
        if len(self.grid):
            cells = itertools.product(self.owners, self.names)
            for column, (owner, name) in enumerate(cells, start=first_column + len(self.tree)):
                label = _label(name, "" if owner is None else self.data.output_names[owner])
                found.append(Variable(Kind.DOF, label, column, grid=tuple(self.grid)))
        return found

    def new_errors(self, state: Floats, repeats: int, rng: Generator) -> Floats:
        """On the fitted scale, as (outputs, repeats × draws), from groups in their usual shares."""
        count = repeats * len(state)
        draws = np.tile(np.arange(len(state)), repeats)
        groups = rng.choice(len(self.names), count, p=self._group_cases / self._group_cases.sum())
        precisions, dofs = (values[draws, :, groups].T for values in self.group_parameters(state))
        return self._errors(precisions, dofs, (self.targets.shape[1], count), rng)

    def row_errors(self, state: Floats, rows: Rows, rng: Generator) -> Floats:
        """On the fitted scale, as (rows, outputs, draws), each from its row's own group."""
        precisions, dofs = self._row_parameters(state, rows)
        return self._errors(precisions, dofs, (*rows.outputs.shape, len(state)), rng)

    def _errors(
        self, precisions: Floats, dofs: Floats, shape: tuple[int, ...], rng: Generator
    ) -> Floats:
        errors = rng.standard_t(dofs, shape) if len(self.grid) else rng.standard_normal(shape)
        return np.asarray(errors / np.sqrt(precisions) + self.jitter * rng.standard_normal(shape))
