"""Gibbs sampling between two networks, each of which is part of the other's likelihood."""

from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Flags
from priorscope._compiled import implements
from priorscope._inference.mcmc.chain import iterate
from priorscope._inference.mcmc.walker import Walker, refresh_terms
from priorscope._posterior import update_hyperparameters


class Alternation(NamedTuple):
    """Each target's Gibbs steps must also tell the other where its network now stands."""

    walker: Walker  # that of `transition`
    transition: Any
    other_transition: Any
    other_target: Any


@implements(iterate, Alternation)
def _iterate(
    both: Alternation, target: Any, rng: Generator, age: int, abandon: Flags
) -> tuple[float, bool]:
    other = both.other_target
    other_walker = both.other_transition.walker
    update_hyperparameters(target, both.walker.position, rng)
    refresh_terms(other, other_walker)
    _, has_other_diverged = iterate(both.other_transition, other, rng, age, abandon)
    update_hyperparameters(other, other_walker.position, rng)
    refresh_terms(target, both.walker)
    acceptance, has_diverged = iterate(both.transition, target, rng, age, abandon)
    return acceptance, has_diverged or has_other_diverged
