"""SIMD values for numba, which kernels treat like numbers. `lanes` and `singles` are two kinds."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

from priorscope._compiled.jit import Function

INDEX = ir.IntType(32)
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
_REGISTER_BYTES = 64 if "+avx512f" in _FEATURES else 32


class VectorType(types.Type):
    def __init__(self, scalar: Any, in_llvm: Any) -> None:
        super().__init__(name=f"{in_llvm.count} x {scalar}")
        self.scalar = scalar
        self.in_llvm = in_llvm


register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.in_llvm))
SINGLE_REGISTER = VectorType(types.float32, ir.VectorType(ir.FloatType(), _REGISTER_BYTES // 4))
DOUBLE_REGISTER = VectorType(types.float64, ir.VectorType(ir.DoubleType(), _REGISTER_BYTES // 8))


def _vector_among(*kinds: Any) -> VectorType | None:
    return next((kind for kind in kinds if isinstance(kind, VectorType)), None)


def _broadcast(context: Any, builder: Any, vector: VectorType, kind: Any, value: Any) -> Any:
    if kind == vector:
        return value
    scalar = context.cast(builder, value, kind, vector.scalar)
    first = builder.insert_element(vector.in_llvm(ir.Undefined), scalar, INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INDEX, vector.in_llvm.count)(None))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _vector_among(signature.return_type, *signature.args)
        assert vector is not None
        pairs = zip(signature.args, values, strict=True)
        return emit(builder, *(_broadcast(context, builder, vector, *pair) for pair in pairs))

    return lower


def instruction(emit: Callable[..., Any], result: Any = None) -> Callable[[Function], Function]:
    """Compile calls of a function to `emit(builder, *vectors)`, broadcasting any scalars.

    The result is a vector like those given, unless its type is named.
    """

    def register(function: Function) -> Function:
        typers = {
            1: lambda a: result or _vector_among(a),
            2: lambda a, b: result or _vector_among(a, b),
            4: lambda a, b, c, d: result or _vector_among(a, b, c, d),
        }
        arity = function.__code__.co_argcount
        type_callable(function)(lambda _: typers[arity])
        lower_builtin(function, *[types.Any] * arity)(_lowering(emit))
        return function

    return register


def _register_arithmetic(function: Callable[..., Any], opcode: str) -> None:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, opcode)(left, right, flags=["contract"])

    type_callable(function)(lambda _: lambda left, right: _vector_among(left, right))
    for kinds in (VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType):
        lower_builtin(function, *kinds)(_lowering(emit))


for _name, _opcode in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _register_arithmetic(getattr(operator, _name), _opcode)
    _register_arithmetic(getattr(operator, f"i{_name}"), _opcode)


def _address(context: Any, builder: Any, signature: Any, values: Any, in_llvm: Any) -> Any:
    """A workspace's rows are next to each other, in any slice of it too."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    offset = builder.mul(values[1], builder.extract_value(array.strides, 0))
    feature = builder.gep(builder.bitcast(array.data, ir.IntType(8).as_pointer()), [offset])
    row = builder.gep(builder.bitcast(feature, in_llvm.element.as_pointer()), [values[2]])
    return builder.bitcast(row, in_llvm.as_pointer())


def _lower_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    vector = signature.return_type
    address = _address(context, builder, signature, values, vector.in_llvm)
    return builder.load(address, align=vector.scalar.bitwidth // 8, typ=vector.in_llvm)


def _lower_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature, values, signature.args[3].in_llvm)
    builder.store(values[3], address, align=signature.args[3].scalar.bitwidth // 8)
    return context.get_dummy_value()


def compile_as_load(function: Callable[..., Any], vectors: Mapping[Any, VectorType]) -> None:
    """Compile a function to a load. `vectors` gives the result for each type of array entry."""
    type_callable(function)(lambda _: lambda array, feature, row: vectors[array.dtype])
    lower_builtin(function, types.Array, types.Integer, types.Integer)(_lower_load)


def compile_as_store(function: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: lambda array, feature, row, value: types.none)
    lower_builtin(function, types.Array, types.Integer, types.Integer, VectorType)(_lower_store)
