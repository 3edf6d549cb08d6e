"""One sentence for an input's effect on one output."""

from dataclasses import dataclass

import numpy as np

from priorscope._analysis.bands import Band, summarise
from priorscope._analysis.effect_points import FEW_LEVELS, describe_ends, spell_point, telling_ends
from priorscope._analysis.signal import z_scores
from priorscope._analysis.steps import Steps
from priorscope._analysis.wording import with_interval
from priorscope._arrays import Floats
from priorscope._errors import quoted
from priorscope._posterior import Predictor

_CLEAR_TURN = 3.5  # standard deviations, on each side of a turn that was picked from many points
_SMALLEST_TURN = 0.1  # its smaller side, against its larger
_SMALL_SHARE = 0.2  # of the whole curve's swing


@dataclass(frozen=True, eq=False)
class Curve:
    """One input's effect on one output, and the ways to say it."""

    model: Predictor
    steps: Steps
    values: Floats  # (points, draws)
    subject: str  # the output's label
    level: float

    @property
    def typical_ends(self) -> tuple[int, int]:
        if self.steps.name in self.model.periods:
            return 0, len(self.steps.points) - 1
        return telling_ends(self.model.data, self.steps.name, self.steps.points)[0]

    def summary(self, values: Floats) -> Band:
        return summarise(values[None, None], self.level, self.model.has_mean)

    def size(self, values: Floats) -> str:
        return with_interval(self.summary(values), 0, 0)

    def excludes_zero(self, values: Floats) -> bool:
        summary = self.summary(values)
        return bool(summary.lower.item() > 0 or summary.upper.item() < 0)

    def point(self, place: int) -> str:
        return spell_point(self.model.data, self.steps.name, self.steps.points, place)

    def span(self, low: int, high: int) -> str:
        return describe_ends(self.model.data, self.steps.name, self.steps.points, (low, high))

    def change(self, low: int, high: int) -> Floats:
        return np.asarray(self.values[high] - self.values[low])


def no_effect_sentence(curve: Curve, partner: str | None) -> str:
    """For an input that cannot be told from noise. `partner` is any that goes closely with it."""
    data = curve.model.data
    name = curve.steps.name
    opening = "Given the other inputs, the" if len(data.coding.sources) > 1 else "The"
    verdict = f"{opening} effect of {quoted(name)} on {curve.subject} cannot be told from noise"
    if partner:
        verdict += f", or from that of {quoted(partner)}, which goes closely with {quoted(name)}"
    if (levels := len(data.coding.levels(name))) > 2:
        reason = "" if partner else f": chance could explain the gaps between its {levels} levels"
        return f"{verdict}{reason}."
    low, high = curve.typical_ends
    change = curve.change(low, high)
    estimate = f"{verdict}: the estimate for {curve.span(low, high)} is {curve.size(change)}"
    if not curve.excludes_zero(change):
        return f"{estimate}."
    inputs = len(data.coding.sources)
    among = f" in one of {inputs:,} inputs" if inputs > 1 else ""
    return f"{estimate}, which is a hint, but could arise by chance{among}."


def untested_sentence(curve: Curve) -> str:
    """For a method whose bands are too narrow to tell an effect from noise."""
    low, high = curve.typical_ends
    return (
        f"Taking {curve.span(low, high)} changes {curve.subject} by an estimated "
        f"{curve.size(curve.change(low, high))}, which this method cannot test against noise."
    )


def effect_sentence(curve: Curve) -> str:
    """For an input that can be told from noise."""
    if curve.model.data.coding.levels(curve.steps.name):
        return _of_levels(curve)
    return _of_number(curve)


def _one_change(curve: Curve, low: int, high: int) -> str:
    change = curve.change(low, high)
    taking = f"Taking {curve.span(low, high)} changes {curve.subject} by {curve.size(change)}"
    if curve.excludes_zero(change):
        return f"{taking}."
    return f"{taking} on average, yet {quoted(curve.steps.name)} does matter in some of the rows."


def _of_number(curve: Curve) -> str:
    """From a low value to a high one, unless the effect lies mostly beyond those."""
    low, high = curve.typical_ends
    bands = summarise(curve.values, curve.level, curve.model.has_mean)
    whole_swing = bands.lower.max() - bands.upper.min()
    spans = [(low, high), (0, len(curve.values) - 1)]
    if np.ptp(bands.mean[low : high + 1]) < _SMALL_SHARE * whole_swing:
        spans.reverse()
    for span in spans:
        if turn := _turn(curve, *span):
            return turn
        if curve.excludes_zero(curve.change(*span)):
            return _one_change(curve, *span)
    return _one_change(curve, low, high)


def _turn(curve: Curve, low: int, high: int) -> str:
    """The words for a clear peak or trough between two points, if there is one."""
    first_legs = curve.values[low : high + 1] - curve.values[low]
    second_legs = curve.values[low : high + 1] - curve.values[high]
    legs = np.array([first_legs, second_legs])
    sizes = np.abs(legs.mean(axis=-1))
    scores = z_scores(legs)
    is_turn = (scores.prod(axis=0) > 0) & (np.abs(scores).min(axis=0) > _CLEAR_TURN)
    is_turn &= sizes.min(axis=0) > _SMALLEST_TURN * sizes.max(axis=0)
    if not is_turn.any():
        return ""
    place = int(np.argmax(is_turn * sizes.min(axis=0)))
    sign = np.sign(scores[0, place])
    first, second = ("rises", "falls") if sign > 0 else ("falls", "rises")
    return (
        f"Taking {curve.span(low, low + place)}, {curve.subject} {first} by "
        f"{curve.size(sign * first_legs[place])}, and from there to {curve.point(high)} "
        f"{second} by {curve.size(sign * second_legs[place])}."
    )


def _of_levels(curve: Curve) -> str:
    """The gap between the extremes of many levels is partly luck, so then only one is named."""
    bands = summarise(curve.values, curve.level, curve.model.has_mean)
    if len(curve.values) > FEW_LEVELS:
        place = int(np.maximum(bands.lower, -bands.upper).argmax())
        if curve.excludes_zero(curve.values[place]):
            sign = np.sign(bands.mean[place])
            return (
                f"The level of {quoted(curve.steps.name)} that stands out most is "
                f"{curve.point(place)}, which puts {curve.subject} "
                f"{curve.size(sign * curve.values[place])} {'above' if sign > 0 else 'below'} "
                "the average level."
            )
    # By the ends of the intervals, since a rare level's mean can be extreme by chance.
    low = int(bands.upper.argmin())
    high = int(bands.lower.argmax())
    if low == high:
        low, high = np.argsort(bands.mean)[[0, -1]].tolist()
    return _one_change(curve, low, high)
