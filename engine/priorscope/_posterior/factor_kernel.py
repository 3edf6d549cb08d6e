"""The beliefs' factor, given a function's outputs at their points. Its twin is in `_beliefs`."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from priorscope._arrays import Floats
from priorscope._beliefs import LineTerm, Term, ValueTerm
from priorscope._compiled import (
    LANES,
    Lanes,
    clear,
    exp,
    fill,
    if_less,
    inlined,
    kernel,
    larger,
    load,
    log,
    outlined,
    padded,
    smaller,
    store,
    total,
    workspace,
)
from priorscope._likelihoods import LinkKind

_HIGHEST_EXPONENT = 200.0
_NEAREST_CERTAINTY = 1e-15
_AMONG_CLASSES = -1

_TERM = np.dtype(
    [
        ("first", np.int64),  # of its points. Each term begins a new set of lanes.
        ("stop", np.int64),
        ("lines", np.int64),  # or 0 for a value
        ("output", np.int64),
        ("source", np.int64),
        ("gain", float),
        ("inverse", np.int64),  # the kind of link to undo, to get heights from levels
        ("offset", float),  # under a log link, a height is exp(offset + spread × level)
        ("spread", float),
        ("links_the_mean", np.int64),  # whether the mean of its heights is turned into a level
        ("stencil", float, 3),
        ("low", float),
        ("high", float),
        ("precision", float),
        ("quantity", float),  # of a value, as last evaluated
    ]
)


class Factor(NamedTuple):
    terms: Any  # records of _TERM
    shares: Floats  # (1, points): a value's own, and along lines 1 where a stencil begins
    heights: Floats  # (1, points): what a term weighs, which is a level or a prediction
    slopes: Floats  # (m, points): of each height, in each output
    pulls: Floats  # (1, points): along lines, each excess; for a value, ∂ quantity / ∂ height
    to_heights: Floats  # (1, points): the gradient of the log factor


def laid_out(terms: Sequence[Term]) -> Floats:
    """The terms' points in one table. Each term's are padded with its last, to whole lanes."""
    parts = [term.points for term in terms]
    padding = [((0, padded(len(part)) - len(part)), (0, 0)) for part in parts]
    return np.concatenate([np.pad(*pair, mode="edge") for pair in zip(parts, padding, strict=True)])


def _fill_record(record: Any, term: Term, shares: Floats) -> None:
    link = term.link
    record["output"] = link.output
    record["source"] = _AMONG_CLASSES if link.source is None else link.source
    record["gain"] = link.gain
    record["offset"] = link.centre - math.log(link.unit)
    record["spread"] = link.spread
    record["low"], record["high"] = term.limits
    record["precision"] = term.precision
    if isinstance(term, LineTerm):
        record["lines"] = term.lines
        record["inverse"] = link.kind if term.order == 2 else LinkKind.IDENTITY
        record["stencil"][: term.order + 1] = term.stencil
        shares[: len(term.points) - term.order * term.lines] = 1.0
    elif isinstance(term, ValueTerm):
        is_one_level = len(term.points) == 1
        record["inverse"] = LinkKind.IDENTITY if is_one_level else link.kind
        record["links_the_mean"] = not term.belief.is_contrast
        shares[: len(term.points)] = term.shares


def new_factor(terms: Sequence[Term], outputs: int) -> Factor:
    """For the points that `laid_out` gives, and a function with so many outputs."""
    records = np.zeros(len(terms), _TERM)
    sizes = np.array([padded(len(term.points)) for term in terms], dtype=np.int64)
    records["stop"] = sizes.cumsum()
    records["first"] = records["stop"] - sizes
    points = int(sizes.sum())
    overhang = max((2 * term.lines for term in terms if isinstance(term, LineTerm)), default=0)
    shares, heights, pulls, to_heights = (workspace(1, points + overhang) for _ in range(4))
    for record, term in zip(records, terms, strict=True):
        _fill_record(record, term, shares[0, record["first"] :])
    return Factor(records, shares, heights, workspace(outputs, points), pulls, to_heights)


@inlined
def _logit(outputs: Floats, g: int, i: int) -> Lanes:
    """Under Lee's priors, the last class has none of its own."""
    return load(outputs, g, i) if g < len(outputs) else fill(0.0)


