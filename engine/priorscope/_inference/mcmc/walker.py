"""A chain's current point, the Metropolis decision, and step sizes that tune themselves."""

import math
from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import copy, kernel, outlined
from priorscope._posterior import Visit, log_likelihood, log_prior, note_visit

LIKELIHOOD = 0
PRIOR = 1
_LARGEST_LOG_STEP = 7.0
# A likelihood ratio within this many nats of 1 always gets the prior's opinion too.
_SCREEN_MARGIN = 3.0


class Walker(NamedTuple):
    position: Floats  # (d,)
    proposal: Floats  # (d,)
    terms: Floats  # (2,): log-likelihood and log prior at `position`


def new_walker(position: Floats, terms: Floats) -> Walker:
    return Walker(position.copy(), position.copy(), terms.copy())


class Steps(NamedTuple):
    """Step sizes, with one entry for each kind of move."""

    log_size: Floats
    spread: Floats  # each step is the size times e^u, with u uniform within ±spread
    wanted_acceptance: Floats  # NaN leaves the size as it was given
    visits: Floats


@kernel
def refresh_terms(target: Any, walker: Walker) -> None:
    walker.terms[LIKELIHOOD] = log_likelihood(target, walker.position)
    walker.terms[PRIOR] = log_prior(target, walker.position)


@kernel
def decide(walker: Walker, rng: Generator, likelihood: float, prior: float, extra: float) -> bool:
    """Accept the proposal with probability min(1, posterior ratio × e^extra). NaN rejects."""
    log_ratio = likelihood + prior - walker.terms[LIKELIHOOD] - walker.terms[PRIOR] + extra
    if not (log_ratio >= 0.0 or rng.random() < math.exp(log_ratio)):
        return False
    copy(walker.proposal, walker.position)
    walker.terms[LIKELIHOOD] = likelihood
    walker.terms[PRIOR] = prior
    return True


@outlined
def metropolis(target: Any, walker: Walker, rng: Generator, log_hastings: float) -> bool:
    """Judge the proposal in two stages, so that a hopeless one never pays for the prior.

    The first stage uses an odd function of the likelihood's log ratio and the second takes it
    back out, which keeps detailed balance (delayed acceptance).
    """
    likelihood = log_likelihood(target, walker.proposal)
    note_visit(target, Visit.PROPOSAL.value)
    change = likelihood - walker.terms[LIKELIHOOD] + log_hastings
    if not change > -math.inf:
        return False
    screen = math.copysign(max(abs(change) - _SCREEN_MARGIN, 0.0), change)
    if screen < 0.0 and not rng.random() < math.exp(screen):
        return False
    prior = log_prior(target, walker.proposal)
    is_accepted = decide(walker, rng, likelihood, prior, log_hastings - screen)
    if is_accepted:
        note_visit(target, Visit.ACCEPTED.value)
    return is_accepted


@kernel
def varied_step(steps: Steps, move: int, rng: Generator) -> float:
    """Vary the tuned size, since no one size suits the whole length of a ridge."""
    return math.exp(steps.log_size[move] + steps.spread[move] * (2.0 * rng.random() - 1.0))


@kernel
def tune(steps: Steps, move: int, accepted: bool) -> None:
    """A Robbins-Monro update of the step size towards the wanted acceptance rate."""
    if math.isnan(steps.wanted_acceptance[move]):
        return
    steps.visits[move] += 1.0
    change = 2.0 * (steps.visits[move] + 3.0) ** -0.6 * (accepted - steps.wanted_acceptance[move])
    steps.log_size[move] = min(steps.log_size[move] + change, _LARGEST_LOG_STEP)
