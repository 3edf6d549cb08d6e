"""A user's prior as a log density, which numba compiles. Its gradient is by finite differences.

HMC stays exact with any force that depends on θ alone, so their error costs only a little speed.
For the same reason a density that is a sum over the weights can have its slopes in a table.
"""

import math
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numba
import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._compiled import call_at, implements, kernel
from priorscope._errors import PriorscopeError, quoted
from priorscope._functions.network import Layout
from priorscope._priors import interface
from priorscope._priors.bounds_checking import checked_copy, checking_all_bounds
from priorscope._priors.own import OwnPrior

_SCALES, _PATTERNS = np.geomspace(1e-4, 1e4, 41), 4
_STEP = 1e-7
_KNOTS, _FARTHEST_SINH = 513, 10.0  # of a table of slopes, in units of its slot's scale
_SLOPE_TOLERANCE = 0.02  # likewise
_LARGEST_SANE_WEIGHT = 30.0  # beyond it, a NaN is taken for an overflow, and rejects the move
_NOT_A_NUMBER = (
    "The prior's log density returned NaN or +inf, or raised an error, during sampling. It must "
    "return a number for any weights, or -inf where they are impossible."
)


class Weights(NamedTuple):
    input_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_biases: Floats
    hidden_weights: Floats
    later_biases: Floats


def compiled(function: Callable[[Weights], float]) -> Any:
    """A C function of the parts of `Weights`, end to end, and of their shapes."""
    number = numba.float64
    whole = numba.int64
    parts = [numba.types.Array(number, axes, "C", readonly=True) for axes in (2, 1, 2, 1, 3, 2)]

    def with_names(a: Floats, b: Floats, c: Floats, d: Floats, e: Floats, f: Floats) -> Any:
        return own(Weights(a, b, c, d, e, f))

    def from_pointers(pointer: Any, shapes: Any) -> Any:
        rows, inputs, units, outputs, later = numba.carray(shapes, (5,))
        to_biases = rows * inputs
        to_head = to_biases + units
        to_output_biases = to_head + units * outputs
        to_later = to_output_biases + outputs
        to_later_biases = to_later + later * units * units
        values = numba.carray(pointer, (to_later_biases + later * units,))
        try:
            return read_only(
                values[:to_biases].reshape(rows, inputs),
                values[to_biases:to_head],
                values[to_head:to_output_biases].reshape(units, outputs),
                values[to_output_biases:to_later],
                values[to_later:to_later_biases].reshape(later, units, units),
                values[to_later_biases:].reshape(later, units),
            )
        except Exception:
            return math.nan

    try:
        with checking_all_bounds():
            own = checked_copy(function)
            read_only = numba.njit(number(*parts))(with_names)
    except Exception as error:
        raise PriorscopeError(
            f"The log density cannot be compiled. {_cause(error)} It takes one argument, the "
            "weights, which it may not change, and returns a number. It may use math, most of "
            "NumPy, and other functions that have @numba.njit."
        ) from None
    pointers = numba.types.CPointer(number), numba.types.CPointer(whole)
    return numba.cfunc(number(*pointers))(from_pointers)


def _cause(error: Exception) -> str:
    """The first complaint of numba's many, and the line of the user's to which it points."""
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    complaints = (line.strip() for line in text.splitlines() if not line.startswith("Failed in"))
    places = re.findall(r'File "(.+?)", line (\d+)', text)
    own = (at for file, at in places if Path(file).name != Path(__file__).name)
    line = next((f", at line {at}" for at in own), "")
    return f"{next(filter(None, complaints), type(error).__name__).rstrip('.:')}{line}."


