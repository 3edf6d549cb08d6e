"""MacKay's search: the mode of the weights, and the widths and σ that maximise its evidence.

With the Gauss-Newton Hessian A = Jᵀ W J + diag α, Laplace's approximation to the log evidence is
log-likelihood − ½ Σ α θ² + ½ Σ log α − ½ log det A. The weights' mode takes turns with his updates,
α = γ / Σ θ² for each group and 1/σ² = (n − γ) / Σ r² for each σ,
where γ counts the well-determined weights.
"""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, cho_solve, cholesky

from priorscope._arrays import Floats, Ints
from priorscope._cancelling import stop_if_cancelled
from priorscope._compiled import Indirect, entry_point, indirect, to_lanes, workspace
from priorscope._data import Scale
from priorscope._errors import PriorscopeError
from priorscope._functions.network import basis_at, output_jacobian
from priorscope._likelihoods import (
    adjust_quadratic,
    learn_quadratic,
    output_log_likelihood,
    output_score,
)
from priorscope._posterior import NetworkModel

STARTS = 8
MOST_UPDATES = 100
_MOST_STEPS = 50
_TOLERANCE = 1e-6  # in the log posterior, and in the log evidence
# The updates often end in a small cycle, and so never meet that tolerance. They have settled all
# the same if the last few leave the evidence within 1%.
_LAST_UPDATES = 10
_SETTLED_RANGE = 0.01
# Both are in the units of `_Sizes`. A group that the data do not need ends at the top.
_LOWEST_PRECISION = 1e-6
_HIGHEST_PRECISION = 1e8
_MOST_OFFSET = 1e6  # of an input's mean, in its sd. The Hessian's condition number is its square.
_MOST_SIZE = 1e130  # of a weight or its inverse, so that its precision is finite


@dataclass(frozen=True, eq=False)
class Mode:
    weights: Floats
    precisions: Floats  # α, for each node of the prior's tree
    state: Floats  # the likelihood's parameters
    factor: Floats  # the Cholesky factor of A
    log_evidence: float  # on the fitted scale, and of this mode alone
    is_settled: bool  # whether the updates had stopped changing the evidence


class _Sizes(NamedTuple):
    """How large the weights and σ must be to matter. On standardised data they are all 1.

    The widths are free, so the answer does not depend on the data's units. The search's starts and
    limits are relative to these sizes, so that they do not either.
    """

    candidates: Floats  # (candidates, nodes): one for each factor of 100 among the inputs' sds
    target: float
    noise: Floats  # (outputs,)


def _sizes(model: NetworkModel, nodes: Ints) -> _Sizes:
    if model.data.settings.standardize:
        return _Sizes(np.ones((1, nodes.max() + 1)), 1.0, np.ones(1))
    target_spread = 1.0
    target_level = 0.0
    spreads = np.ones(1)
    if model.likelihood.sigma_count:
        targets = Scale.of(model.likelihood.observed)
        spreads = targets.spread
        target_spread = float(spreads.max())
        target_level = float(abs(targets.centre).max())
    input_levels = abs(model.inputs.mean(axis=0))
    magnitudes = np.round(np.log10(model.spread / model.spread.max()) / 2)
    places = np.unique(magnitudes, return_index=True)[1]
    node_of = model.layout.parts(nodes)
    candidates = np.ones((len(places), nodes.max() + 1))
    for sizes, place in zip(candidates, places, strict=True):
        slope = 1 / model.spread[place]
        bias = math.hypot(1, input_levels[place] * slope)
        if model.layout.hidden:
            sizes[node_of["input_weights"]] = slope
            sizes[node_of["hidden_biases"]] = bias
            sizes[node_of["output_weights"]] = target_spread
            sizes[node_of["output_biases"]] = math.hypot(target_spread, target_level)
        else:
            sizes[node_of["input_weights"]] = target_spread * slope
            sizes[node_of["output_biases"]] = math.hypot(target_spread * bias, target_level)
    is_offset = (input_levels > _MOST_OFFSET * model.spread).any()
    if is_offset or not 1 / _MOST_SIZE < candidates.min() <= candidates.max() < _MOST_SIZE:
        raise PriorscopeError(
            "MacKay's search cannot work in these units in double precision: an input varies by "
            "under a millionth of its mean, or is vastly unlike the target. Standardise the data."
        )
    return _Sizes(candidates, target_spread, spreads)


