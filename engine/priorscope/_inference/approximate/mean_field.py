"""Mean-field variational inference: every coordinate has a Gaussian of its own."""

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._inference.approximate.ascent import Adam
from priorscope._inference.approximate.variational import Gaussians, Variational

_MEAN_STEP = 0.3  # times the root of an sd, which lies between that sd and the prior's
_LOG_SD_STEP = 0.03


class _Independent(Gaussians):
    fewest_networks = 8

    def begin(self, sds: Floats) -> None:
        self._sds = sds
        self._adam = Adam((len(sds), 2, sds.shape[1]))

    def offsets(self, normals: Floats) -> Floats:
        return normals * self._sds[: len(normals), None]

    def known_parts(self) -> Floats:
        return np.asarray(np.log(self._sds).sum(axis=1))

    def move(self, normals: Floats, even: Floats, odd: Floats, rate: float) -> None:
        in_log_sds = (self.offsets(odd) + normals) * normals
        direction = self._adam.direction(np.stack([even, in_log_sds], axis=1).mean(axis=2))
        self.means += rate * _MEAN_STEP * np.sqrt(self._sds) * direction[:, 0]
        self._sds *= np.exp(rate * _LOG_SD_STEP * direction[:, 1])

    def keep(self, starts: Ints) -> None:
        self.means = self.means[starts]
        self._sds = self._sds[starts]
        self._adam.keep(starts)


class MeanField(Variational):
    title = "Mean-field VI"
    meaning = "Variational inference: the best Gaussian in which all weights are independent."
    caution = "Mean-field VI is approximate: it ignores how the weights depend on each other."
    family = _Independent
