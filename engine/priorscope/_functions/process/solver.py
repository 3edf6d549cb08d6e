"""Condition a Gaussian process on rows with Gaussian noise, by Cholesky's factorisation."""

import numpy as np
from scipy.linalg import cho_solve, lapack, solve_triangular

from priorscope._arrays import Floats


class Conditioned:
    """Some outputs that share their noise, given the training rows.

    With K the covariance and P the rows' precisions, all algebra goes through B = I + √P K √P,
    which stays well conditioned down to P = 0.
    """

    def __init__(self, covariance: Floats, precisions: Floats, targets: Floats) -> None:
        """`covariance` is (rows, rows) with any jitter, and `targets` is (rows, outputs)."""
        self._roots = np.sqrt(precisions)
        self._targets = targets
        b = covariance * self._roots * self._roots[:, None]
        b[np.diag_indices_from(b)] += 1
        self._factor = np.linalg.cholesky(b)
        scaled = self._roots[:, None] * targets
        self._solved = cho_solve((self._factor, True), scaled, check_finite=False)

    def mean(self, cross: Floats) -> Floats:
        """As (new rows, outputs). `cross` is the covariance of the training rows with those."""
        return cross.T @ (self._roots[:, None] * self._solved)

    def explained(self, cross: Floats) -> Floats:
        """V, such that the data remove VᵀV from the new rows' covariance."""
        scaled = self._roots[:, None] * cross
        return solve_triangular(self._factor, scaled, lower=True, check_finite=False)

    def without_each_row(self, kept: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance at each training row, jitter included, given all the others.

        Each row keeps the share `kept` of its own precision, for its other cases.
        """
        inverse, _ = lapack.dtrtri(self._factor, lower=True)
        diagonal = (inverse**2).sum(axis=0)  # of B⁻¹
        errors = self._solved / (self._roots * diagonal)[:, None]
        ratios = (1 / diagonal - 1).clip(0)  # of the variance to the noise's
        shrinkage = 1 / (1 + kept * ratios)
        return self._targets - errors * shrinkage[:, None], shrinkage * ratios / self._roots**2