class _Local(NamedTuple):
    """The log-likelihood about some outputs, times the weight of the data."""

    outputs: Floats  # (rows, m)
    value: float
    score: Floats  # (rows, m)
    curvature: Floats  # (rows, m, m)


@entry_point
def _expand(likelihood: Indirect, outputs: Floats, score: Floats, curvature: Floats) -> float:
    value = output_log_likelihood(likelihood, outputs)
    learn_quadratic(likelihood, outputs, 1.0, curvature, score, 1.0)
    adjust_quadratic(likelihood, 1.0, curvature, score)
    output_score(likelihood, outputs, 1.0, score)
    return value


class _Search:
    def __init__(self, model: NetworkModel, nodes: Ints, weight: float, sizes: _Sizes) -> None:
        self._model = model
        self._nodes = nodes
        self._weight = weight
        self._sizes = sizes
        self._about = model.layout, model.activation, model.inputs
        self._state = np.zeros(model.likelihood.size)
        self._kernel = indirect(model.likelihood.kernel(self._state, np.random.default_rng(0), 0.0))

    def _local(self, theta: Floats) -> _Local:
        outputs = basis_at(*self._about, theta) @ self._model.layout.beta(theta)
        rows, count = outputs.shape
        is_diagonal = self._model.likelihood.sigma_count > 0
        score = workspace(count, rows)
        curvature = workspace(count if is_diagonal else count * count, rows)
        value = _expand(self._kernel, to_lanes(outputs), score, curvature)
        entries = self._weight * curvature.T[:rows]
        matrices = (
            entries[..., None] * np.eye(count)
            if is_diagonal
            else entries.reshape(rows, count, count)
        )
        return _Local(outputs, self._weight * value, self._weight * score.T[:rows], matrices)

    def _climb(self, theta: Floats, alpha: Floats) -> tuple[Floats, _Local, Floats]:
        """Damped Gauss-Newton steps to the mode.

        Returns the mode, the likelihood there, and each output's part of Jᵀ W J.
        """
        local = self._local(theta)
        damping = 1e-6
        gain = math.inf
        for steps in range(_MOST_STEPS + 1):
            stop_if_cancelled()
            jacobian = output_jacobian(*self._about, theta)
            parts = jacobian.transpose(1, 2, 0) @ (local.curvature @ jacobian).swapaxes(0, 1)
            if gain < _TOLERANCE or steps == _MOST_STEPS:
                break
            hessian = parts.sum(axis=0) + np.diag(alpha)
            slope = local.score.ravel() @ jacobian.reshape(-1, len(theta)) - alpha * theta
            while damping < 1e8:
                tried = theta + _damped_step(hessian, slope, damping)
                there = self._local(tried)
                gain = there.value - local.value - 0.5 * float(alpha @ (tried**2 - theta**2))
                if gain > -_TOLERANCE:
                    theta = tried
                    local = there
                    damping /= 5
                    break
                damping *= 8
            else:
                break
        return theta, local, parts

    def _fit_noise(self, outputs: Floats, spent: Floats) -> None:
        """Set each σ from the residuals, of which the curve has spent so many on each output."""
        likelihood = self._model.likelihood
        self._state[:] = likelihood.best_state(outputs, spent / self._weight)
        log_precisions = self._state[: likelihood.sigma_count]
        log_precisions[:] = log_precisions.clip(*np.log(_limits(self._sizes.noise)))
        likelihood.follow(self._kernel.kernel)

    def from_start(self, theta: Floats, precisions: Floats) -> Mode:
        likelihood = self._model.likelihood
        # The noise starts with a tenth of the targets' variance.
        nearer = (
            likelihood.observed + (likelihood.average_outputs() - likelihood.observed) / 10**0.5
        )
        self._fit_noise(nearer, np.zeros(1))
        evidences = [-math.inf]
        for _ in range(MOST_UPDATES):
            alpha = precisions[self._nodes]
            theta, local, parts = self._climb(theta, alpha)
            factor = cholesky(parts.sum(axis=0) + np.diag(alpha), lower=True)
            evidence = local.value + 0.5 * (np.log(alpha).sum() - alpha @ theta**2)
            evidence -= np.log(factor.diagonal()).sum()
            has_stopped = abs(evidence - evidences[-1]) < _TOLERANCE
            evidences.append(float(evidence))
            is_settled = bool(has_stopped or np.ptp(evidences[-_LAST_UPDATES:]) < _SETTLED_RANGE)
            mode = Mode(theta, precisions, self._state.copy(), factor, float(evidence), is_settled)
            if has_stopped:
                break
            covariance = cho_solve((factor, True), np.eye(len(theta)))
            determined = np.bincount(self._nodes, 1 - alpha * covariance.diagonal()).clip(1e-12)
            squares = np.bincount(self._nodes, theta**2).astype(float)
            precisions = _precision(determined, squares, self._sizes.candidates)
            self._fit_noise(local.outputs, (parts * covariance).sum(axis=(1, 2)))
        return mode


