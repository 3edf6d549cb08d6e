"""Solve for the scales that give a prior's curves a stated size and length."""

import math
import threading
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from priorscope._arrays import Floats
from priorscope._beliefs import BeliefError, Length, Ruler, Size, range_of
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._errors import quoted, two_figures
from priorscope._inference.prior_curves import PriorCurves, prior_curves
from priorscope._priors import PRIORS
from priorscope._settings import Gains, ModelSettings

_HEIGHTS = (1e-4, 1e4)
_STEEPNESSES = (1e-3, 1e3)
_STEP = math.log(2)
_TOLERANCE = 0.005  # in a logarithm
_NEAR_ENOUGH = 0.05  # likewise: for a value at the very edge of those in reach
_ROUNDS = 3
_MOST_KEPT = 256
_solved: dict[Hashable, Gains] = {}
_lock = threading.Lock()


class OutOfReach(BeliefError):
    """No scale of a prior gives the size or the length. `reach` has the least and the greatest."""

    reach = (0.0, math.inf)


def _out_of_reach(belief: Size | Length, least: float, most: float) -> OutOfReach:
    if isinstance(belief, Size):
        reach = f"vary by at most {two_figures(most)}"
    else:
        ends = dict.fromkeys([two_figures(least), two_figures(most)])
        reach = f"change along {belief.input} over {' to '.join(ends)}"
    error = OutOfReach(
        f"The belief {quoted(belief.text)} is out of this prior's reach. Whatever its scales, its "
        f"curves typically {reach}. Ask for that, or use another prior or more units."
    )
    error.texts = (belief.text,)
    error.reach = least, most
    return error


def _root(gap: Callable[[float], float], first: float, second: float) -> float:
    from scipy.optimize import brentq  # slow to import

    low, high = sorted([first, second])
    return float(brentq(lambda at: np.nan_to_num(gap(at)), low, high, xtol=_TOLERANCE))


def _height_for(size_at: Callable[[float], float], wanted: float, start: float) -> float:
    """The lowest height that gives the wanted size, or else the one that gives the greatest.

    A probability's size falls again at great heights, where most curves are certain throughout.
    """

    @cache
    def gap(log_height: float) -> float:
        return math.log(max(size_at(math.exp(log_height)) / wanted, 1e-30))

    lowest, highest = map(math.log, _HEIGHTS)
    here = math.log(start)
    while here > lowest and (gap(here) > 0 or gap(here - _STEP) >= gap(here)):
        here -= _STEP
    while here < highest and gap(here) < 0 and gap(here + _STEP) > gap(here):
        if gap(here + _STEP) >= 0:
            return math.exp(_root(gap, here, here + _STEP))
        here += _STEP
    return math.exp(here)


class _Solver:
    def __init__(self, curves: PriorCurves, size: Size | None, lengths: Sequence[Length]) -> None:
        self._curves = curves
        self._size = size
        self._lengths = lengths
        self._ruler = Ruler.of(curves.data, [length.input for length in lengths], curves.rows)
        self._height = curves.gains.height
        self._greatest_size = 0.0  # of all that were tried

    def _at_stated_size(self, gains: Gains) -> Floats | None:
        """The curves under these gains, at the height that gives any stated size, if one does."""
        stop_if_cancelled()
        level, varying = self._curves.outputs(self._ruler.points, gains)
        expected = self._curves.likelihood.expected
        if size := self._size:
            at_rows = varying[: len(self._ruler.shares)]

            @cache
            def size_at(height: float) -> float:
                curves = expected(level + height * at_rows)[:, size.output]
                return float(np.median(self._ruler.sizes(curves)))

            self._height = _height_for(size_at, size.amount, self._height)
            self._greatest_size = max(self._greatest_size, size_at(self._height))
            if not math.isclose(size_at(self._height), size.amount, rel_tol=_NEAR_ENOUGH):
                return None
        return expected(level + self._height * varying)

    def _with_length(self, gains: Gains, length: Length) -> Gains:
        """The first length, the shortest, sets the steepness. Any other stretches its own input.

        The gain is the one nearest to the present that gives the length.
        """
        stretches = dict(gains.stretches)
        is_first = length is self._lengths[0]
        gaps: dict[float, float] = {}

        def changed(log_gain: float) -> Gains:
            gain = math.exp(log_gain)
            if is_first:
                return gains._replace(steepness=gain)
            return gains._replace(stretches=(*(stretches | {length.input: gain}).items(),))

        def gap(log_gain: float) -> float:
            if log_gain not in gaps:
                gaps[log_gain] = math.nan
                if (curves := self._at_stated_size(changed(log_gain))) is not None:
                    lengths = self._ruler.lengths(curves[:, length.output], length.input)
                    if np.isfinite(lengths).any():
                        gaps[log_gain] = math.log(np.nanmedian(lengths) / length.amount)
            return gaps[log_gain]

        lowest, highest = map(math.log, _STEEPNESSES)
        start = math.log(gains.steepness if is_first else stretches.get(length.input, 1.0))
        for step in (_STEP, -_STEP) if gap(start) > 0 else (-_STEP, _STEP):
            here = start
            while lowest <= here + step <= highest:
                if gap(here) * gap(here + step) <= 0:
                    return changed(_root(gap, here, here + step))
                here += step
        found = {log_gain: value for log_gain, value in gaps.items() if math.isfinite(value)}
        if not found:
            raise _out_of_reach(self._size or length, 0.0, self._greatest_size)
        near = [log_gain for log_gain, value in found.items() if abs(value) < _NEAR_ENOUGH]
        if near:
            return changed(min(near, key=abs))
        reached = length.amount * np.exp(list(found.values()))
        raise _out_of_reach(length, reached.min(), reached.max())

    def solve(self) -> Gains:
        gains = self._curves.gains
        # A length may be out of reach only until the others have been set.
        for _ in range(_ROUNDS if len(self._lengths) > 1 else 0):
            for length in self._lengths:
                with suppress(OutOfReach):
                    gains = self._with_length(gains, length)
        for length in self._lengths:
            gains = self._with_length(gains, length)
        if self._at_stated_size(gains) is None and self._size:
            raise _out_of_reach(self._size, 0.0, self._greatest_size)
        return gains._replace(height=self._height)


def _solve(
    data: Dataset, settings: ModelSettings, size: Size | None, lengths: Sequence[Length]
) -> Gains:
    """Some priors change their shape with their scale, so each round draws afresh."""
    gains = Gains()
    for _ in range(1 if PRIORS[settings.prior].scales_evenly else _ROUNDS):
        gains = _Solver(prior_curves(data, replace(settings, gains=gains)), size, lengths).solve()
    return gains


def gains_for(data: Dataset, settings: ModelSettings, scales: Sequence[Size | Length]) -> Gains:
    """Raises BeliefError if no scale of this prior gives the size or a length."""
    texts = tuple(belief.text for belief in scales)
    key = data.digest, replace(settings.without_data, beliefs=texts).essential()
    if (gains := _solved.get(key)) is None:
        size = next((belief for belief in scales if isinstance(belief, Size)), None)
        lengths = [belief for belief in scales if isinstance(belief, Length)]
        lengths.sort(key=lambda length: length.amount / np.ptp(range_of(data, length.input)))
        gains = _solve(data, settings, size, lengths)
        with _lock:
            _solved[key] = gains
            if len(_solved) > _MOST_KEPT:
                del _solved[next(iter(_solved))]
    return gains
