"""For a costly prior: a cycle of moves under a rough density, judged once by the true one."""

import math
from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Flags
from priorscope._compiled import copy, implements
from priorscope._inference.mcmc.chain import iterate
from priorscope._inference.mcmc.cycle import MoveCycle
from priorscope._inference.mcmc.walker import LIKELIHOOD, PRIOR, Walker, decide, refresh_terms
from priorscope._posterior import log_likelihood, log_prior
from priorscope._priors import EXACT, set_accuracy


class Corrected(NamedTuple):
    walker: Walker
    cycle: MoveCycle
    accuracy: int  # of the rough density


@implements(iterate, Corrected)
def _iterate(
    transition: Corrected, target: Any, rng: Generator, age: int, abandon: Flags
) -> tuple[float, bool]:
    outer = transition.walker
    inner = transition.cycle.walker
    plan = transition.cycle.plan
    # Each move is reversible, and so is the cycle if it runs in either order with equal chance.
    for place in range(len(plan) // 2 if rng.random() < 0.5 else 0):
        plan[place], plan[-1 - place] = plan[-1 - place], plan[place]
    set_accuracy(target.prior, transition.accuracy)
    copy(outer.position, inner.position)
    refresh_terms(target, inner)
    rough_before = inner.terms[LIKELIHOOD] + inner.terms[PRIOR]
    acceptance, has_diverged = iterate(transition.cycle, target, rng, age, abandon)
    rough_change = inner.terms[LIKELIHOOD] + inner.terms[PRIOR] - rough_before

    set_accuracy(target.prior, EXACT)
    copy(inner.position, outer.proposal)
    likelihood = log_likelihood(target, outer.proposal)
    prior = log_prior(target, outer.proposal) if likelihood > -math.inf else -math.inf
    is_accepted = decide(outer, rng, likelihood, prior, -rough_change)
    return acceptance if is_accepted else 0.0, has_diverged
