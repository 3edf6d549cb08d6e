"""The maximum a posteriori estimate: the one network at the best mode that a search finds."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._inference.approximate.base import Approximation, Progress
from priorscope._inference.approximate.modes import new_search


class Map(Approximation):
    title = "MAP"
    meaning = "The single most probable network. It has no band."
    caution = "MAP is approximate: it gives one curve, and says nothing of how sure that is."
    objective = "Log posterior"
    objective_meaning = (
        "The highest from any start, up to a constant. Where the prior learns its scales, the "
        "weights are integrated out."
    )
    is_point_estimate = True
    optimises_scales = True

    def search(self, rng: Generator) -> Iterator[Progress]:
        modes = new_search(self.model)
        for best in modes.rounds():
            yield Progress(best.parameters, modes.objectives)
        self._parameters = modes.best.parameters
        self.is_settled = modes.best.is_settled

    def sample(self, count: int, rng: Generator) -> Floats:
        return np.tile(self._parameters, (count, 1))
