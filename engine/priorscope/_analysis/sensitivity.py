"""Power-scaling (Kallioinen and others, 2024): raise the prior or the likelihood to a power.

The draws are reweighted, so nothing is fitted again. No power moves a flat prior, so a bound is
tried too, by leaving out the draws nearest to it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy.special import softmax, stdtrit

from priorscope._analysis.arviz import array_stats
from priorscope._analysis.effects import effect_draws
from priorscope._analysis.following import EffectSize, Followed
from priorscope._analysis.scoring import in_batches, pareto_limit, smoothed_log_weights
from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._posterior import Model

POWERS = (0.8, 1.25)  # of the prior, at which means are given
NOTABLE_SHIFT = 0.3  # standard deviations for each doubling: about the authors' distance of 0.05
INTERVAL_REACH = 1.645  # standard deviations, from the mean to either end of a 90% interval
_NEAR_ONE = (0.99, 1.01)
_TIGHTEST_BOUND = 0.8
_FEWEST_KEPT = 0.25
_FALSE_ALARMS = 0.01
_CONFLICTING_GAP = 3  # standard errors, between the prior's centre and the data's
_SMALLEST_SHARE = 0.15  # of the precision, that the prior or the data are taken to give


class Diagnosis(StrEnum):
    CONFLICT = "prior-data conflict"
    WEAK_DATA = "strong prior, weak data"
    PRIOR = "sensitive to the prior"
    BOUND = "sensitive to the bound"
    UNCLEAR = "too few draws to tell"
    NONE = "none found"


class Movement(NamedTuple):
    """A change in posterior standard deviations, as a power or the bound doubles."""

    size: float
    error: float  # from Monte Carlo
    is_real: bool  # whether it is beyond that error

    @property
    def is_notable(self) -> bool:
        return self.is_real and abs(self.size) > NOTABLE_SHIFT

    @property
    def is_unclear(self) -> bool:
        """Whether Monte Carlo error could have made a notable change, or could be hiding one."""
        return not self.is_real and max(abs(self.size), self.error) + self.error > NOTABLE_SHIFT


class Response(NamedTuple):
    """How a quantity's posterior moves as a power, or the bound, doubles."""

    shift: Movement  # of its mean
    stretch: Movement  # of each end of its 90% interval, away from the mean
    distance: float = math.nan  # the cumulative Jensen-Shannon distance

    @property
    def notable_size(self) -> float:
        """That of its larger notable movement, or zero."""
        return max(abs(move.size) if move.is_notable else 0 for move in (self.shift, self.stretch))

    @property
    def gap(self) -> float:
        """At least how many standard errors apart the prior and the data are, if both are normal.

        If the prior gives a share s of the precision, doubling its power shifts the mean by
        log(2) √(s (1 − s)) times that gap, and shrinks the standard deviation by log(2) s / 2.
        """
        margins = np.array([2, -2]) * self.stretch.error
        shares = -(self.stretch.size + margins) / (INTERVAL_REACH * math.log(2) / 2)
        share = np.clip(np.clip(0.5, *shares), _SMALLEST_SHARE, 1 - _SMALLEST_SHARE)
        shift = abs(self.shift.size) - 2 * self.shift.error
        return float(shift / (math.log(2) * math.sqrt(share * (1 - share))))

    @property
    def is_unclear(self) -> bool:
        return self.shift.is_unclear or self.stretch.is_unclear


_UNMEASURED = Movement(math.nan, math.nan, False)
UNKNOWN = Response(_UNMEASURED, _UNMEASURED)


@dataclass(frozen=True)
class Sensitivity:
    """How one quantity depends on the prior, the likelihood and the bound."""

    kind: str  # "prediction", "effect" or "followed"
    label: str
    output: int
    mean: float
    sd: float
    scaled_means: tuple[float, ...]  # at `POWERS`, or NaN if reweighting cannot reach so far
    prior: Response
    likelihood: Response
    bound: Response

    @property
    def diagnosis(self) -> Diagnosis:
        """It rests on the movements that the view draws, so that words and plot agree."""
        if self.prior.notable_size:
            return self._of_the_prior
        if self.bound.notable_size:
            return Diagnosis.BOUND
        is_unclear = self.prior.is_unclear or self.bound.is_unclear
        return Diagnosis.UNCLEAR if is_unclear else Diagnosis.NONE

    @property
    def _of_the_prior(self) -> Diagnosis:
        shift = self.prior.shift
        stretch = self.prior.stretch
        is_opposed = shift.size * self.likelihood.shift.size < 0
        if shift.is_notable and is_opposed and self.prior.gap > _CONFLICTING_GAP:
            return Diagnosis.CONFLICT
        # The source that narrows the posterior more is the one that gives it more precision.
        if stretch.is_notable and stretch.size < min(self.likelihood.stretch.size, 0):
            return Diagnosis.PRIOR if self.likelihood is UNKNOWN else Diagnosis.WEAK_DATA
        return Diagnosis.PRIOR

    @property
    def is_moved(self) -> bool:
        return self.diagnosis not in (Diagnosis.NONE, Diagnosis.UNCLEAR)

    @property
    def response(self) -> Response:
        """The one that its diagnosis speaks of."""
        return self.bound if self.diagnosis is Diagnosis.BOUND else self.prior


