"""A cheap stand-in for a costly log density of a few parameters, from which to propose.

It begins as a Student-t with the density's mode and curvature. Each value and gradient that it is
taught then corrects it nearby, by kriging (Rasmussen, 2003). It works in coordinates z in which
that curvature is the identity.
"""

import numpy as np
from numpy.random import Generator
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist

from priorscope._arrays import Floats
from priorscope._inference.mcmc.mode_search import Mode

_TAIL_DOF = (
    30  # since a chain sticks where the stand-in falls short, its tails err on the high side
)
_CANDIDATE_DOF = 5
_CANDIDATES = 512
_MOST_EQUATIONS = 2000
_REACH = 1.2  # of the kriging, over the distance of a typical draw from the mode
_RIDGE = 1e-5


def _log_t(z: Floats, dof: float, spread: float) -> Floats:
    return np.asarray(-(dof + z.shape[1]) / 2 * np.log1p((z**2).sum(axis=1) / spread))


class Surrogate:
    def __init__(self, mode: Mode) -> None:
        self.mode = mode
        self._size = len(mode.point)
        self._spread = _TAIL_DOF + self._size
        self._reach = _REACH * self._size**0.5
        self._points = np.zeros((1, self._size))
        self._lessons = np.zeros((1, 1 + self._size))  # the t's error in value and in gradient
        self._weights = self._lessons

    def _kernel(self, z: Floats) -> Floats:
        return np.asarray(np.exp(-0.5 * cdist(z, self._points, "sqeuclidean") / self._reach**2))

    def _log_densities(self, z: Floats) -> Floats:
        slopes = self._weights[:, 1:] / self._reach**2
        planes = self._weights[:, 0] + z @ slopes.T - (self._points * slopes).sum(axis=1)
        correction = (self._kernel(z) * planes).sum(axis=1)
        return np.asarray(self.mode.peak + _log_t(z, _TAIL_DOF, self._spread) + correction)

    def log_density(self, point: Floats) -> float:
        return float(self._log_densities(self.mode.whitened(point)[None])[0])

    def learn(self, point: Floats, value: float, gradient: Floats) -> None:
        """A point far below all that a chain would visit is left out, as are any past a limit."""
        if not value > self.mode.peak - 2 * self._size - 10 or self._lessons.size > _MOST_EQUATIONS:
            return
        z = self.mode.whitened(point)[None]
        error = value - self.mode.peak - _log_t(z, _TAIL_DOF, self._spread)
        slope_error = gradient @ self.mode.root + z[0] / (1 + (z**2).sum() / self._spread)
        self._points = np.vstack([self._points, z])
        self._lessons = np.vstack([self._lessons, np.r_[error, slope_error]])
        solved = cho_solve(cho_factor(self._covariance()), self._lessons.ravel())
        self._weights = solved.reshape(self._lessons.shape)

    def _covariance(self) -> Floats:
        """Between the values and gradients at all the points, in the order of the lessons."""
        gaps = (self._points[:, None] - self._points) / self._reach**2
        ones = np.ones((*gaps.shape[:2], 1))
        blocks = np.c_[ones, -gaps][..., None] * np.c_[ones, gaps][..., None, :]
        blocks[..., 1:, 1:] += np.eye(self._size) / self._reach**2
        blocks *= self._kernel(self._points)[..., None, None]
        covariance = blocks.transpose(0, 2, 1, 3).reshape(self._lessons.size, -1)
        covariance[np.diag_indices_from(covariance)] *= 1 + _RIDGE
        return covariance

    def propose(self, point: Floats, temperature: float, rng: Generator) -> Floats | None:
        """Choose among random candidates and the point itself, for which this gives None.

        The choice is reversible with respect to the stand-in to the power of 1/temperature. So a
        Metropolis test on the true density's ratio to that makes a chain exact.
        """
        spread = _CANDIDATE_DOF * temperature
        lengths = np.sqrt(spread / rng.chisquare(_CANDIDATE_DOF, (_CANDIDATES, 1)))
        candidates = lengths * rng.standard_normal((_CANDIDATES, self._size))
        z = np.vstack([self.mode.whitened(point)[None], candidates])
        log_weights = self._log_densities(z) / temperature - _log_t(z, _CANDIDATE_DOF, spread)
        chosen = np.argmax(log_weights + rng.gumbel(size=len(z)))
        return self.mode.point + self.mode.root @ z[chosen] if chosen else None
