"""SIMD values for numba, which kernels treat like numbers. `lanes` and `singles` are two kinds."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from priorscope._compiled.jit import Function

INDEX = ir.IntType(32)


class VectorType(types.Type):
    def __init__(self, scalar: Any, in_llvm: Any) -> None:
        super().__init__(name=f"{in_llvm.count} x {scalar}")
        self.scalar = scalar
        self.in_llvm = in_llvm
        _BY_SCALAR[scalar] = self


_BY_SCALAR: dict[Any, VectorType] = {}
register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.in_llvm))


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


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A workspace's rows are next to each other, in any slice of it too."""
    in_llvm = _BY_SCALAR[signature.args[0].dtype].in_llvm
    array = context.make_array(signature.args[0])(context, builder, values[0])
    offset = builder.mul(values[1], builder.extract_value(array.strides, 0))
    feature = builder.gep(builder.bitcast(array.data, ir.IntType(8).as_pointer()), [offset])
    row = builder.gep(builder.bitcast(feature, in_llvm.element.as_pointer()), [values[2]])
    return builder.bitcast(row, in_llvm.as_pointer())


def _lower_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    vector = signature.return_type
    address = _address(context, builder, signature, values)
    return builder.load(address, align=vector.scalar.bitwidth // 8, typ=vector.in_llvm)


def _lower_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature, values)
    builder.store(values[3], address, align=signature.args[3].scalar.bitwidth // 8)
    return context.get_dummy_value()


def register_memory(load: Callable[..., Any], store: Callable[..., Any]) -> None:
    """Compile two functions to the load and the store of the vector that suits an array."""
    type_callable(load)(lambda _: lambda array, feature, row: _BY_SCALAR[array.dtype])
    type_callable(store)(lambda _: lambda array, feature, row, value: types.none)
    lower_builtin(load, types.Array, types.Integer, types.Integer)(_lower_load)
    lower_builtin(store, types.Array, types.Integer, types.Integer, VectorType)(_lower_store)
