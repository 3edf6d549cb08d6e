"""Confirm a verdict of convergence from further independent starts.

Four chains can agree because all four fell into one mode. So before a run is called converged,
short chains, the scouts, start from new random points. Nearly always each soon makes draws like
the run's own, and is dropped. A scout that settles elsewhere, and fits the data as well as some of
the run's draws do, has found a mode that the run missed. One that only lingers in such a place
shows that there are modes to miss, and many more scouts are then sent.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtri

from priorscope._analysis import monitored_values
from priorscope._arrays import Flags, Floats
from priorscope._inference.base import Stream, Stretch
from priorscope._inference.building import new_inference
from priorscope._inference.snapshot import Snapshot, Standing
from priorscope._posterior import LOG_LIKELIHOOD, Model
from priorscope._settings import SamplerSettings

# Chains and scouts together. The usual number misses a mode that keeps a third of all starts once
# in 650 runs. The larger one does as well with a mode that keeps a tenth.
USUAL_STARTS = 16
STARTS_IN_DOUBT = 64
_SETTLING_DRAWS = 8  # a scout passes through other modes on the way to its own
_JUDGED_DRAWS = 16
_SPREAD_OF_INDEPENDENT_DRAWS = 1 / math.sqrt(_JUDGED_DRAWS)
_MOST_SPREADS = 4.0  # a scout in the same mode is within this 19 times in 20, and is judged again
_JUDGEMENTS_FOR_DOUBT = 3  # at which a scout was elsewhere, and fitted well
_FEWEST_JUDGEMENTS = 8  # before a scout is taken to have settled elsewhere
_DRAWS_IN_AUTOCORRELATION_TIME = 8


def _normal_scores(ordered: Floats, values: Floats) -> Floats:
    """Each quantity's values as normal quantiles of their ranks among its `ordered` ones."""
    ranks = [
        np.searchsorted(known, new, "left") + np.searchsorted(known, new, "right")
        for known, new in zip(ordered, values, strict=True)
    ]
    return np.asarray(ndtri((np.array(ranks) + 1) / (2 * ordered.shape[1] + 2)))


