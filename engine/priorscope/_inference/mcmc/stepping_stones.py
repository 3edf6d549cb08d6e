"""The evidence, p(y), by stepping stones along the weight of the data from 0 to 1.

Each replicate is one chain, which places its own ladder as it climbs. Bennett's bridge between
neighbouring rungs gives the ratio of their normalisers, and the prior's own cancels.
"""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from scipy.special import expit

from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._inference.base import Stream, Stretch
from priorscope._inference.building import new_model
from priorscope._inference.mcmc.alternation import Alternation
from priorscope._inference.mcmc.chain import Chain
from priorscope._inference.mcmc.starting import new_chain
from priorscope._inference.mcmc.walker import LIKELIHOOD
from priorscope._posterior import LOG_LIKELIHOOD, GpTarget, InfiniteNetwork, Model, NetworkModel
from priorscope._settings import ModelSettings, SamplerSettings

REPLICATES = 8
_MICROSECONDS_FOR_A_RUNG = 50_000
_ITERATION_RANGE = (100, 1000)  # of a rung, at the usual effort
_FIRST_TUNING = 200
_TUNING_SHARE = 0.2  # of a later rung's iterations
_TUNING_AGE = 30
_OVERLAP = 0.6  # the effective share of one rung's draws that the next can use
_LARGEST_RISE = 8.0
_MOST_RUNGS = 500
_USUAL_RUNGS = 30
_MICROSECONDS_AT_ONCE = 20_000
_MOST_SECONDS = 3600


def _at_weight(data: Dataset, settings: ModelSettings, weight: float) -> Model:
    """The simplest model with the evidence of these settings, at this weight of the data."""
    model = new_model(data, replace(settings, data_weight=weight))
    if isinstance(model, NetworkModel) and model.likelihood.size and model.prior.precision_power:
        raise PriorscopeError(
            f"{model.prior.named()} has no useful evidence in regression, since nearly all of "
            "it lies at σ's lower limit. Use independence Jeffreys."
        )
    return model.linear if isinstance(model, InfiniteNetwork) else model


def _iterations(model: Model, effort: float) -> int:
    """The iterations of each rung. They follow from the model's size, and not from the clock."""
    fewest, most = _ITERATION_RANGE
    usual = min(max(_MICROSECONDS_FOR_A_RUNG / model.iteration_cost, fewest), most)
    return math.ceil(effort * usual)


def replicates_needed(data: Dataset, settings: ModelSettings, effort: float) -> int:
    """Raises PriorscopeError if this model has no evidence, or if it would take too long."""
    if not settings.has_biases:
        raise PriorscopeError("The evidence is for networks with biases. Switch them on.")
    model = _at_weight(data, settings, 1)
    seconds = 1e-6 * REPLICATES * _USUAL_RUNGS * _iterations(model, effort) * model.iteration_cost
    if seconds > _MOST_SECONDS:
        raise PriorscopeError(
            f"Its evidence would take some {seconds / 3600:.1f} CPU hours, and the limit is one. "
            "Use fewer rows or units, or less effort."
        )
    return REPLICATES


def _reweighted(chain: Chain, weight: float) -> Chain:
    """The same chain in the same place, with another weight of the data."""
    transition = chain.transition
    ratio = weight / chain.target.weight
    transition.walker.terms[LIKELIHOOD] *= ratio
    if isinstance(chain.target, GpTarget):
        chain.target.case_weights[:] *= ratio
    if isinstance(transition, Alternation):
        transition = transition._replace(
            other_target=transition.other_target._replace(weight=weight)
        )
    return replace(chain, transition=transition, target=chain.target._replace(weight=weight))


def _advance(model: Model, chain: Stream, stretch: Stretch) -> Generator[None, None, Floats]:
    """Run a stretch in short steps, and return the log-likelihood of each draw that it records."""
    draws = np.zeros((stretch.stop // stretch.stride, model.blocks.width))
    step = int(_MICROSECONDS_AT_ONCE / model.iteration_cost) + 1
    never = np.zeros(1, dtype=np.bool_)
    for start in range(stretch.start, stretch.stop, step):
        yield
        part = stretch._replace(start=start, stop=min(start + step, stretch.stop))
        chain.advance(part, draws, never)
    return draws[:, LOG_LIKELIHOOD]


def _rung(
    model: Model, chain: Stream, tuning: range, iterations: int
) -> Generator[None, None, Floats]:
    yield from _advance(model, chain, Stretch(tuning.start, tuning.stop, tuning.stop + 1, True))
    return (yield from _advance(model, chain, Stretch(0, iterations, 1, False)))


def _next_weight(weight: float, log_likelihoods: Floats) -> float:
    from scipy.optimize import brentq  # slow to import

    gaps = log_likelihoods - log_likelihoods.max()

    def spare_overlap(log_step: float) -> float:
        ratios = np.exp(math.exp(log_step) * gaps)
        return float(ratios.mean() ** 2 / np.mean(ratios**2) - _OVERLAP)

    highest = min(_LARGEST_RISE * weight, 1.0) or 1.0
    if spare_overlap(longest := math.log(highest - weight)) >= 0:
        return highest
    return weight + math.exp(brentq(spare_overlap, -700, longest))


def _log_ratio(below: Floats, above: Floats) -> float:
    """Of two normalisers, from the log ratio of the densities at equally many draws of each."""
    from scipy.optimize import brentq

    middle = np.median([below, above])
    below = np.clip(below - middle, -500, 500)
    above = np.clip(above - middle, -500, 500)
    return float(
        middle + brentq(lambda c: expit(below - c).sum() - expit(c - above).sum(), -600, 600)
    )


def climb(
    data: Dataset, settings: ModelSettings, effort: float, seed: Sequence[int]
) -> Iterator[float | None]:
    """One replicate, in short steps. The last gives its log evidence."""
    prior = _at_weight(data, settings, 0)
    model = _at_weight(data, settings, 1)
    model.require_workable()
    rng = np.random.default_rng(seed)
    sampler = SamplerSettings()
    iterations = _iterations(model, effort)
    tuning = range(_FIRST_TUNING)
    below = yield from _rung(prior, new_chain(prior, sampler, rng), tuning, iterations)
    chain = cast(Chain, new_chain(model, sampler, rng))
    weight = 0.0
    total = model.change_of_units
    for _ in range(_MOST_RUNGS):
        higher = _next_weight(weight, below)
        step = higher - weight
        chain = _reweighted(chain, higher)
        above = yield from _rung(model, chain, tuning, iterations)
        total += _log_ratio(step * below, step * above)
        if higher == 1:
            yield total
            return
        weight = higher
        below = above
        tuning = range(_TUNING_AGE, _TUNING_AGE + math.ceil(_TUNING_SHARE * iterations))
    raise PriorscopeError(
        f"The evidence was not reached in {_MOST_RUNGS} steps from the prior. Use fewer units, or "
        "a narrower prior."
    )
