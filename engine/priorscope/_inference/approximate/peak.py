"""One network's weights on their way to a mode, and Laplace's approximation about them.

The Gauss-Newton Hessian is A = Jᵀ W J plus the prior's curvature, where J is the outputs' Jacobian
and W the likelihood's curvature in the outputs.
"""

import numpy as np
from scipy.linalg import LinAlgError, lapack

from priorscope._arrays import Floats
from priorscope._compiled import Indirect, entry_point, workspace
from priorscope._functions.network import output_jacobian
from priorscope._inference.approximate.climbing import climb, new_climber
from priorscope._inference.approximate.fences import barrier_curvature, fences_of
from priorscope._likelihoods import (
    Likelihood,
    adjust_quadratic,
    learn_quadratic,
    output_log_likelihood,
)
from priorscope._posterior import NetworkTarget
from priorscope._priors import Gauged, WeightPrior


@entry_point
def _fill_curvatures(
    likelihood: Indirect, outputs: Floats, weight: float, curvatures: Floats, pulls: Floats
) -> None:
    output_log_likelihood(likelihood, outputs)
    learn_quadratic(likelihood, outputs, weight, curvatures, pulls, 1.0)
    adjust_quadratic(likelihood, weight, curvatures, pulls)


class Peak:
    """Its other attributes hold after each `climb`, and speak of the weights that it reached."""

    height: float  # the log posterior, with the scales and the noise held still
    outputs: Floats  # (rows, outputs)
    factor: Floats  # the Cholesky factor of A
    gauged: Gauged
    variances: Floats  # (rows, outputs): of each output, if the likelihood has parameters
    leverages: Floats  # likewise: those times W

    def __init__(self, target: NetworkTarget, prior: WeightPrior, weights: Floats) -> None:
        self.target = target
        self.prior = prior
        self.weights = weights
        self.fences = fences_of(prior)
        self._climber = new_climber(weights)
        self._is_gauged = False

    def climb(self, steps: int) -> None:
        """Raises LinAlgError if A is singular in double precision."""
        if not self._is_gauged:
            self._climb(np.zeros((0, 0)), 0)
        if steps:
            self._climb(self.gauged.covariance, steps)

    def regauge(self) -> None:
        """Call this after setting the weights."""
        self._is_gauged = False

    def _climb(self, covariance: Floats, steps: int) -> None:
        self.height = climb(self._climber, self.target, self.fences, covariance, steps)
        self.outputs = self.target.network.outputs.T[: len(self.prior.inputs)].copy()
        self._gauge()
        self._is_gauged = True

    def _curvatures(self, likelihood: Likelihood) -> Floats:
        """W, as (rows, outputs) where it is diagonal, and otherwise (rows, outputs, outputs)."""
        target = self.target
        rows = len(self.prior.inputs)
        count = self.prior.layout.outputs
        is_diagonal = likelihood.sigma_count > 0 or count == 1
        learnt = workspace(count if is_diagonal else count * count, rows)
        pulls = workspace(count, rows)
        _fill_curvatures(target.likelihood, target.network.outputs, target.weight, learnt, pulls)
        entries = likelihood.curvatures(target.likelihood.kernel, learnt).T[:rows]
        return entries if is_diagonal else entries.reshape(rows, count, count)

    def _gauge(self) -> None:
        prior = self.prior
        size = len(self.weights)
        jacobian = output_jacobian(prior.layout, prior.activation, prior.inputs, self.weights)
        jacobian[..., prior.held] = 0.0
        bends = self._curvatures(prior.likelihood)
        weighted = bends[..., None] * jacobian if bends.ndim == 2 else bends @ jacobian
        flat = jacobian.reshape(-1, size)
        of_data = flat.T @ weighted.reshape(-1, size)
        hessian = of_data + prior.curvature(self.target.prior.kernel, self.weights)
        if len(self.fences.limits):
            hessian += barrier_curvature(self.fences, self.weights)
        self.factor, failure = lapack.dpotrf(hessian, lower=True)
        if failure or not np.isfinite(self.factor.diagonal()).all():
            raise LinAlgError
        root = lapack.dtrtri(self.factor, lower=True)[0]
        covariance = np.ascontiguousarray(root.T @ root)
        self.gauged = Gauged(self.weights, covariance, (covariance * of_data).sum(axis=1))
        self.variances = self.leverages = np.zeros(self.outputs.shape)
        if prior.likelihood.size:
            self.variances = ((flat @ root.T) ** 2).sum(axis=1).reshape(self.outputs.shape)
            own_bends = bends if bends.ndim == 2 else bends.diagonal(axis1=1, axis2=2)
            self.leverages = self.variances * own_bends

    @property
    def conditional_sds(self) -> Floats:
        """Each weight's, with the others held still."""
        return np.asarray((self.factor**2).sum(axis=1) ** -0.5)

    def compile_kernels(self) -> None:
        climb(self._climber, self.target, self.fences, np.zeros((0, 0)), 0)
        self._curvatures(self.prior.likelihood)
        self.prior.curvature(self.target.prior.kernel, self.weights)

    @property
    def log_volume(self) -> float:
        """What turns the height into the log evidence, with the log density of the scales."""
        of_scales = self.prior.log_scale_density(self.target.prior.kernel)
        return of_scales - float(np.log(self.factor.diagonal()).sum())