@dataclass(frozen=True, eq=False)
class Territory:
    """What a short stretch of a run's chains looks like, and how long a scout may take to match.

    A stretch is summed up by the mean normal score of each quantity on which convergence is judged.
    """

    ordered: Floats  # (quantities, draws): the run's values, sorted
    centres: Floats  # (quantities,): the mean of that summary over the run's own stretches
    spreads: Floats  # and its standard deviation
    lowest_log_likelihood: float
    stride: int  # iterations between the draws of a stretch
    most_draws: int  # of a scout

    @classmethod
    def of(cls, run: Snapshot) -> "Territory":
        assert run.check
        chains, count, _ = run.draws.shape
        autocorrelation_time = chains * count / run.check.ess  # in kept draws
        spacing = round(autocorrelation_time / _DRAWS_IN_AUTOCORRELATION_TIME)
        spacing = max(1, min(spacing, count // (2 * _JUDGED_DRAWS)))
        values = monitored_values(run.model, run.draws[:, ::spacing])
        ordered = np.sort(values.reshape(len(values), -1))
        stretches = sliding_window_view(_normal_scores(ordered, values), _JUDGED_DRAWS, axis=2)
        summaries = stretches[:, :, :: _JUDGED_DRAWS // 4].mean(axis=3)
        stride = spacing * run.sampling.stride
        # A scout that takes a chain's place must have had a whole warm-up.
        judgements = max(_FEWEST_JUDGEMENTS, math.ceil(run.warmup_length / stride / _JUDGED_DRAWS))
        return cls(
            ordered=ordered,
            centres=summaries.mean(axis=(1, 2)),
            spreads=summaries.std(axis=(1, 2)).clip(_SPREAD_OF_INDEPENDENT_DRAWS),
            lowest_log_likelihood=float(run.draws[..., LOG_LIKELIHOOD].min()),
            stride=stride,
            most_draws=_SETTLING_DRAWS + judgements * _JUDGED_DRAWS,
        )

    def holds(self, model: Model, stretch: Floats) -> bool:
        """Whether some successive draws, as (draws, width), look like the run's own."""
        values = monitored_values(model, stretch[None])[:, 0]
        summary = _normal_scores(self.ordered, values).mean(axis=1)
        return bool((np.abs(summary - self.centres) <= _MOST_SPREADS * self.spreads).all())


class Scout:
    """One further start. Only one thread may advance it at a time."""

    def __init__(
        self, model: Model, sampler: SamplerSettings, territory: Territory, number: int
    ) -> None:
        """Chains and scouts are numbered in one series, which gives each its random stream."""
        self.has_ended = False
        self.in_missed_mode: Stream | None = None  # its chain, if it ended in one
        self._chain: Stream | None = None
        self._model = model
        self._sampler = sampler
        self._territory = territory
        self._number = number
        self._iteration = 0
        self._judgements_elsewhere = 0
        self._judged_at = _SETTLING_DRAWS + _JUDGED_DRAWS  # in draws
        self._draws = np.empty((0, 0))

    def advance(self, most_iterations: int, abandon: Flags) -> None:
        """Go on by so many iterations, or as far as the next judgement if that is nearer."""
        if self._chain is None:
            seed = np.random.SeedSequence(self._sampler.seed, spawn_key=[self._number])
            self._chain = new_inference(self._model, self._sampler).start(
                np.random.default_rng(seed)
            )
            self._draws = np.zeros((self._territory.most_draws, self._model.blocks.width))
        stride = self._territory.stride
        stop = min(self._iteration + most_iterations, self._judged_at * stride)
        self._chain.advance(Stretch(self._iteration, stop, stride, True), self._draws, abandon)
        self._iteration = stop
        if stop == self._judged_at * stride and not abandon[0]:
            self._judge()

    @property
    def has_lingered(self) -> bool:
        """Whether it spent some time away from the run's chains, while fitting the data well."""
        return self._judgements_elsewhere >= _JUDGEMENTS_FOR_DOUBT

    def _judge(self) -> None:
        stretch = self._draws[self._judged_at - _JUDGED_DRAWS : self._judged_at]
        if self._territory.holds(self._model, stretch):
            self._end(has_found_mode=False)
            return
        fits_well = stretch[:, LOG_LIKELIHOOD].mean() >= self._territory.lowest_log_likelihood
        self._judgements_elsewhere += bool(fits_well)
        if self._judged_at < self._territory.most_draws:
            self._judged_at += _JUDGED_DRAWS
        else:
            self._end(has_found_mode=bool(fits_well) and self.has_lingered)

    def _end(self, has_found_mode: bool) -> None:
        self._draws = np.empty((0, 0))
        self.in_missed_mode = self._chain if has_found_mode else None
        self._chain = None
        self.has_ended = True


def scout_numbers(model: Model, sampler: SamplerSettings, starts: int = USUAL_STARTS) -> range:
    """Independent draws have no start, and many chains are starts enough."""
    return range(0) if model.draws_exactly else range(sampler.chains, starts)


class Scouting:
    """The scouts of one run. What they find does not depend on the order in which they finish."""

    def __init__(self, run: Snapshot) -> None:
        territory = Territory.of(run)
        numbers = scout_numbers(run.model, run.sampler, STARTS_IN_DOUBT)
        self._scouts = [Scout(run.model, run.sampler, territory, number) for number in numbers]
        self._usual = self._scouts[: len(scout_numbers(run.model, run.sampler))]
        self._at_once = run.sampler.chains
        self._busy: set[Scout] = set()
        self._standing = run.standing

    def _awaited(self) -> list[Scout]:
        """The scouts still out, apart from those after one that has found a missed mode."""
        is_in_doubt = any(scout.has_lingered for scout in self._usual)
        awaited = []
        for scout in self._scouts if is_in_doubt else self._usual:
            if scout in self._busy or not scout.has_ended:
                awaited.append(scout)
            elif scout.in_missed_mode:
                break
        return awaited

    @property
    def is_over(self) -> bool:
        return not self._awaited()

    def claim(self) -> Callable[[int, Flags], None] | None:
        for scout in self._awaited()[: self._at_once]:
            if scout not in self._busy:
                self._busy.add(scout)
                return partial(self._advance, scout)
        return None

    def _advance(self, scout: Scout, most_iterations: int, abandon: Flags) -> None:
        scout.advance(most_iterations, abandon)
        self._busy.remove(scout)

    def conclude(self, streams: list[Stream]) -> Standing:
        """A scout in a missed mode takes a chain's place, so that later checks see both modes."""
        for scout in self._scouts:
            if scout.in_missed_mode:
                streams[-1] = scout.in_missed_mode
                return with_missed_mode(self._standing)
        return self._standing


def with_missed_mode(standing: Standing) -> Standing:
    """The standing of chains that agreed, once a scout has settled elsewhere."""
    assert standing.check
    return replace(standing, is_settled=False, check=replace(standing.check, has_missed_mode=True))
