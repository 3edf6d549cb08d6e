"""The factor by which one belief multiplies the prior, in plain NumPy.

A belief limits some quantities of the curve. One that lies outside its limits by v costs
½ precision × v² in log density. An interval has both limits at its centre, and so is Gaussian.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from priorscope._arrays import Flags, Floats
from priorscope._beliefs.points import averaged_rows, lines_of
from priorscope._beliefs.reading import BeliefError
from priorscope._beliefs.statements import Bound, Condition, Shape, Value
from priorscope._data import Dataset
from priorscope._errors import two_figures
from priorscope._likelihoods import Link

SOFTNESS = 0.01  # of a wall, on the link scale
_TOLERANCE = 3  # times the softness
_STEEPEST = 0.25  # slope of a probability against its log odds
SDS_IN_AN_INTERVAL = 2 * 1.959963984540054
_LEAST_RISE = 0.05  # of a curve that is said to rise, on the link scale
_FARTHEST = 100.0  # from the data's mean, on the link scale
_NARROWEST = 1e-4  # interval, on the link scale


@dataclass(frozen=True, eq=False)
class Term(ABC):
    belief: Condition
    link: Link
    points: Floats  # (points, inputs)
    low: float
    high: float

    @property
    def is_wall(self) -> bool:
        return True

    @property
    def softness(self) -> float:
        return SOFTNESS

    @property
    @abstractmethod
    def precision(self) -> float: ...

    @abstractmethod
    def quantities(self, predictions: Floats) -> Floats:
        """From predictions at its points, (points, outputs, draws), to (steps, lines, draws)."""

    @property
    def limits(self) -> tuple[float, float]:
        """Between which a quantity costs nothing."""
        centre = (self.low + self.high) / 2
        return (self.low, self.high) if self.is_wall else (centre, centre)

    def _excess(self, predictions: Floats) -> Floats:
        quantities = self.quantities(predictions)
        return np.asarray(quantities - quantities.clip(*self.limits))

    def costs(self, predictions: Floats) -> Floats:
        """For each draw, minus the logarithm of the factor."""
        return np.asarray(0.5 * self.precision * (self._excess(predictions) ** 2).sum(axis=(0, 1)))

    def is_kept(self, predictions: Floats) -> Flags:
        """For each draw, whether it stays within a wall, give or take three times its softness."""
        squares = self._excess(predictions) ** 2
        by_line = squares.mean(axis=0) if isinstance(self.belief, Shape) else squares.max(axis=0)
        return np.asarray((by_line <= (_TOLERANCE * self.softness) ** 2).all(axis=0))


@dataclass(frozen=True, eq=False)
class ValueTerm(Term):
    """One quantity: the level of a mean prediction, or the difference between two such means."""

    belief: Value
    shares: Floats  # (points,): negative for the second place of a contrast
    is_gaussian: bool
    is_of_probabilities: bool  # and not of their log odds

    @property
    def is_wall(self) -> bool:
        return not self.is_gaussian

    @property
    def softness(self) -> float:
        return SOFTNESS * (_STEEPEST if self.is_of_probabilities else 1)

    @property
    def precision(self) -> float:
        width = self.high - self.low
        return (width / SDS_IN_AN_INTERVAL if width < math.inf else self.softness) ** -2

    def quantities(self, predictions: Floats) -> Floats:
        means = np.tensordot(self.shares, predictions, 1)[None]
        if self.belief.is_contrast:
            return np.asarray(means[None, :, self.link.output] / self.link.unit)
        return self.link.levels(means)[None]


@dataclass(frozen=True, eq=False)
class LineTerm(Term):
    """Levels, slopes or bends at evenly spaced steps. Its points are (steps, lines), flattened."""

    belief: Bound | Shape
    lines: int

    @property
    def order(self) -> int:
        return self.belief.order if isinstance(self.belief, Shape) else 0

    @property
    def stencil(self) -> Floats:
        """The weights of successive steps: for a level, slope × length, or bend × length²/8."""
        gaps = len(self.points) // self.lines - 1
        stencils = [1.0], [-gaps, gaps], np.array([1, -2, 1]) * gaps**2 / 8
        return np.array(stencils[self.order], dtype=float)

    @property
    def precision(self) -> float:
        """A line of a shape costs ½ mean((v / softness)²).

        A bound takes the sum, or data could push a curve visibly through a few of its points.
        """
        count = len(self.points) // self.lines - self.order if self.order else 1
        return SOFTNESS**-2 / count

    def heights(self, predictions: Floats) -> Floats:
        """What the stencil weighs, as (steps, lines, draws): levels, or else predictions."""
        link = self.link
        is_bend = self.order == 2
        heights = predictions[:, link.output] / link.unit if is_bend else link.levels(predictions)
        return heights.reshape(-1, self.lines, predictions.shape[-1])

    def quantities(self, predictions: Floats) -> Floats:
        differences = np.diff(self.heights(predictions), self.order, axis=0)
        return np.asarray(differences * self.stencil[-1])


def _levels_of_ends(belief: Value | Bound, link: Link) -> tuple[float, float]:
    low, high = link.level_of([belief.low, belief.high]).tolist()
    if high == -math.inf:
        raise BeliefError.of(belief.text, "This model's curve is always above 0, so raise its end.")
    return low, high


def _value_term(belief: Value, data: Dataset, link: Link) -> ValueTerm:
    parts = [averaged_rows(data, place) for place in belief.places]
    points = np.concatenate([rows for rows, _ in parts])
    shares = np.concatenate([sign * part[1] for sign, part in zip((1, -1), parts, strict=False)])
    if belief.is_contrast:
        low = belief.low / link.unit
        high = belief.high / link.unit
    else:
        low, high = _levels_of_ends(belief, link)
    if high - low < _NARROWEST:
        raise BeliefError.of(belief.text, "It is too narrow, against the data's spread. Widen it.")
    return ValueTerm(
        belief,
        link,
        points,
        low,
        high,
        shares,
        is_gaussian=high - low < math.inf,
        is_of_probabilities=belief.is_contrast and data.likelihood.is_categorical,
    )


def line_term(belief: Bound | Shape, link: Link, lines: Floats) -> LineTerm:
    """`lines` are its points, as (steps, lines, inputs)."""
    if isinstance(belief, Bound):
        low, high = _levels_of_ends(belief, link)
    else:
        low, high = (0.0, math.inf) if belief.sign > 0 else (-math.inf, 0.0)
    return LineTerm(belief, link, lines.reshape(-1, lines.shape[-1]), low, high, lines.shape[1])


def term_of(belief: Condition, data: Dataset, link: Link) -> Term:
    term: Term
    if isinstance(belief, Value):
        term = _value_term(belief, data, link)
    else:
        term = line_term(belief, link, lines_of(data, belief))
    if term.low > _FARTHEST or term.high < -_FARTHEST:
        ends = " to ".join(map(two_figures, data.output_range(belief.output)))
        reason = f"It lies very far from the data, which run from about {ends}. Check its units."
        raise BeliefError.of(belief.text, reason)
    return term


def as_walls(terms: Sequence[Term]) -> list[Term]:
    """Terms that cost nothing just if a curve keeps the beliefs. A level curve does not rise."""
    walls: list[Term] = []
    for term in terms:
        walls.append(replace(term, is_gaussian=False) if isinstance(term, ValueTerm) else term)
        if isinstance(term, LineTerm) and term.order == 1:
            ends = np.concatenate([term.points[: term.lines], term.points[-term.lines :]])
            low, high = term.low + _LEAST_RISE, term.high - _LEAST_RISE
            walls.append(replace(term, points=ends, low=low, high=high))
    return walls
