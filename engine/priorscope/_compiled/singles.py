"""Rows in single precision, a register at a time, and the products of a network's layers in them.

`load`, `store`, `total` and the comparisons of `lanes` serve these too. A product works on patches
of four features by three registers: its twelve sums and four operands fill AVX2's sixteen.
"""

from typing import Any

import numpy as np

from priorscope._arrays import Floats
from priorscope._compiled.jit import inlined, tile_kernel
from priorscope._compiled.lanes import aligned_zeros, load, store
from priorscope._compiled.vectors import SINGLE_REGISTER, instruction

SINGLES: int = SINGLE_REGISTER.in_llvm.count
PATCH = 3 * SINGLES  # rows are padded to a multiple of this
type Singles = Floats
type _Three = tuple[Singles, Singles, Singles]


def single_zeros(*shape: int) -> Floats:
    return aligned_zeros(shape, np.float32)


@instruction(lambda builder, value: value, SINGLE_REGISTER)
def fill_singles(value: float) -> Singles:
    return np.full(SINGLES, value)


@inlined
def _zeros() -> _Three:
    return fill_singles(0.0), fill_singles(0.0), fill_singles(0.0)


@inlined
def _add_multiple(sums: _Three, values: _Three, factor: Any) -> _Three:
    return sums[0] + values[0] * factor, sums[1] + values[1] * factor, sums[2] + values[2] * factor


@inlined
def _load_patch(array: Floats, a: int, i: int) -> _Three:
    return load(array, a, i), load(array, a, i + SINGLES), load(array, a, i + 2 * SINGLES)


@inlined
def _store_patch(array: Floats, a: int, i: int, values: _Three) -> None:
    store(array, a, i, values[0])
    store(array, a, i + SINGLES, values[1])
    store(array, a, i + 2 * SINGLES, values[2])


@inlined
def _three_features(array: Floats, b: int, i: int) -> _Three:
    return load(array, b, i), load(array, b + 1, i), load(array, b + 2, i)


@tile_kernel
def combine_singles(weights: Floats, columns: Floats, result: Floats) -> None:
    """result[a, i] = Σ_b weights[a, b] columns[b, i]."""
    size, rows = result.shape
    in_fours = size - size % 4
    for a in range(0, in_fours, 4):
        own = weights[a], weights[a + 1], weights[a + 2], weights[a + 3]
        for i in range(0, rows, PATCH):
            first = second = third = fourth = _zeros()
            for b in range(len(columns)):
                values = _load_patch(columns, b, i)
                first = _add_multiple(first, values, own[0][b])
                second = _add_multiple(second, values, own[1][b])
                third = _add_multiple(third, values, own[2][b])
                fourth = _add_multiple(fourth, values, own[3][b])
            _store_patch(result, a, i, first)
            _store_patch(result, a + 1, i, second)
            _store_patch(result, a + 2, i, third)
            _store_patch(result, a + 3, i, fourth)
    for a in range(in_fours, size):
        for i in range(0, rows, PATCH):
            sums = _zeros()
            for b in range(len(columns)):
                sums = _add_multiple(sums, _load_patch(columns, b, i), weights[a, b])
            _store_patch(result, a, i, sums)


@tile_kernel
def add_single_products(left: Floats, right: Floats, sums: Floats) -> None:
    """Add Σ_i left[a, i] right[b, i] to the register at sums[a, b × SINGLES], to be totalled later.

    The features of `right` come in threes.
    """
    size, rows = left.shape
    in_fours = size - size % 4
    for b in range(0, len(right), 3):
        place = b * SINGLES
        for a in range(0, in_fours, 4):
            first = _load_patch(sums, a, place)
            second = _load_patch(sums, a + 1, place)
            third = _load_patch(sums, a + 2, place)
            fourth = _load_patch(sums, a + 3, place)
            for i in range(0, rows, SINGLES):
                values = _three_features(right, b, i)
                first = _add_multiple(first, values, load(left, a, i))
                second = _add_multiple(second, values, load(left, a + 1, i))
                third = _add_multiple(third, values, load(left, a + 2, i))
                fourth = _add_multiple(fourth, values, load(left, a + 3, i))
            _store_patch(sums, a, place, first)
            _store_patch(sums, a + 1, place, second)
            _store_patch(sums, a + 2, place, third)
            _store_patch(sums, a + 3, place, fourth)
        for a in range(in_fours, size):
            own = _load_patch(sums, a, place)
            for i in range(0, rows, SINGLES):
                own = _add_multiple(own, _three_features(right, b, i), load(left, a, i))
            _store_patch(sums, a, place, own)
