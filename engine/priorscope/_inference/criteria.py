"""BIC and Murata's NIC, from a maximum-likelihood fit. Both are on the scale of a log density."""

import math
from typing import cast

import numpy as np

from priorscope._arrays import Floats
from priorscope._data import Rows
from priorscope._inference.maximum_likelihood import highest_log_likelihood
from priorscope._inference.snapshot import Snapshot
from priorscope._posterior import NetworkModel

_STEP = 1e-3
_NEGLIGIBLE = 1e-12  # an eigenvalue of the scaled information, against the largest
_VALUES_AT_ONCE = 2_000_000


def bic(run: Snapshot) -> float:
    """Schwarz's approximation to the log evidence."""
    model = cast(NetworkModel, run.model)
    parameters = model.layout.size + model.likelihood.sigma_count
    return highest_log_likelihood(run) - parameters / 2 * math.log(model.data.train.cases.sum())


def _information(model: NetworkModel, draw: Floats, rows: Rows) -> Floats:
    """Over these rows: the Gauss-Newton curvature J, and the sum K of the scores' squares."""
    outputs, jacobian = model.tangent(draw, rows.inputs)
    steps = _STEP * np.eye(model.layout.outputs)
    state = np.tile(model.likelihood_state(draw), (len(steps), 1))

    def log_densities(moved: Floats) -> Floats:
        return model.likelihood.log_densities(
            state, rows, rows.exposed(model.likelihood.expected(moved))
        )

    def slopes(shift: Floats) -> Floats:
        """The derivative of each row's log density in each output, at shifted outputs."""
        centres = (outputs + shift)[..., None]
        return (log_densities(centres + steps) - log_densities(centres - steps)) / (2 * _STEP)

    curvature = np.stack([slopes(-step) - slopes(step) for step in steps], 1) / (2 * _STEP)
    scores = np.einsum("rm,rmd->rd", slopes(np.zeros(len(steps))), jacobian)
    curvature *= rows.cases[:, None, None]
    hessian = np.tensordot(jacobian, curvature @ jacobian, ([0, 1], [0, 1]))
    return np.array([hessian, scores.T * rows.cases @ scores])


def nic(run: Snapshot) -> float:
    """The log-likelihood less tr(J⁻¹K), which estimates the log density of as many new rows."""
    model = cast(NetworkModel, run.model)
    draw = run.draws[0, -1]
    rows = model.data.train
    step = _VALUES_AT_ONCE // (model.layout.size * model.layout.outputs) + 1
    parts = [_information(model, draw, rows[at : at + step]) for at in range(0, len(rows), step)]
    curvature, squares = np.sum(parts, axis=0)
    sizes = np.sqrt(curvature.diagonal().clip(1e-100))
    scales = np.outer(sizes, sizes)
    inverse = np.linalg.pinv(curvature / scales, _NEGLIGIBLE, hermitian=True)
    penalty = np.trace(inverse @ (squares / scales))
    means = model.predict(draw[None], rows.inputs)
    for column in range(model.likelihood.sigma_count):
        penalty += _own_penalty(model, draw, means, column)
    return highest_log_likelihood(run) - float(penalty)


def _own_penalty(model: NetworkModel, draw: Floats, means: Floats, column: int) -> float:
    """K/J for one σ."""
    cases = model.data.train.cases
    states = np.tile(model.likelihood_state(draw), (3, 1))
    states[:, column] += -_STEP, 0, _STEP
    below, at, above = model.likelihood.log_densities(states, model.data.train, means).T
    squares = cases @ ((above - below) / 2) ** 2
    return float(squares / (cases @ (2 * at - above - below) or 1))
