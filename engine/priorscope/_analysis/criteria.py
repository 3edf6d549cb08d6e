"""BIC and Murata's NIC, from a maximum-likelihood fit. Both are on the scale of a log density."""

import math

import numpy as np

from priorscope._arrays import Floats
from priorscope._models import MaximumLikelihood
from priorscope._network import basis_at, output_jacobian

_STEP = 1e-3
_NEGLIGIBLE = 1e-12  # an eigenvalue of the scaled information, against the largest
_VALUES_AT_ONCE = 2_000_000


def bic(fit: MaximumLikelihood) -> float:
    """Schwarz's approximation to the log evidence."""
    parameters = fit.model.layout.size + fit.model.likelihood.has_residuals
    return fit.log_likelihood - parameters / 2 * math.log(len(fit.model.data.train))


def _information(fit: MaximumLikelihood, chosen: slice) -> Floats:
    """Over these rows: the Gauss-Newton curvature J, and the sum K of the scores' squares."""
    model, theta, rows = (
        fit.model,
        fit.weights[: fit.model.layout.size],
        fit.model.data.train[chosen],
    )
    about = model.layout, model.activation, model.input_scale.apply(rows.inputs), theta
    outputs, steps = (
        basis_at(*about) @ model.layout.beta(theta),
        _STEP * np.eye(model.layout.outputs),
    )

    def densities(shift: Floats) -> Floats:
        """With each output in turn moved up, less the same with it moved down."""
        state = np.tile(model.likelihood_state(fit.weights), (len(steps), 1))
        moved = ((outputs + shift)[..., None] + each for each in (steps, -steps))
        up, down = (
            model.likelihood.log_densities(state, rows, model.likelihood.expected(each))
            for each in moved
        )
        return (up - down) / (2 * _STEP)

    curvature = np.stack([densities(-each) - densities(each) for each in steps], 1) / (2 * _STEP)
    jacobian = output_jacobian(*about)
    scores = np.einsum("rm,rmd->rd", densities(0 * steps[0]), jacobian)
    return np.array(
        [np.tensordot(jacobian, curvature @ jacobian, ([0, 1], [0, 1])), scores.T @ scores]
    )


def nic(fit: MaximumLikelihood) -> float:
    """The log-likelihood less tr(J⁻¹K), which estimates the log density of as many new rows."""
    model, rows = fit.model, fit.model.data.train
    step = _VALUES_AT_ONCE // (model.layout.size * model.layout.outputs) + 1
    curvature, squares = np.sum(
        [_information(fit, slice(at, at + step)) for at in range(0, len(rows), step)], axis=0
    )
    scales = np.outer(*[np.sqrt(curvature.diagonal().clip(1e-100))] * 2)
    penalty = np.trace(
        np.linalg.pinv(curvature / scales, _NEGLIGIBLE, hermitian=True) @ (squares / scales)
    )
    if model.likelihood.has_residuals:  # σ's own share
        errors = (
            rows.outputs - model.mean(fit.weights[None], rows.inputs)
        ) / model.likelihood.scale.spread
        by_row = (errors**2).sum(axis=1)
        penalty += errors.shape[1] * by_row.var() / (2 * by_row.mean() ** 2 or 1)
    return fit.log_likelihood - float(penalty)
