"""Whether the data conflict with a belief. The posterior of the model without beliefs decides.

For a belief along a stretch, the question is whether that posterior is sure of some one fall,
bend or excursion, among the data, that the belief forbids.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from priorscope._analysis.drawn_curves import Curves, DrawnCurves
from priorscope._analysis.following import InScenarios
from priorscope._analysis.wording import interval
from priorscope._arrays import Floats, Ints
from priorscope._beliefs import (
    STEPS,
    Belief,
    Bound,
    Length,
    Ruler,
    Shape,
    Size,
    Value,
    ValueTerm,
    domain_of,
    lines_among_data,
    range_of,
    scenario_at,
    term_of,
)

# The most telling of hundreds of related contrasts is chosen, so two sd would often cry wolf.
_SURE_SDS = 3.0
_LEANING_SDS = 2.0
_SURE_SHARE = 0.99
_SLIGHT = 0.02  # of the target's standard deviation, or of certainty, or on the link scale
_RARE = 0.01  # a two-sided tail probability
_UNUSUAL = 0.05  # likewise
_DATA_BLAMED = 3.0  # if they make a belief so many times rarer than the plain prior did
_NARROWED = 0.5  # or if they leave only this share of its spread
_MOST_NAMED = 3  # other inputs, in a sentence
FAR_FACTOR = 3.0  # from a stated size or length


class Verdict(NamedTuple):
    is_conflict: bool
    sentence: str


AGREEMENT = Verdict(False, "The data do not conflict with it.")


def _against(finding: str, is_sure: bool = True) -> Verdict:
    verdict = "conflict with it" if is_sure else "lean against it, but are not sure"
    return Verdict(is_sure, f"The data {verdict}: without beliefs, {finding}.")


def with_band(values: Floats) -> str:
    return interval(*np.quantile(values, [0.5, 0.025, 0.975]).tolist())


def _breaches(belief: Bound | Shape) -> tuple[Floats, Ints]:
    """Weights on the steps of a line, as (breaches, STEPS), whose sum the belief keeps at most 0.

    Each comes with the steps at its two ends.
    """
    if isinstance(belief, Bound):
        return np.eye(STEPS), np.arange(STEPS).repeat(2).reshape(-1, 2)
    ends = np.column_stack(np.triu_indices(STEPS, belief.order))
    steps = np.eye(STEPS)
    if belief.order == 1:
        return belief.sign * (steps[ends[:, 0]] - steps[ends[:, 1]]), ends
    ends = ends[ends.sum(axis=1) % 2 == 0]
    return belief.sign * (steps[ends.sum(axis=1) // 2] - steps[ends].mean(axis=1)), ends


class _Breach(NamedTuple):
    sureness: float  # in standard deviations
    line: int
    place: int  # among the breaches


def _surest(heights: Floats, weights: Floats, allowed: float) -> _Breach:
    """The weighted sum of `heights`, (STEPS, lines, draws), that is most surely over a limit."""
    surest = _Breach(-math.inf, 0, 0)
    for line in range(heights.shape[1]):
        excess = weights @ heights[:, line] - allowed
        sureness = (excess.mean(axis=1) - _SLIGHT) / (excess.std(axis=1) + 1e-12)
        sureness[~((excess > 0).mean(axis=1) >= _SURE_SHARE)] = -math.inf
        place = int(np.nan_to_num(sureness, nan=-math.inf).argmax())
        surest = max(surest, _Breach(float(sureness[place]), line, place))
    return surest


def _finding(belief: Bound | Shape, plain: DrawnCurves, points: Floats, amounts: Floats) -> str:
    """`points` are the two ends of the breach, and `amounts` its size in each draw."""
    data = plain.data
    label = data.output_label(belief.output)
    if isinstance(belief, Bound):
        return f"{label} is {with_band(amounts)} at {data.place_label(points[0])}"
    first, last = (
        data.coding.spell(belief.input, at, 3)
        for at in data.coding.values_along(belief.input, points)
    )
    where = f"from {belief.input} = {first} to {last}"
    others = [name for name in data.coding.sources if name != belief.input]
    if len(others) > _MOST_NAMED:
        where += ", with the other inputs as in one of the rows"
    elif others:
        where += f", at {', '.join(data.coding.describe(name, points[0]) for name in others)}"
    if belief.order == 1:
        return f"{label} {'falls' if belief.sign > 0 else 'rises'} by {with_band(amounts)} {where}"
    way = "above" if belief.sign > 0 else "below"
    return f"{label} bends {with_band(amounts)} {way} a straight line {where}"


def _verdict_along(belief: Bound | Shape, plain: DrawnCurves) -> Verdict:
    data = plain.data
    if belief.input:
        low, high = domain_of(data, belief.input, belief.span)
        lowest, highest = range_of(data, belief.input)
        if low >= highest or high <= lowest:
            return Verdict(False, "No data lie in its stretch, so they cannot conflict with it.")
    lines = lines_among_data(data, belief)
    predictions = plain.along(lines)
    link = plain.likelihood.link(belief.output)
    own = predictions[:, :, belief.output]
    levels = link.levels(predictions.reshape(-1, *predictions.shape[2:])).reshape(own.shape)
    weights, ends = _breaches(belief)
    # Near certainty a breach is plainer as a probability, and elsewhere on the link scale.
    tests = [(own / link.unit, weights, 0.0), (levels, weights, 0.0)]
    if isinstance(belief, Bound):
        tests = [
            (heights, sign * weights, sign * float(limit))
            for sign, end in ((-1, belief.low), (1, belief.high))
            for heights, limit in ((own / link.unit, end / link.unit), (levels, link.level_of(end)))
            if math.isfinite(limit)
        ]
    elif belief.order == 2:
        tests = tests[:1]
    breach = max((_surest(*test) for test in tests), default=_Breach(0.0, 0, 0))
    if not breach.sureness > _LEANING_SDS:
        return AGREEMENT
    amounts = weights[breach.place] @ own[:, breach.line]
    finding = _finding(belief, plain, lines[ends[breach.place], breach.line], amounts)
    return _against(finding, breach.sureness > _SURE_SDS)


def _rarity(term: ValueTerm, predictions: Floats) -> float:
    """The two-sided probability of a gap as wide as that between the belief and these curves."""
    quantities = term.quantities(predictions).ravel()
    low, high = term.limits
    below = np.mean(ndtr((high - quantities) * term.precision**0.5))
    above = np.mean(ndtr((quantities - low) * term.precision**0.5))
    return float(2 * min(below, above))


def values_of(belief: Value, curves: DrawnCurves) -> Floats:
    """As `contrast` has them: averaged over all the rows, and not only those that were judged."""
    scenarios = tuple(scenario_at(curves.data, place) for place in belief.places)
    return np.asarray(InScenarios(scenarios).values(curves.model, curves.draws)[belief.output])


def _verdict_at(belief: Value, plain: DrawnCurves, plain_prior: Callable[[], Curves]) -> Verdict:
    term = term_of(belief, plain.data, plain.likelihood.link(belief.output))
    assert isinstance(term, ValueTerm)
    after = plain.predict(term.points)
    rarity = _rarity(term, after)
    if not rarity < _UNUSUAL:
        return AGREEMENT
    before = plain_prior().predict(term.points)
    is_narrowed = np.std(term.quantities(after)) < _NARROWED * np.std(term.quantities(before))
    if not is_narrowed and rarity * _DATA_BLAMED > _rarity(term, before):
        return Verdict(False, "The data say little about it, but the prior alone is against it.")
    what = "difference" if belief.is_contrast else "value"
    return _against(f"the {what} is {with_band(values_of(belief, plain))}", rarity < _RARE)


def scales_of(belief: Size | Length, curves: Curves) -> Floats:
    """Each curve's size, or its length."""
    names = [belief.input] if isinstance(belief, Length) else []
    ruler = Ruler.of(curves.data, names, curves.rows)
    own = curves.predict(ruler.points)[:, belief.output]
    return ruler.lengths(own, names[0]) if names else ruler.sizes(own)


def _verdict_on_scale(belief: Size | Length, plain: DrawnCurves) -> Verdict:
    found = scales_of(belief, plain)
    ratios = found / belief.amount
    if max(np.mean(ratios > FAR_FACTOR), np.mean(ratios < 1 / FAR_FACTOR)) < 1 - _RARE / 2:
        return AGREEMENT
    what = "varies by" if isinstance(belief, Size) else "changes over a distance of"
    return _against(f"the curve {what} {with_band(found[np.isfinite(found)])}")


def verdict_on(belief: Belief, plain: DrawnCurves, plain_prior: Callable[[], Curves]) -> Verdict:
    """`plain` is the posterior without beliefs. Its prior is drawn only if it is needed."""
    if isinstance(belief, Value):
        return _verdict_at(belief, plain, plain_prior)
    if isinstance(belief, Size | Length):
        return _verdict_on_scale(belief, plain)
    assert isinstance(belief, Bound | Shape)
    return _verdict_along(belief, plain)