@inlined
def _log_odds(factor: Factor, outputs: Floats, own: int, classes: int, i: int) -> Lanes:
    """Of one class against all the others. This also writes its slopes."""
    top = fill(-math.inf)
    for g in range(classes):
        if g != own:
            top = larger(top, _logit(outputs, g, i))
    summed = fill(0.0)
    for g in range(classes):
        if g != own:
            odds = exp(_logit(outputs, g, i) - top)
            summed += odds
            if g < len(outputs):
                store(factor.slopes, g, i, odds)
    to_share = -1.0 / summed
    for g in range(len(outputs)):
        store(factor.slopes, g, i, fill(1.0) if g == own else load(factor.slopes, g, i) * to_share)
    return _logit(outputs, own, i) - top - log(summed)


@outlined
def _fill_heights(factor: Factor, term: Any, outputs: Floats, classes: int) -> None:
    for i in range(term.first, term.stop, LANES):
        if term.source == _AMONG_CLASSES:
            height = _log_odds(factor, outputs, term.output, classes, i)
        else:
            height = term.gain * load(outputs, term.source, i)
            store(factor.slopes, term.source, i, fill(term.gain))
        if term.inverse != LinkKind.IDENTITY:
            if term.inverse == LinkKind.LOG:
                exponent = term.offset + term.spread * height
                height = exp(smaller(exponent, _HIGHEST_EXPONENT))
                slope = if_less(exponent, _HIGHEST_EXPONENT, term.spread * height, 0.0)
            else:
                odds = exp(smaller(0.0 - height, _HIGHEST_EXPONENT))
                height = 1.0 / (1.0 + odds)
                slope = odds * height * height
            for g in range(len(outputs)):
                store(factor.slopes, g, i, load(factor.slopes, g, i) * slope)
        store(factor.heights, 0, i, height)


@kernel
def _squares_along_lines(factor: Factor, term: Any) -> float:
    heights = factor.heights
    squares = fill(0.0)
    for i in range(term.first, term.stop, LANES):
        quantity = term.stencil[0] * load(heights, 0, i)
        quantity += term.stencil[1] * load(heights, 0, i + term.lines)
        quantity += term.stencil[2] * load(heights, 0, i + 2 * term.lines)
        excess = quantity - smaller(larger(quantity, term.low), term.high)
        excess *= load(factor.shares, 0, i)
        store(factor.pulls, 0, i, excess)
        squares += excess * excess
    return total(squares)


@inlined
def _excess_of_value(term: Any) -> float:
    return float(term.quantity - min(max(term.quantity, term.low), term.high))


@kernel
def _square_of_value(factor: Factor, term: Any) -> float:
    summed = fill(0.0)
    for i in range(term.first, term.stop, LANES):
        summed += load(factor.shares, 0, i) * load(factor.heights, 0, i)
    quantity = mean = total(summed)
    slope = 1.0
    if term.links_the_mean and term.inverse == LinkKind.LOG:
        quantity = (math.log(mean) - term.offset) / term.spread
        slope = 1.0 / (mean * term.spread)
    elif term.links_the_mean and term.inverse == LinkKind.LOGIT:
        rest = max(1.0 - mean, _NEAREST_CERTAINTY)
        quantity = math.log(mean / rest)
        slope = 1.0 / (mean * rest)
    term.quantity = quantity
    for i in range(term.first, term.stop, LANES):
        store(factor.pulls, 0, i, slope * load(factor.shares, 0, i))
    return _excess_of_value(term) ** 2


@outlined
def factor_cost(factor: Factor, outputs: Floats, classes: int) -> float:
    """Minus the logarithm of the factor. `outputs` is (m, points)."""
    cost = 0.0
    for term in factor.terms:
        _fill_heights(factor, term, outputs, classes)
        if term.lines:
            cost += 0.5 * term.precision * _squares_along_lines(factor, term)
        else:
            cost += 0.5 * term.precision * _square_of_value(factor, term)
    return cost


@outlined
def factor_gradient(factor: Factor, weight: float, gradient: Floats) -> None:
    """Write `weight` times the log factor's gradient in the outputs last evaluated."""
    to_heights = factor.to_heights
    clear(to_heights)
    for term in factor.terms:
        force = -weight * term.precision * (1.0 if term.lines else _excess_of_value(term))
        for step in range(3 if term.lines else 1):
            coefficient = force * (term.stencil[step] if term.lines else 1.0)
            for i in range(term.first, term.stop if coefficient else term.first, LANES):
                at = i + step * term.lines
                pull = coefficient * load(factor.pulls, 0, i)
                store(to_heights, 0, at, load(to_heights, 0, at) + pull)
    for g in range(len(gradient)):
        for i in range(0, gradient.shape[1], LANES):
            store(gradient, g, i, load(to_heights, 0, i) * load(factor.slopes, g, i))
