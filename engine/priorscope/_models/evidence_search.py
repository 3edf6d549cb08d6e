"""MacKay's search: the mode of the weights, and the widths and σ that maximise its evidence.

With the Gauss-Newton Hessian A = Jᵀ W J + diag α, Laplace's approximation to the log evidence is
log-likelihood − ½ Σ α θ² + ½ Σ log α − ½ log det A. The weights' mode takes turns with his updates,
α = γ / Σ θ² for each group and 1/σ² = (n − γ) / Σ r², where γ counts the well-determined weights.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, cho_solve, cholesky

from priorscope._arrays import Floats, Ints
from priorscope._cancelling import stop_if_cancelled
from priorscope._compiled import Indirect, entry_point, indirect, to_lanes, workspace
from priorscope._errors import PriorscopeError
from priorscope._likelihoods import learn_quadratic, output_log_likelihood, output_score
from priorscope._models.network import NetworkModel
from priorscope._network import basis_at, output_jacobian, scattered_weights

STARTS = 8
_MOST_UPDATES, _MOST_STEPS = 100, 50
_TOLERANCE = 1e-6  # in the log posterior, and in the log evidence
_PRECISIONS = (1e-6, 1e8)  # a group that the data do not need ends at the top


@dataclass(frozen=True, eq=False)
class Mode:
    weights: Floats
    precisions: Floats  # α, for each node of the prior's tree
    noise_precision: float  # 1/σ², or 1 if there is no noise
    factor: Floats  # the Cholesky factor of A
    log_evidence: float


class _Local(NamedTuple):
    """The log-likelihood about some outputs. It leaves out the terms in σ alone."""

    value: float
    score: Floats  # (rows, m)
    curvature: Floats  # (rows, m, m)


@entry_point
def _expand(likelihood: Indirect, outputs: Floats, score: Floats, curvature: Floats) -> float:
    value = output_log_likelihood(likelihood, outputs)
    learn_quadratic(likelihood, outputs, 1.0, curvature, score, 1.0)
    output_score(likelihood, outputs, 1.0, score)
    return value


class _Search:
    def __init__(self, model: NetworkModel, nodes: Ints, weight: float) -> None:
        self._model, self._nodes, self._weight = model, nodes, weight
        self._about = model.layout, model.activation, model.inputs
        self._has_noise = model.likelihood.has_residuals
        if not self._has_noise:
            self._kernel = indirect(
                model.likelihood.kernel(np.zeros(0), np.random.default_rng(0), 0)
            )

    def _local(self, theta: Floats) -> _Local:
        outputs = basis_at(*self._about, theta) @ self._model.layout.beta(theta)
        rows, count = outputs.shape
        if self._has_noise:
            residuals = self._model.likelihood.observed - outputs
            return _Local(-0.5 * float(np.sum(residuals**2)), residuals, np.eye(count)[None])
        score, curvature = workspace(count, rows), workspace(count * count, rows)
        value = _expand(self._kernel, to_lanes(outputs), score, curvature)
        return _Local(value, score.T[:rows], curvature.T[:rows].reshape(rows, count, count))

    def _climb(self, theta: Floats, alpha: Floats, power: float) -> tuple[Floats, _Local, Floats]:
        """Damped Gauss-Newton steps to the mode. Returns it, the likelihood there, and A."""
        local, damping, gain = self._local(theta), 1e-6, math.inf
        for steps in range(_MOST_STEPS + 1):
            stop_if_cancelled()
            jacobian = output_jacobian(*self._about, theta)
            flat = jacobian.reshape(-1, len(theta))
            hessian = power * flat.T @ (local.curvature @ jacobian).reshape(flat.shape) + np.diag(
                alpha
            )
            if gain < _TOLERANCE or steps == _MOST_STEPS:
                break
            slope = power * local.score.ravel() @ flat - alpha * theta
            while damping < 1e8:
                tried = theta + np.linalg.solve(
                    hessian + damping * np.diag(hessian.diagonal()), slope
                )
                there = self._local(tried)
                gain = power * (there.value - local.value) - 0.5 * alpha @ (tried**2 - theta**2)
                if gain > -_TOLERANCE:
                    theta, local, damping = tried, there, damping / 5
                    break
                damping *= 8
            else:
                break
        return theta, local, hessian

    def from_start(self, theta: Floats, precisions: Floats, noise_precision: float) -> Mode:
        values, last = self._weight * self._model.likelihood.observed.size, -math.inf
        for _ in range(_MOST_UPDATES):
            alpha, power = precisions[self._nodes], self._weight * noise_precision
            theta, local, hessian = self._climb(theta, alpha, power)
            factor = cholesky(hessian, lower=True)
            evidence = power * local.value + 0.5 * (np.log(alpha).sum() - alpha @ theta**2)
            evidence -= np.log(factor.diagonal()).sum()
            if self._has_noise:
                evidence += 0.5 * values * math.log(noise_precision / (2 * math.pi))
            mode = Mode(theta, precisions, noise_precision, factor, float(evidence))
            if abs(evidence - last) < _TOLERANCE:
                break
            variances = cho_solve((factor, True), np.eye(len(theta))).diagonal()
            determined = np.bincount(self._nodes, 1 - alpha * variances).clip(1e-12)
            squares = np.bincount(self._nodes, theta**2).clip(1e-30)
            precisions, last = (determined / squares).clip(*_PRECISIONS), evidence
            if self._has_noise:
                spare, misfit = values - determined.sum(), -2 * self._weight * local.value
                noise_precision = float(np.clip(spare / max(misfit, 1e-30), *_PRECISIONS))
        return mode


def best_mode(model: NetworkModel, nodes: Ints, weight: float) -> Mode:
    """`nodes` gives each weight's group, and the likelihood is raised to `weight`."""
    layout, rng, modes = model.layout, np.random.default_rng(0), []
    search, usual = _Search(model, nodes, weight), np.exp(model.prior.tree.log_means)
    variance = model.likelihood.observed.var(axis=0).mean() if model.likelihood.has_residuals else 0
    for start in range(STARTS if layout.hidden else 1):
        theta = scattered_weights(layout, model.inputs, model.spread, math.inf, rng, 0.5)
        # Some begin nearly free, so that units find their work before any width can shrink.
        precisions = usual / 10 ** (start % 3)
        try:
            modes.append(search.from_start(theta, precisions, 10 / variance if variance else 1.0))
        except LinAlgError:
            continue
    if not modes:
        raise PriorscopeError(
            "No mode was found, since the Hessian was singular in double precision. Standardise "
            "the data, or use fewer units."
        )
    return max(modes, key=lambda mode: mode.log_evidence)
