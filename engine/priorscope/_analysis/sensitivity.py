"""Power-scaling (Kallioinen and others, 2024): raise the prior or the likelihood to a power.

The draws are reweighted, so nothing is fitted again. No power moves a flat prior, so a bound is
tried too, by leaving out the draws nearest to it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy.special import softmax, stdtrit

from priorscope._analysis.arviz import array_stats
from priorscope._analysis.following import EffectSize, Followed
from priorscope._analysis.scoring import in_batches, pareto_limit, smoothed_log_weights
from priorscope._analysis.wording import with_error
from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._models import Model

POWERS = (0.8, 1.25)  # of the prior, at which means are given
_NEAR_ONE = (0.99, 1.01)
_NOTABLE_DISTANCE = 0.05  # the authors' threshold
NOTABLE_SHIFT = 0.3  # standard deviations for each doubling, which is about the same
_TIGHTEST_BOUND, _FEWEST_KEPT = 0.8, 0.25
_FALSE_ALARMS = 0.01


class Diagnosis(StrEnum):
    CONFLICT = "prior-data conflict"
    WEAK_DATA = "strong prior, weak data"
    PRIOR = "sensitive to the prior"  # where the likelihood cannot be scaled
    BOUND = "sensitive to the bound"
    UNCLEAR = "too few draws to tell"
    NONE = "none found"


class Response(NamedTuple):
    """How a quantity's posterior moves as a power, or the bound, doubles."""

    shift: float  # of its mean, in its standard deviations
    error: float  # the Monte Carlo error of that
    widening: float  # of its standard deviation, as a share
    is_real: bool  # whether either change is beyond Monte Carlo error
    distance: float = math.nan  # the cumulative Jensen-Shannon distance

    @property
    def size(self) -> float:
        return max(abs(self.shift), abs(self.widening)) * self.is_real

    @property
    def is_unclear(self) -> bool:
        """Whether Monte Carlo error could be hiding a notable shift."""
        return not self.is_real and max(abs(self.shift), self.error) + self.error > NOTABLE_SHIFT


UNKNOWN = Response(math.nan, math.nan, math.nan, False)


@dataclass(frozen=True)
class Sensitivity:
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
        if self.prior.is_real and self.prior.distance > _NOTABLE_DISTANCE:
            if self.likelihood is UNKNOWN:
                return Diagnosis.PRIOR
            is_informed = self.likelihood.distance > _NOTABLE_DISTANCE
            return Diagnosis.CONFLICT if is_informed else Diagnosis.WEAK_DATA
        if self.bound.size > NOTABLE_SHIFT:
            return Diagnosis.BOUND
        is_unclear = self.prior.is_unclear or self.bound.is_unclear
        return Diagnosis.UNCLEAR if is_unclear else Diagnosis.NONE


class _Scaling:
    """What depends on the draws alone, and not on the quantity."""

    def __init__(self, model: Model, draws: Floats, agree: bool, quantities: int) -> None:
        batches = in_batches(draws, agree)
        self.draws, self._batches = batches.reshape(-1, draws.shape[-1]), len(batches)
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

    def _response(self, z: Floats, score: Floats) -> Response:
        """The derivative of a mean is its covariance with the score."""
        terms = math.log(2) * np.array([z, (z**2 - z.var()) / 2]) * (score - score.mean())
        by_batch = terms.reshape(2, self._batches, -1).mean(axis=2)
        changes, errors = by_batch.mean(axis=1), by_batch.std(axis=1, ddof=1) / self._batches**0.5
        is_real = bool((np.abs(changes) > self._multiple * errors).any())
        return Response(float(changes[0]), float(errors[0]), float(changes[1]), is_real)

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
        mean, sd = float(values.mean()), float(values.std())
        z = (values - mean) / (sd or 1)
        return Sensitivity(
            *(kind, label, output, mean, sd),
            scaled_means=tuple((self._weights @ values).tolist()),
            prior=self._powered(z, self._log_prior),
            likelihood=self._powered(z, self._log_likelihood) if is_joint else UNKNOWN,
            bound=UNKNOWN if self._bound_score is None else self._response(z, self._bound_score),
        )


