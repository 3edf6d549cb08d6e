"""Eight rows at a time: a SIMD value that kernels treat like a number.

LLVM's own vectoriser gives up on `exp` and wastes most of a 35-row loop on checks and remainders.
Here rows are padded to a multiple of `LANES`, and LLVM splits each operation to suit the processor.
The functions below exist only inside kernels; each Python body says what the instruction does.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from priorscope._arrays import Floats
from priorscope._compiled.jit import Function

LANES = 8
type Lanes = Floats

_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_WORDS = ir.VectorType(ir.IntType(64), LANES)
_INDEX = ir.IntType(32)
_MANTISSA_BITS = 52
_EXPONENT_BIAS = 1023


def padded(rows: int) -> int:
    return -(-rows // LANES) * LANES


def workspace(features: int, rows: int) -> Floats:
    """Zeros of shape (features, padded rows), aligned so that no load spans two cache lines."""
    size = features * padded(rows)
    buffer = np.zeros(size + LANES)
    start = -(buffer.ctypes.data // buffer.itemsize) % LANES
    return buffer[start : start + size].reshape(features, padded(rows))


def to_lanes(table: Floats) -> Floats:
    """Turn a (rows, features) table into a workspace, with zeros in the padding."""
    result = workspace(table.shape[1], len(table))
    result[:, : len(table)] = table.T
    return result


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _DOUBLES))


def _broadcast(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _lanes:
        return value
    scalar = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_DOUBLES(ir.Undefined), scalar, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))


def _instruction(emit: Callable[..., Any], result: Any = _lanes) -> Callable[[Function], Function]:
    """Compile calls of a function to `emit(builder, *lanes)`, broadcasting any scalars."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        return emit(builder, *(_broadcast(context, builder, *pair) for pair in pairs))

    def register(function: Function) -> Function:
        typers = {1: lambda a: result, 2: lambda a, b: result, 4: lambda a, b, c, d: result}
        arity = function.__code__.co_argcount
        type_callable(function)(lambda _: typers[arity])
        lower_builtin(function, *[types.Any] * arity)(lower)
        return function

    return register


def _register_arithmetic(function: Callable[..., Any], opcode: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        return _lanes if _lanes in (left, right) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        operands = [_broadcast(context, builder, *pair) for pair in pairs]
        return getattr(builder, opcode)(*operands, flags=["contract"])

    type_callable(function)(lambda _: typer)
    for kinds in (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType):
        lower_builtin(function, *kinds)(lower)


for _name, _opcode in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _register_arithmetic(getattr(operator, _name), _opcode)
    _register_arithmetic(getattr(operator, f"i{_name}"), _opcode)


def _call_llvm(builder: Any, name: str, value: Any) -> Any:
    kind = ir.FunctionType(_DOUBLES, [_DOUBLES])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, [value])


def _emit_total(builder: Any, value: Any) -> Any:
    for half in 4, 2, 1:
        partners = ir.VectorType(_INDEX, LANES)([lane ^ half for lane in range(LANES)])
        value = builder.fadd(value, builder.shuffle_vector(value, value, partners))
    return builder.extract_element(value, _INDEX(0))


def _emit_power_of_two(builder: Any, exponent: Any) -> Any:
    # Adding 2^52 leaves a whole number in the low bits, with no float-to-integer instruction.
    biased = builder.fadd(exponent, _DOUBLES(2.0**_MANTISSA_BITS + _EXPONENT_BIAS))
    bits = builder.shl(builder.bitcast(biased, _WORDS), _WORDS(_MANTISSA_BITS))
    return builder.bitcast(bits, _DOUBLES)


def _emit_binary_exponent(builder: Any, value: Any) -> Any:
    biased = builder.lshr(builder.bitcast(value, _WORDS), _WORDS(_MANTISSA_BITS))
    whole = builder.trunc(biased, ir.VectorType(_INDEX, LANES))
    return builder.fsub(builder.sitofp(whole, _DOUBLES), _DOUBLES(float(_EXPONENT_BIAS)))


@_instruction(lambda builder, value: value)
def fill(value: float) -> Lanes:
    return np.full(LANES, value)


@_instruction(_emit_total, types.float64)
def total(value: Lanes) -> float:
    return float(value.sum())


@_instruction(lambda builder, value: _call_llvm(builder, "sqrt", value))
def sqrt(value: Lanes) -> Lanes:
    return np.sqrt(value)


@_instruction(lambda builder, value: _call_llvm(builder, "fabs", value))
def magnitude(value: Lanes) -> Lanes:
    return np.abs(value)


@_instruction(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), b, a))
def larger(first: Lanes, second: Lanes | float) -> Lanes:
    return np.where(first < second, second, first)


@_instruction(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), b, a))
def smaller(first: Lanes, second: Lanes | float) -> Lanes:
    return np.where(first > second, second, first)


@_instruction(lambda builder, a, b, c, d: builder.select(builder.fcmp_ordered("<", a, b), c, d))
def if_less(left: Lanes, right: float, then: Lanes | float, otherwise: Lanes | float) -> Lanes:
    return np.where(left < right, then, otherwise)


@_instruction(_emit_power_of_two)
def power_of_two(exponent: Lanes) -> Lanes:
    """2^exponent, for whole exponents from −1022 to 1023."""
    return np.exp2(exponent)


@_instruction(_emit_binary_exponent)
def binary_exponent(value: Lanes) -> Lanes:
    """⌊log₂ value⌋, for positive normal numbers."""
    return np.floor(np.log2(value))


def load(array: Floats, feature: int, row: int) -> Lanes:
    return array[feature, row : row + LANES]


def store(array: Floats, feature: int, row: int, value: Lanes) -> None:
    array[feature, row : row + LANES] = value


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A workspace's rows are next to each other, in any slice of it too."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    offset = builder.mul(values[1], builder.extract_value(array.strides, 0))
    feature = builder.gep(builder.bitcast(array.data, ir.IntType(8).as_pointer()), [offset])
    row = builder.gep(builder.bitcast(feature, ir.DoubleType().as_pointer()), [values[2]])
    return builder.bitcast(row, _DOUBLES.as_pointer())


def _lower_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature, values), align=8, typ=_DOUBLES)


def _lower_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.store(values[3], _address(context, builder, signature, values), align=8)
    return context.get_dummy_value()


type_callable(load)(lambda _: lambda array, feature, row: _lanes)
type_callable(store)(lambda _: lambda array, feature, row, value: types.none)
lower_builtin(load, types.Array, types.Integer, types.Integer)(_lower_load)
lower_builtin(store, types.Array, types.Integer, types.Integer, _LanesType)(_lower_store)