class _Scaling:
    """What depends on the draws alone, and not on the quantity."""

    def __init__(self, model: Model, draws: Floats, agree: bool, quantities: int) -> None:
        batches = in_batches(draws, agree)
        self.draws = batches.reshape(-1, draws.shape[-1])
        self._batches = len(batches)
        self._multiple = stdtrit(len(batches) - 1, 1 - _FALSE_ALARMS / (2 * quantities))
        self._log_prior = model.log_prior(self.draws)
        self._log_likelihood = model.settings.data_weight * model.log_likelihoods(self.draws)
        tilted = np.outer(1 - np.array(POWERS), self._log_prior)
        log_weights, pareto_k = smoothed_log_weights(tilted, 1, len(draws))
        is_sound = pareto_k[:, None] <= pareto_limit(len(self.draws))
        self._weights = np.where(is_sound, softmax(log_weights, axis=1), np.nan)
        self._bound_score = None
        if (shares := model.shares_of_bound(self.draws)) is not None:
            tighter = min(max(_TIGHTEST_BOUND, np.quantile(shares, _FEWEST_KEPT)), 1 - 1e-9)
            is_kept = shares <= tighter
            self._bound_score = is_kept / max(is_kept.mean(), 1e-9) / math.log(tighter)

    def _movement(self, values: Floats, score: Floats) -> Movement:
        """The derivative of a mean is its covariance with the score."""
        terms = math.log(2) * values * (score - score.mean())
        by_batch = terms.reshape(self._batches, -1).mean(axis=1)
        size = float(by_batch.mean())
        error = float(by_batch.std(ddof=1) / self._batches**0.5)
        return Movement(size, error, bool(abs(size) > self._multiple * error))

    def _response(self, z: Floats, score: Floats) -> Response:
        reach = INTERVAL_REACH * (z**2 - z.var()) / 2
        return Response(self._movement(z, score), self._movement(reach, score))

    def _powered(self, z: Floats, log_density: Floats) -> Response:
        distance = 0.0
        if np.ptp(log_density) and np.ptp(z):
            weights = (softmax((power - 1) * log_density)[None] for power in _NEAR_ONE)
            with np.errstate(all="ignore"):
                distance = float(array_stats().power_scale_sense(z[None], *weights, *_NEAR_ONE))
        return self._response(z, log_density)._replace(distance=distance)

    def of(self, kind: str, label: str, output: int, values: Floats, is_joint: bool) -> Sensitivity:
        """`is_joint` if the values belong to the curves whose likelihoods the draws record."""
        stop_if_cancelled()
        mean = float(values.mean())
        sd = float(values.std())
        z = (values - mean) / (sd or 1)
        return Sensitivity(
            *(kind, label, output, mean, sd),
            scaled_means=tuple((self._weights @ values).tolist()),
            prior=self._powered(z, self._log_prior),
            likelihood=self._powered(z, self._log_likelihood) if is_joint else UNKNOWN,
            bound=UNKNOWN if self._bound_score is None else self._response(z, self._bound_score),
        )


def _effects(
    model: Model, draws: Floats, followed: Followed | None
) -> Iterator[tuple[str, str, Floats]]:
    """The kind, the label and the (outputs, draws) of anything followed, then of each effect."""
    if followed:
        yield "followed", followed.label, followed.values(model, draws)
    for found in effect_draws(model, draws, model.data.coding.sources):
        for size in EffectSize.all_of(model.data, found.steps.name, found.steps.points):
            if not (followed and size.label == followed.label):
                yield "effect", size.label, size.along(found.curve)


def sensitivities(
    model: Model, draws: Floats, few_draws: Floats, agree: bool, followed: Followed | None
) -> list[Sensitivity]:
    """Of any followed quantity, of each input's effect, and of the predictions at the probes.

    Both sets of draws are (chains, draws, width). The few serve where every row is visited.
    """
    data = model.data
    outputs = data.distinct_outputs
    effects = list(
        _effects(model, in_batches(few_draws, agree).reshape(-1, draws.shape[-1]), followed)
    )
    count = (len(effects) + len(data.probes)) * len(outputs)
    scaling = _Scaling(model, few_draws, agree, count)
    found = [
        scaling.of(kind, label, output, values[output], model.holds_function)
        for kind, label, values in effects
        for output in outputs
    ]
    scaling = _Scaling(model, draws, agree, count)
    predictions = model.at_probes(scaling.draws)
    for probe in np.argsort(data.probes[:, 0], kind="stable"):
        label = _probe_label(data, data.probes[probe])
        for output in outputs:
            found.append(scaling.of("prediction", label, output, predictions[probe, output], True))
    return found


def _probe_label(data: Dataset, point: Floats) -> str:
    if len(data.coding.sources) == 1:
        return data.coding.describe(data.coding.sources[0], point)
    return f"row {data.train.numbers[(data.train.inputs == point).all(axis=1).argmax()]}"
