"""The search for modes from several starts, which advance together round by round."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._errors import PriorscopeError
from priorscope._inference.approximate.sizes import sizes_for
from priorscope._inference.approximate.start import LearningStart, Start, first_weights
from priorscope._posterior import NetworkModel

STARTS = 8
MOST_ROUNDS = 150
# Times the usual size. Wide scales can lead to an overfitted mode, and narrow ones to a flat curve.
_FREEDOMS = (1, 0.3, 3, 0.15)
_WORK_FOR_FEWER_STARTS = 2e8
_LAST_ROUNDS = 10
_MOST_LAG = 5.0  # behind the best, for a start that has stopped gaining


def hessian_work(model: NetworkModel) -> int:
    """Products in making and inverting one Hessian."""
    size = model.layout.size
    return (len(model.inputs) * model.layout.outputs + size) * size**2


def _is_hopeless(start: Start, highest: float) -> bool:
    """Whether ten times its latest gain would still leave it far behind."""
    if len(start.objectives) < 3 * _LAST_ROUNDS:
        return False
    gain = max(start.objective - start.objectives[-_LAST_ROUNDS], 0)
    return start.objective + 10 * gain + _MOST_LAG < highest


class ModeSearch[Kind: Start]:
    def __init__(self, starts: Sequence[Kind], needs_all: bool = False) -> None:
        """Unless it `needs_all`, it gives up any start that cannot become the best."""
        self.starts = starts
        self._needs_all = needs_all

    @property
    def objectives(self) -> Floats:
        return np.array([start.objective for start in self.starts])

    @property
    def best(self) -> Kind:
        return self.starts[int(self.objectives.argmax())]

    def rounds(self, most: int | None = None) -> Iterator[Kind]:
        """Yield the best start after each round, until all have settled."""
        going = self.starts
        for _ in range(most or MOST_ROUNDS):
            for start in going:
                stop_if_cancelled()
                start.improve()
            highest = self.best.objective
            if highest == -math.inf:
                raise PriorscopeError(
                    "No mode was found, since the Hessian was singular in double precision. "
                    "Standardise the data, or use fewer units."
                )
            yield self.best
            going = [start for start in going if not start.is_over]
            if not self._needs_all:
                going = [start for start in going if not _is_hopeless(start, highest)]
            if not going:
                return


def new_search(
    model: NetworkModel, rng: Generator | None = None, count: int | None = None
) -> ModeSearch[LearningStart]:
    """The best mode is no matter of chance, so as a rule it takes no seed."""
    rng = rng or np.random.default_rng(0)
    sizes = sizes_for(model)
    ways = list(itertools.product(_FREEDOMS, sizes.candidates))
    usual = len(ways) if hessian_work(model) > _WORK_FOR_FEWER_STARTS else max(len(ways), STARTS)
    starts = []
    for freedom, candidate in itertools.islice(itertools.cycle(ways), count or usual):
        stop_if_cancelled()
        starts.append(LearningStart(model, freedom * candidate, sizes.target, rng))
    return ModeSearch(starts)


def starts_like(best: Start, count: int, rng: Generator) -> list[Start]:
    """From new weights, under the scales and the noise that one start has learnt."""
    model = best.model
    size = sizes_for(model).target
    target = best.target
    return [Start(model, target, first_weights(model, target, size, rng)) for _ in range(count)]