def _damped_step(hessian: Floats, slope: Floats, damping: float) -> Floats:
    """Marquardt's step. The Hessian is scaled to a unit diagonal, since weights differ in size."""
    scales = hessian.diagonal() ** -0.5
    scaled = hessian * scales * scales[:, None] + damping * np.eye(len(slope))
    return np.asarray(scales * np.linalg.solve(scaled, scales * slope))


def _limits(sizes: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest precision that suit each of the sizes (axis 0)."""
    return _LOWEST_PRECISION / sizes.max(axis=0) ** 2, _HIGHEST_PRECISION / sizes.min(axis=0) ** 2


def _precision(count: Floats, squares: Floats, sizes: Floats) -> Floats:
    """MacKay's update, count / squares, within the limits of these sizes."""
    update = count / np.maximum(squares, 1e-30 * sizes.min(axis=0) ** 2)
    return np.clip(update, *_limits(sizes))


def start_count(model: NetworkModel, nodes: Ints) -> int:
    """How many searches `improving_modes` makes."""
    candidates = len(_sizes(model, nodes).candidates)
    return candidates * (max(STARTS // candidates, 3) if model.layout.hidden else 1)


def improving_modes(model: NetworkModel, nodes: Ints, weight: float) -> Iterator[Mode]:
    """After each search, yield the mode with the highest evidence so far, if there is one.

    `nodes` gives each weight's group, and the likelihood is raised to `weight`.
    """
    rng = np.random.default_rng(0)
    sizes = _sizes(model, nodes)
    search = _Search(model, nodes, weight, sizes)
    usual = np.exp(model.prior.tree.log_means)
    starts = range(start_count(model, nodes) // len(sizes.candidates))
    best = None
    for candidate, start in itertools.product(sizes.candidates, starts):
        theta = model.scattered_weights(rng, 0.5)
        model.layout.beta(theta)[:] *= sizes.target
        # Some begin nearly free, so that units find their work before any width can shrink.
        precisions = usual / candidate**2 / 10 ** (start % 3)
        with suppress(LinAlgError):
            mode = search.from_start(theta, precisions)
            if best is None or mode.log_evidence > best.log_evidence:
                best = mode
        if best:
            yield best
    if best is None:
        raise PriorscopeError(
            "No mode was found, since the Hessian was singular in double precision. Standardise "
            "the data, or use fewer units."
        )
