"""A deep ensemble (Lakshminarayanan and others, 2017): a mode from each of several starts.

The members share the scales and the noise of the best mode, as they would a tuned weight decay.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._inference.approximate.base import Approximation, Progress
from priorscope._inference.approximate.modes import ModeSearch, new_search, starts_like
from priorscope._settings import ModelSettings


class DeepEnsemble(Approximation):
    title = "Deep ensemble"
    meaning = "Several networks, each trained from its own random start, with equal say."
    caution = "A deep ensemble is approximate: its band shows only how far its members differ."
    objective = "Log posterior, given the scales"
    objective_meaning = "That of the best member, up to a constant. All share MAP's scales."
    settings_used = ("members",)
    optimises_scales = True

    @classmethod
    def start_count(cls, settings: ModelSettings) -> int:
        return settings.members

    @classmethod
    def draws_while_searching(cls, settings: ModelSettings) -> int:
        return settings.members

    def search(self, rng: Generator) -> Iterator[Progress]:
        scales = new_search(self.model)
        for best in scales.rounds():
            yield Progress(best.parameters)
        members = starts_like(scales.best, self.model.settings.members, rng)
        modes = ModeSearch(members, needs_all=True)
        for _, shown in zip(modes.rounds(), itertools.cycle(members)):
            yield Progress(shown.parameters, modes.objectives)
        found = [member for member in members if member.objective > -math.inf]
        self._members = np.array([member.parameters for member in found])
        # In turn, so that all count equally. Each turn has its own order, which survives thinning.
        self._order = itertools.chain.from_iterable(
            rng.permutation(len(found)) for _ in itertools.count()
        )
        self.is_settled = all(start.is_settled for start in (scales.best, *members))

    def sample(self, count: int, rng: Generator) -> Floats:
        return np.asarray(self._members[list(itertools.islice(self._order, count))])
