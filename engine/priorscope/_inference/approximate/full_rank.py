"""Full-rank variational inference: one Gaussian, with any correlations.

Its steps are natural gradients: they are taken where the present Gaussian is a standard one.
"""

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._errors import TooWide
from priorscope._inference.approximate.variational import Gaussians, Variational
from priorscope._posterior import NetworkModel

_MOST_WEIGHTS = 600
_LONGEST_STEP = 0.1
_USUAL_STRETCH = 0.7  # of the root in one step, by its Frobenius norm
_MOST_STRETCH = 0.9  # so that the root stays invertible
_MOMENTUM = 0.9
_SIZE_MEMORY = 0.95


class _Correlated(Gaussians):
    fewest_networks = 64

    def begin(self, sds: Floats) -> None:
        self._roots = sds[:, None] * np.eye(sds.shape[1])
        self._velocities = np.zeros((len(sds), 1, sds.shape[1]))
        self._usual_sizes = np.zeros(len(sds))  # of the gradient in each root

    def offsets(self, normals: Floats) -> Floats:
        return normals @ self._roots[: len(normals)]

    def known_parts(self) -> Floats:
        return np.asarray(np.linalg.slogdet(self._roots)[1])

    def move(self, normals: Floats, even: Floats, odd: Floats, rate: float) -> None:
        # The gradient in a root is the symmetric leftᵀ right, which has a low rank.
        pulls = odd @ self._roots.mT + normals
        left = np.concatenate([normals, pulls], axis=1)
        right = np.concatenate([pulls, normals], axis=1) / left.shape[1]
        steps = self._steps(np.sqrt(((left @ left.mT) * (right @ right.mT)).sum(axis=(1, 2))), rate)
        in_means = even.mean(axis=1, keepdims=True) @ self._roots.mT
        excess = np.sqrt((in_means * in_means).mean(axis=2, keepdims=True))
        self._velocities = _MOMENTUM * self._velocities + in_means / np.maximum(excess, 1)
        self.means += self.offsets(steps * self._velocities)[:, 0]
        self._roots += left.mT @ self.offsets(steps * right)

    def _steps(self, sizes: Floats, rate: float) -> Floats:
        """For gradients of these sizes, as (starts, 1, 1). A rare large one must do no harm."""
        usual = np.where(self._usual_sizes > 0, self._usual_sizes, sizes)
        self._usual_sizes = usual + (1 - _SIZE_MEMORY) * (np.fmin(sizes, 3 * usual) - usual)
        steps = rate * np.fmin(_LONGEST_STEP, _USUAL_STRETCH / self._usual_sizes)
        return np.fmin(steps, _MOST_STRETCH / sizes)[:, None, None]

    def keep(self, starts: Ints) -> None:
        self.means = self.means[starts]
        self._roots = self._roots[starts]
        self._velocities = self._velocities[starts]
        self._usual_sizes = self._usual_sizes[starts]


class FullRank(Variational):
    title = "Full-rank VI"
    meaning = "Variational inference: the best Gaussian, with any correlations between weights."
    caution = "Full-rank VI is approximate: one Gaussian cannot follow a posterior that bends."
    has_sound_bands = True
    family = _Correlated

    @classmethod
    def require_suitable(cls, model: NetworkModel) -> None:
        super().require_suitable(model)
        if model.layout.size > _MOST_WEIGHTS:
            raise TooWide(
                f"{cls.title} takes at most {_MOST_WEIGHTS} weights, and this network has "
                f"{model.layout.size:,}. Use fewer hidden units, or mean-field VI."
            )
