"""Products of workspaces, in patches whose sums stay in registers.

One sum at a time would wait on its own last addition, and load two values for each product.
A patch is counted in the processor's registers, since as many lanes would overflow AVX2's sixteen.
"""

from typing import Any

import numpy as np
from numba import types

from priorscope._arrays import Floats
from priorscope._compiled.jit import inlined, tile_kernel
from priorscope._compiled.lanes import LANES, fill, load, store, total
from priorscope._compiled.vectors import DOUBLE_REGISTER, compile_as_load, instruction

# Rows handled together, so that a long table's slice stays in cache while it is needed.
TILE = 512
_DOUBLES: int = DOUBLE_REGISTER.in_llvm.count

type _Four = tuple[Floats, Floats, Floats, Floats]


@instruction(lambda builder, value: value, DOUBLE_REGISTER)
def _fill_register(value: float) -> Floats:
    return np.full(_DOUBLES, value)


def _load_register(array: Floats, feature: int, row: int) -> Floats:
    return array[feature, row : row + _DOUBLES]


compile_as_load(_load_register, {types.float64: DOUBLE_REGISTER})


@inlined
def _zeros() -> _Four:
    return _fill_register(0.0), _fill_register(0.0), _fill_register(0.0), _fill_register(0.0)


@inlined
def _add_multiple(sums: _Four, values: _Four, factor: Any) -> _Four:
    return (
        sums[0] + values[0] * factor,
        sums[1] + values[1] * factor,
        sums[2] + values[2] * factor,
        sums[3] + values[3] * factor,
    )


@inlined
def _four_features(array: Floats, a: int, i: int) -> _Four:
    """Past the last feature, that one is repeated."""
    last = len(array) - 1
    return (
        _load_register(array, a, i),
        _load_register(array, min(a + 1, last), i),
        _load_register(array, min(a + 2, last), i),
        _load_register(array, min(a + 3, last), i),
    )


@inlined
def _four_registers(array: Floats, a: int, i: int) -> _Four:
    return (
        _load_register(array, a, i),
        _load_register(array, a, i + _DOUBLES),
        _load_register(array, a, i + 2 * _DOUBLES),
        _load_register(array, a, i + 3 * _DOUBLES),
    )


@inlined
def _store_four(array: Floats, a: int, i: int, values: _Four) -> None:
    store(array, a, i, values[0])
    store(array, a, i + _DOUBLES, values[1])
    store(array, a, i + 2 * _DOUBLES, values[2])
    store(array, a, i + 3 * _DOUBLES, values[3])


@inlined
def _add_totals(result: Floats, a: int, count: int, b: int, sums: _Four) -> None:
    result[a, b] += total(sums[0])
    if count > 1:
        result[a + 1, b] += total(sums[1])
    if count > 2:
        result[a + 2, b] += total(sums[2])
    if count > 3:
        result[a + 3, b] += total(sums[3])


@inlined
def _add_four_by_one(left: Floats, a: int, right: Floats, b: int, result: Floats) -> None:
    """For four features of `left` from a, and one of `right`. Whole lanes make more sums."""
    last = len(left) - 1
    first = second = third = fourth = fill(0.0)
    for i in range(0, left.shape[1], LANES):
        factor = load(right, b, i)
        first += factor * load(left, a, i)
        second += factor * load(left, min(a + 1, last), i)
        third += factor * load(left, min(a + 2, last), i)
        fourth += factor * load(left, min(a + 3, last), i)
    _add_totals(result, a, len(left) - a, b, (first, second, third, fourth))


@tile_kernel
def add_products(left: Floats, right: Floats, result: Floats, is_symmetric: bool) -> None:
    """result[a, b] += Σ_i left[a, i] right[b, i]. If symmetric, trust only the lower triangle."""
    size, rows = left.shape
    if size % 4 == 1:  # as a bias makes usual; a patch would waste three quarters of its work
        size -= 1
        for b in range(0, len(right), 4):
            _add_four_by_one(right, b, left, size, result.T)
    for a in range(0, size, 4):
        stop = min(a + 4, size) if is_symmetric else len(right)
        in_threes = stop - stop % 3
        for b in range(0, in_threes, 3):
            first = second = third = _zeros()
            for i in range(0, rows, _DOUBLES):
                values = _four_features(left, a, i)
                first = _add_multiple(first, values, _load_register(right, b, i))
                second = _add_multiple(second, values, _load_register(right, b + 1, i))
                third = _add_multiple(third, values, _load_register(right, b + 2, i))
            _add_totals(result, a, size - a, b, first)
            _add_totals(result, a, size - a, b + 1, second)
            _add_totals(result, a, size - a, b + 2, third)
        for b in range(in_threes, stop):
            _add_four_by_one(left, a, right, b, result)


@tile_kernel
def combine(weights: Floats, columns: Floats, result: Floats) -> None:
    """result[a, i] = Σ_b weights[a, b] columns[b, i]."""
    size, rows = result.shape
    in_fours = rows - rows % (4 * _DOUBLES)
    in_pairs = size - size % 2
    for i in range(0, in_fours, 4 * _DOUBLES):
        for a in range(0, in_pairs, 2):
            first = second = _zeros()
            for b in range(len(columns)):
                values = _four_registers(columns, b, i)
                first = _add_multiple(first, values, weights[a, b])
                second = _add_multiple(second, values, weights[a + 1, b])
            _store_four(result, a, i, first)
            _store_four(result, a + 1, i, second)
        if in_pairs < size:
            sums = _zeros()
            for b in range(len(columns)):
                sums = _add_multiple(sums, _four_registers(columns, b, i), weights[in_pairs, b])
            _store_four(result, in_pairs, i, sums)
    for i in range(in_fours, rows, LANES):
        for a in range(size):
            entry = fill(0.0)
            for b in range(len(columns)):
                entry += weights[a, b] * load(columns, b, i)
            store(result, a, i, entry)


@tile_kernel
def solve_columns(factor: Floats, columns: Floats, is_transposed: bool) -> None:
    """columns ← L⁻¹ columns, or L⁻ᵀ columns, for the lower triangle L of `factor`."""
    size, rows = columns.shape
    in_fours = rows - rows % (4 * _DOUBLES)
    for place in range(size):
        a = size - 1 - place if is_transposed else place
        solved = range(a + 1, size) if is_transposed else range(a)
        weights = factor[:, a] if is_transposed else factor[a]
        reciprocal = 1.0 / factor[a, a]
        for i in range(0, in_fours, 4 * _DOUBLES):
            sums = _four_registers(columns, a, i)
            for b in solved:
                sums = _add_multiple(sums, _four_registers(columns, b, i), -weights[b])
            _store_four(columns, a, i, _add_multiple(_zeros(), sums, reciprocal))
        for i in range(in_fours, rows, LANES):
            entry = load(columns, a, i)
            for b in solved:
                entry -= weights[b] * load(columns, b, i)
            store(columns, a, i, entry * reciprocal)