def sensitivities(
    model: Model, draws: Floats, few_draws: Floats, agree: bool, followed: Followed | None
) -> list[Sensitivity]:
    """Of any followed quantity, of each input's effect, and of the predictions at the probes.

    Both sets of draws are (chains, draws, width). The few serve where every row is visited.
    """
    data, outputs = model.data, model.data.distinct_outputs
    chosen: list[tuple[str, Followed]] = [("followed", followed)] if followed else []
    effects = (each for name in data.coding.sources for each in EffectSize.all_of(data, name))
    chosen += [
        ("effect", each) for each in effects if not (followed and each.label == followed.label)
    ]
    count = (len(chosen) + len(data.probes)) * len(outputs)
    scaling, found = _Scaling(model, few_draws, agree, count), []
    for kind, each in chosen:
        values = each.values(model, scaling.draws)
        found += [
            scaling.of(kind, each.label, at, values[at], model.holds_function) for at in outputs
        ]
    scaling = _Scaling(model, draws, agree, count)
    predictions = model.at_probes(scaling.draws)
    for probe in np.argsort(data.probes[:, 0], kind="stable"):
        label = _probe_label(data, data.probes[probe])
        found += [
            scaling.of("prediction", label, at, predictions[probe, at], True) for at in outputs
        ]
    return found


def _probe_label(data: Dataset, point: Floats) -> str:
    if len(data.coding.sources) == 1:
        return data.coding.describe(data.coding.sources[0], point)
    return f"row {data.train.numbers[(data.train.inputs == point).all(axis=1).argmax()]}"


_OPENINGS = {
    Diagnosis.CONFLICT: "There are signs of prior-data conflict: the two pull apart on",
    Diagnosis.WEAK_DATA: "The prior, more than the data, decides",
    Diagnosis.PRIOR: "The prior matters to",
    Diagnosis.BOUND: "The bound matters to",
}


def sensitivity_sentence(data: Dataset, found: Sequence[Sensitivity]) -> str:
    """On the followed quantity, if there is one."""
    chosen = [each for each in found if each.kind == "followed"] or found
    is_followed = chosen is not found
    moved = [each for each in chosen if each.diagnosis in _OPENINGS]
    if not moved:
        levers = "the prior's power" + ("" if found[0].bound is UNKNOWN else " or the bound")
        subject = f"the answer for {chosen[0].label}"
        if unclear := sum(each.diagnosis is Diagnosis.UNCLEAR for each in chosen):
            subject = (
                subject if is_followed else f"{unclear} of {len(found)} predictions and effects"
            )
            doubt = f"These draws are too few to tell whether {levers} moves {subject}."
            return f"{doubt} A sweep would show it."
        subject = subject if is_followed else "any prediction or effect"
        return f"A small change in {levers} hardly moves {subject}."

    def response(each: Sensitivity) -> Response:
        return each.bound if each.diagnosis is Diagnosis.BOUND else each.prior

    worst = max(moved, key=lambda each: response(each).size * each.sd)
    alike, change = sum(each.diagnosis is worst.diagnosis for each in moved), response(worst)
    subject = "this answer" if is_followed else f"{alike} of {len(found)} predictions and effects"
    lever = "bound" if worst.diagnosis is Diagnosis.BOUND else "prior's power"
    what = f"{data.output_label(worst.output)} for {worst.label}"
    if abs(change.shift) < abs(change.widening):
        verb = "widen" if change.widening > 0 else "narrow"
        how = f"{verb} the posterior of {what} by {abs(change.widening):.0%}"
    else:
        shift = with_error(change.shift * worst.sd, change.error * worst.sd)
        how = f"move {what} by {shift}, or {abs(change.shift):.1f} standard deviations"
    opening = f"{_OPENINGS[worst.diagnosis]} {subject}."
    return f"{opening} At this rate, doubling the {lever} would {how}."