def _order(layout: Layout) -> tuple[Ints, list[slice], Ints]:
    """Where in θ the weights lie, slot after slot; each slot's part of that; and their shapes."""
    slots = list(layout.parts(np.arange(layout.size)).values())
    ends = np.cumsum([0, *(each.size for each in slots)])
    shapes = np.array(
        [*slots[0].shape, layout.hidden, layout.outputs, layout.layers - 1], dtype=np.int64
    )
    order = np.concatenate([each.ravel() for each in slots]).astype(np.int64)
    return order, [*map(slice, ends, ends[1:])], shapes


class OwnFunction(OwnPrior):
    formula = "A log density of all the weights"
    function: ClassVar[Callable[[Weights], float]]
    machine_code: ClassVar[Any]
    draws_exactly = False

    def _checked_density(self, values: Floats, shapes: Ints) -> float:
        call = self.machine_code.ctypes
        pointers = zip((values, shapes), call.argtypes, strict=True)
        density = float(call(*(each.ctypes.data_as(kind) for each, kind in pointers)))
        if density < math.inf or np.abs(values).max() > _LARGEST_SANE_WEIGHT:
            return density if density < math.inf else -math.inf
        theta = np.empty(len(values))
        theta[_order(self.layout)[0]] = values
        weights = Weights(*(slot.copy() for slot in self.layout.parts(theta).values()))
        for slot in weights:
            slot.flags.writeable = False  # as compiled code sees them
        try:
            with np.errstate(all="ignore"), checking_all_bounds():
                fault = f"returned {checked_copy(type(self).function).py_func(weights)}"
        except Exception as error:
            fault = f"raised {type(error).__name__} ({error})"
        raise PriorscopeError(
            f"{self.named()} {fault} for a network of "
            f"{self.settings.size_in_words}, with "
            f"weights of up to {np.abs(values).max():.2g}. Its log density must return a number "
            "for any weights, or -inf where they are impossible."
        )

    @cached_property
    def _precisions(self) -> Floats:
        """For each slot, the scale of its weights that holds most probability. It guides moves."""
        (order, parts, shapes), rng = _order(self.layout), np.random.default_rng(0)
        patterns = rng.standard_normal((_PATTERNS, len(order)))
        patterns, scales = np.vstack([patterns, abs(patterns)]), np.ones(len(order))
        filled = [each for each in zip(Weights._fields, parts, strict=True) if len(order[each[1]])]
        for slot, part in filled * 2:
            patterns[:, part] /= np.sqrt(np.mean(patterns[:, part] ** 2, axis=1, keepdims=True))
            masses = []
            for scale in _SCALES:
                scales[part] = scale
                density = max(self._checked_density(each * scales, shapes) for each in patterns)
                masses.append(density + len(order[part]) * math.log(scale))
            best = int(np.argmax(masses))
            if best == len(_SCALES) - 1:
                raise PriorscopeError(
                    f"{self.named()} is improper, or far too wide: its density hardly falls as "
                    f"the {slot} grow. Give them a term too, such as -0.5 * np.sum(w.{slot}**2)."
                )
            scales[part] = _SCALES[best] if masses[best] > -math.inf else 1.0
        return scales[np.argsort(order)] ** -2.0

    def _slope(self, values: Floats, shapes: Ints, place: int, value: float) -> float:
        """Along one weight, once that has this value."""
        moved, step, densities = values.copy(), 1e-5 * abs(value) + _STEP, []
        for each in value - step, value + step:
            moved[place] = each
            densities.append(self._checked_density(moved, shapes))
        return (densities[1] - densities[0]) / (2 * step)

    @cached_property
    def _slope_tables(self) -> Floats:
        """For each slot, if these give the gradient at some random points. Otherwise none."""
        (order, parts, shapes), rng = _order(self.layout), np.random.default_rng(0)
        scales, tables = self._precisions[order] ** -0.5, np.zeros((len(parts), _KNOTS))
        knots = np.sinh(np.linspace(-1, 1, _KNOTS) * _FARTHEST_SINH)
        points = rng.standard_normal((_PATTERNS, len(order))) * scales
        for table, part in zip(tables, parts, strict=True):
            for place in range(part.start, part.stop):
                if place == part.start:
                    own = knots * scales[place]
                    table[:] = [self._slope(points[0], shapes, place, each) for each in own]
                slopes = [self._slope(each, shapes, place, each[place]) for each in points]
                errors = slopes - np.interp(points[:, place], own, table)
                if not (abs(errors) * scales[place] < _SLOPE_TOLERANCE).all():
                    return tables[:0]
        return np.where(np.isfinite(tables), tables, 0.0)

    def require_workable(self) -> None:
        _ = self._slope_tables

    @cached_property
    def hidden_edges(self) -> str:
        order, _, shapes = _order(self.layout)
        patterns = np.random.default_rng(0).standard_normal((_PATTERNS, len(order)))
        points = np.vstack([patterns, 4 * patterns]) * self._precisions[order] ** -0.5
        if all(self._checked_density(point, shapes) > -math.inf for point in points):
            return ""
        return (
            f"weights from where the log density of {quoted(self.title)} is -inf. Give that prior "
            "as distributions"
        )

    def own_kernel(self) -> "OwnDensity":
        order, parts, shapes = _order(self.layout)
        return OwnDensity(
            precisions=self._precisions,
            address=self.machine_code.address,
            order=order,
            shapes=shapes,
            slots=np.repeat(np.arange(len(parts)), [each.stop - each.start for each in parts]),
            slope_tables=self._slope_tables,
            values=np.zeros(len(order)),
            density=np.zeros(1),
        )

    def suited(self, start: Floats, attempt: int, rng: Generator) -> Floats:
        """Later attempts are ever smaller, and every other one is positive."""
        return (abs(start) if attempt % 2 else start) * 0.8 ** (attempt // 2) * self.gains

    @property
    def start_problem(self) -> str:
        return f"the log density of {quoted(self.title)} was -inf. Let it allow more weights"


class OwnDensity(NamedTuple):
    precisions: Floats  # (d,)
    address: int
    order: Ints  # (d,)
    shapes: Ints
    slots: Ints  # (d,): in that order
    slope_tables: Floats  # (slots or none, knots)
    values: Floats  # (d,): the θ last evaluated, in that order
    density: Floats  # (1,): there


@kernel
def _evaluate(prior: OwnDensity) -> float:
    density = call_at(prior.address, prior.values, prior.shapes)
    if density < math.inf:
        return density
    for value in prior.values:
        if not abs(value) <= _LARGEST_SANE_WEIGHT:
            return -math.inf
    raise PriorscopeError(_NOT_A_NUMBER)


@implements(interface.weights_log_prior, OwnDensity)
def _log_prior(prior: OwnDensity, likelihood: Any, theta: Floats) -> float:
    for place, index in enumerate(prior.order):
        prior.values[place] = theta[index]
    prior.density[0] = _evaluate(prior)
    return prior.density[0]


@kernel
def _looked_up(table: Floats, scaled: float) -> float:
    share = 0.5 + 0.5 * math.asinh(scaled) / _FARTHEST_SINH
    place = min(max(share * (_KNOTS - 1), 0.0), _KNOTS - 1.5)
    low, high = table[int(place)], table[int(place) + 1]
    return low + (high - low) * (place - int(place))


@implements(interface.prior_backward, OwnDensity)
def _backward(prior: OwnDensity, likelihood: Any, theta: Floats, gradient: Floats) -> None:
    for place, index in enumerate(prior.order):
        if len(prior.slope_tables):
            scaled = theta[index] * math.sqrt(prior.precisions[index])
            gradient[index] += _looked_up(prior.slope_tables[prior.slots[place]], scaled)
            continue
        step = _STEP * (1.0 + abs(theta[index]))
        prior.values[place] = theta[index] + step
        change = _evaluate(prior) - prior.density[0]
        prior.values[place] = theta[index]
        if change > -math.inf:
            gradient[index] += change / step
