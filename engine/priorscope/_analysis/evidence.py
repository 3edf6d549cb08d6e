"""The evidence, p(y), by stepping stones along the weight of the data from 0 to 1.

Each replicate is one chain, which places its own ladder as it climbs. Bennett's bridge between
neighbouring rungs gives the ratio of their normalisers, and the prior's own cancels.
"""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from scipy.special import expit, logsumexp

from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._models import Advancing, Chain, Model, new_model
from priorscope._samplers import LOG_LIKELIHOOD, STATISTICS, Stretch
from priorscope._settings import ModelSettings, SamplerSettings

REPLICATES = 8
_MICROSECONDS_FOR_A_RUNG, _ITERATIONS = 50_000, (100, 1000)
_FIRST_TUNING, _TUNING_SHARE, _TUNING_AGE = 200, 0.2, 30
_OVERLAP = 0.6  # the effective share of one rung's draws that the next can use
_LARGEST_RISE, _MOST_RUNGS, _USUAL_RUNGS = 8.0, 500, 30
_MICROSECONDS_AT_ONCE, _MOST_SECONDS = 20_000, 3600
_WIDEST_SPREAD = 1.0  # beyond it, one replicate outweighs the rest


@dataclass(frozen=True)
class Evidence:
    """The probability of the data under a model, in the data's units. `Result.evidence` makes it.

    Attributes:
        log: Its natural logarithm.
        error: The Monte Carlo standard error of that.
        replicates: The independent estimates of which it is made.
        agree: Whether those are close enough for `log` and `error` to be trusted.
        approximate: Whether it is Laplace's approximation, whose error is not known.
    """

    __module__ = "priorscope"

    log: float
    error: float
    replicates: tuple[float, ...]
    agree: bool
    approximate: bool = False

    @property
    def message(self) -> str:
        """The result in words meant for people."""
        value, low, high = (
            f"{each:,.2f}".replace("-", "−")
            for each in (self.log, min(self.replicates), max(self.replicates))
        )
        if self.approximate:
            return (
                f"The log evidence is about {value}, by Laplace's approximation at one mode. Its "
                "widths were chosen to make it high."
            )
        if self.agree:
            return f"The log evidence is {value} ± {self.error:.2f}."
        return (
            f"The log evidence may be near {value}, but its replicates disagree: they run from "
            f"{low} to {high}, and all may be too low. More effort or fewer units would help."
        )

    def __repr__(self) -> str:
        return f"<{self.message}>"


def combined(replicates: Sequence[float]) -> Evidence:
    """The mean of the probabilities, since missing a mode errs low. A lone one is Laplace's."""
    logs, count = np.array(replicates), len(replicates)
    if count == 1:
        return Evidence(replicates[0], 0.0, tuple(replicates), agree=True, approximate=True)
    jackknife = np.array([logsumexp(np.delete(logs, at)) for at in range(count)])
    return Evidence(
        log=float(logsumexp(logs) - math.log(count)),
        error=float(math.sqrt(count - 1) * jackknife.std()),
        replicates=tuple(replicates),
        agree=bool(logs.std(ddof=1) <= _WIDEST_SPREAD),
    )


def _at_weight(data: Dataset, settings: ModelSettings, weight: float) -> Model:
    return new_model(data, replace(settings, data_weight=weight)).for_evidence


def _iterations(model: Model, effort: float) -> int:
    """Of each rung. They follow from the model's size, so that the clock has no say."""
    fewest, most = _ITERATIONS
    return math.ceil(
        effort * min(max(_MICROSECONDS_FOR_A_RUNG / model.iteration_cost, fewest), most)
    )


def replicates_needed(data: Dataset, settings: ModelSettings, effort: float) -> int:
    """Raises PriorscopeError if this model has no evidence, or if it would take too long."""
    model = _at_weight(data, settings, 1)
    if model.caution:
        return 1
    seconds = 1e-6 * REPLICATES * _USUAL_RUNGS * _iterations(model, effort) * model.iteration_cost
    if seconds > _MOST_SECONDS:
        raise PriorscopeError(
            f"Its evidence would take some {seconds / 3600:.1f} CPU hours, and the limit is one. "
            "Use fewer rows or units, or less effort."
        )
    return REPLICATES


def _advance(model: Model, chain: Advancing, stretch: Stretch) -> Generator[None, None, Floats]:
    """The log-likelihood after each iteration, unless it is tuning."""
    draws = np.zeros((stretch.stop // stretch.stride, model.draw_size + STATISTICS))
    step, go_on = int(_MICROSECONDS_AT_ONCE / model.iteration_cost) + 1, np.zeros(1, dtype=np.bool_)
    for start in range(stretch.start, stretch.stop, step):
        yield
        chain.advance(
            stretch._replace(start=start, stop=min(start + step, stretch.stop)), draws, go_on
        )
    return draws[:, LOG_LIKELIHOOD]


def _rung(
    model: Model, chain: Advancing, tuning: range, iterations: int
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
    below, above = (np.clip(each - middle, -500, 500) for each in (below, above))
    return float(
        middle + brentq(lambda c: expit(below - c).sum() - expit(c - above).sum(), -600, 600)
    )


def climb(
    data: Dataset, settings: ModelSettings, effort: float, seed: Sequence[int]
) -> Iterator[float | None]:
    """One replicate, in short steps. The last gives its log evidence."""
    prior, model = (_at_weight(data, settings, weight) for weight in (0, 1))
    model.require_workable()
    if (approximate := model.approximate_evidence) is not None:
        yield approximate + model.change_of_units
        return
    rng, sampler, iterations = (
        np.random.default_rng(seed),
        SamplerSettings(),
        _iterations(model, effort),
    )
    tuning = range(_FIRST_TUNING)
    below = yield from _rung(prior, prior.new_chain(sampler, rng), tuning, iterations)
    chain, weight, total = cast(Chain, model.new_chain(sampler, rng)), 0.0, model.change_of_units
    for _ in range(_MOST_RUNGS):
        step = (higher := _next_weight(weight, below)) - weight
        chain = model.reweighted(chain, higher)
        above = yield from _rung(model, chain, tuning, iterations)
        total += _log_ratio(step * below, step * above)
        if higher == 1:
            yield total
            return
        weight, below = higher, above
        tuning = range(_TUNING_AGE, _TUNING_AGE + math.ceil(_TUNING_SHARE * iterations))
    raise PriorscopeError(
        f"The evidence was not reached in {_MOST_RUNGS} steps from the prior. Use fewer units, or "
        "a narrower prior."
    )
