"""The loop that advances one chain, whatever its target and moves."""

import contextlib
from dataclasses import dataclass
from typing import Any

from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._blas import single_threaded_blas
from priorscope._compiled import entry_point, method
from priorscope._inference.base import Stretch
from priorscope._inference.mcmc.walker import refresh_terms
from priorscope._posterior import ACCEPTANCE, DIVERGING, LOG_LIKELIHOOD, record, tighten


@method
def iterate(
    transition: Any, target: Any, rng: Generator, tuning_age: int, abandon: Flags
) -> tuple[float, bool]:
    """Make one iteration. Returns the share of proposals accepted, and whether any diverged.

    `tuning_age` counts warm-up iterations from 1. It is 0 afterwards, when nothing may adapt.
    """
    raise NotImplementedError


@entry_point
def advance(
    transition: Any, target: Any, rng: Generator, stretch: Stretch, draws: Floats, abandon: Flags
) -> None:
    """Run a stretch into its rows of `draws`. Setting abandon[0] ends it, and the chain, early."""
    for count in range(stretch.start + 1, stretch.stop + 1):
        age = count if stretch.warming_up else 0
        if tighten(target, age):
            refresh_terms(target, transition.walker)
        acceptance, has_diverged = iterate(transition, target, rng, age, abandon)
        if abandon[0]:
            return
        if count % stretch.stride == 0:
            draw = draws[count // stretch.stride - 1]
            draw[LOG_LIKELIHOOD] = record(target, transition.walker.position, draw)
            draw[ACCEPTANCE] = acceptance
            draw[DIVERGING] = has_diverged


@dataclass(frozen=True)
class Chain:
    """All the state of one chain. Only one thread may advance it at a time."""

    transition: Any
    target: Any
    rng: Generator
    uses_blas: bool = False

    def advance(self, stretch: Stretch, draws: Floats, abandon: Flags) -> None:
        with single_threaded_blas() if self.uses_blas else contextlib.nullcontext():
            advance(self.transition, self.target, self.rng, stretch, draws, abandon)
