"""The loop that advances one chain, whatever its target and moves."""

from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._compiled import entry_point, method
from priorscope._samplers.target import record

# A recorded draw is its parameters followed by these two statistics.
LOG_LIKELIHOOD, ACCEPTANCE = -2, -1
STATISTICS = 2


class Stretch(NamedTuple):
    """Iterations to run, counted from the start of their phase."""

    start: int
    stop: int
    stride: int  # every stride-th iteration is recorded
    warming_up: bool


@method
def iterate(transition: Any, target: Any, rng: Generator, tuning_age: int, abandon: Flags) -> float:
    """Make one iteration and return the share of proposals accepted.

    `tuning_age` counts warm-up iterations from 1. It is 0 afterwards, when nothing may adapt.
    """
    raise NotImplementedError


@entry_point
def advance(
    transition: Any, target: Any, rng: Generator, stretch: Stretch, draws: Floats, abandon: Flags
) -> None:
    """Run a stretch into its rows of `draws`. Setting abandon[0] ends it, and the chain, early."""
    for count in range(stretch.start + 1, stretch.stop + 1):
        acceptance = iterate(transition, target, rng, count if stretch.warming_up else 0, abandon)
        if abandon[0]:
            return
        if count % stretch.stride == 0:
            draw = draws[count // stretch.stride - 1]
            draw[LOG_LIKELIHOOD] = record(target, transition.walker.position, draw)
            draw[ACCEPTANCE] = acceptance
