"""Eight rows at a time: a SIMD value that kernels treat like a number.

LLVM's own vectoriser gives up on `exp` and wastes most of a 35-row loop on checks and remainders.
Here rows are padded to a multiple of `LANES`, and LLVM splits each operation to suit the processor.
The functions below exist only inside kernels; each Python body says what the instruction does.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from priorscope._arrays import Floats
from priorscope._compiled.vectors import (
    INDEX,
    SINGLE_REGISTER,
    VectorType,
    compile_as_load,
    compile_as_store,
    instruction,
)

LANES = 8
type Lanes = Floats

_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_WORDS = ir.VectorType(ir.IntType(64), LANES)
_CACHE_LINE = 64  # bytes
_MANTISSA_BITS = 52
_EXPONENT_BIAS = 1023


def padded(rows: int) -> int:
    return -(-rows // LANES) * LANES


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Floats:
    """Zeros that begin at a cache line, so that no load of a vector spans two."""
    size = math.prod(shape)
    buffer = np.zeros(size + _CACHE_LINE, dtype)
    start = -buffer.ctypes.data % _CACHE_LINE // buffer.itemsize
    return buffer[start : start + size].reshape(shape)


def workspace(features: int, rows: int) -> Floats:
    """Zeros of shape (features, padded rows)."""
    return aligned_zeros((features, padded(rows)), np.float64)


def to_lanes(table: Floats) -> Floats:
    """Turn a (rows, features) table into a workspace, with zeros in the padding."""
    result = workspace(table.shape[1], len(table))
    result[:, : len(table)] = table.T
    return result


_lanes = VectorType(types.float64, _DOUBLES)


def _call_llvm(builder: Any, name: str, value: Any) -> Any:
    kind = ir.FunctionType(_DOUBLES, [_DOUBLES])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, [value])


def _emit_total(builder: Any, value: Any) -> Any:
    count = value.type.count
    for level in range(1, count.bit_length()):
        partners = ir.VectorType(INDEX, count)([lane ^ count >> level for lane in range(count)])
        value = builder.fadd(value, builder.shuffle_vector(value, value, partners))
    return builder.fpext(builder.extract_element(value, INDEX(0)), ir.DoubleType())


def _emit_power_of_two(builder: Any, exponent: Any) -> Any:
    # Adding 2^52 leaves a whole number in the low bits, with no float-to-integer instruction.
    biased = builder.fadd(exponent, _DOUBLES(2.0**_MANTISSA_BITS + _EXPONENT_BIAS))
    bits = builder.shl(builder.bitcast(biased, _WORDS), _WORDS(_MANTISSA_BITS))
    return builder.bitcast(bits, _DOUBLES)


def _emit_binary_exponent(builder: Any, value: Any) -> Any:
    biased = builder.lshr(builder.bitcast(value, _WORDS), _WORDS(_MANTISSA_BITS))
    whole = builder.trunc(biased, ir.VectorType(INDEX, LANES))
    return builder.fsub(builder.sitofp(whole, _DOUBLES), _DOUBLES(float(_EXPONENT_BIAS)))


@instruction(lambda builder, value: value, _lanes)
def fill(value: float) -> Lanes:
    return np.full(LANES, value)


@instruction(_emit_total, types.float64)
def total(value: Lanes) -> float:
    return float(value.sum())


@instruction(lambda builder, value: _call_llvm(builder, "sqrt", value))
def sqrt(value: Lanes) -> Lanes:
    return np.sqrt(value)


@instruction(lambda builder, value: _call_llvm(builder, "fabs", value))
def magnitude(value: Lanes) -> Lanes:
    return np.abs(value)


@instruction(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), b, a))
def larger(first: Lanes, second: Lanes | float) -> Lanes:
    return np.where(first < second, second, first)


@instruction(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), b, a))
def smaller(first: Lanes, second: Lanes | float) -> Lanes:
    return np.where(first > second, second, first)


@instruction(lambda builder, a, b, c, d: builder.select(builder.fcmp_ordered("<", a, b), c, d))
def if_less(left: Lanes, right: float, then: Lanes | float, otherwise: Lanes | float) -> Lanes:
    return np.where(left < right, then, otherwise)


@instruction(_emit_power_of_two)
def power_of_two(exponent: Lanes) -> Lanes:
    """2^exponent, for whole exponents from −1022 to 1023."""
    return np.exp2(exponent)


@instruction(_emit_binary_exponent)
def binary_exponent(value: Lanes) -> Lanes:
    """⌊log₂ value⌋, for positive normal numbers."""
    return np.floor(np.log2(value))


def load(array: Floats, feature: int, row: int) -> Lanes:
    return array[feature, row : row + LANES]


def store(array: Floats, feature: int, row: int, value: Lanes) -> None:
    array[feature, row : row + LANES] = value


compile_as_load(load, {types.float64: _lanes, types.float32: SINGLE_REGISTER})
compile_as_store(store)
