"""Call a kernel through its address, so that it and its callers are each compiled once.

A sampler sees every prior, likelihood and activation as an `Indirect`, which points to the
addresses of that kernel's methods, followed by a copy of its fields. Arrays are shared, not copied.
"""

import functools
import inspect
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.random import Generator

from priorscope._arrays import Ints, Matrix, SingleTile, Tile, Vector
from priorscope._compiled.jit import IMPLEMENTATIONS, Function, entry_point, implements, method

_MOST_METHODS = 16
_WORD = ir.IntType(64)


class _Pointer(NamedTuple):
    address: int


class Indirect(_Pointer):
    """Kernels get the address alone. The attributes keep what it points to alive."""

    kernel: Any
    memory: Ints


_TYPES = {
    Vector: types.float64[::1],
    Matrix: types.float64[:, ::1],
    Tile: types.float64[:, :],
    SingleTile: types.float32[:, :],
    float: types.float64,
    int: types.int64,
    bool: types.boolean,
    type(None): types.none,
    Generator: numba.typeof(np.random.default_rng()),
    Indirect: numba.typeof(Indirect(0)),
}
# An interface is the methods that one module declares, in order, each with its signature.
_interfaces: dict[str, dict[Callable[..., Any], Any]] = defaultdict(dict)


def indirect_method(declaration: Function) -> Function:
    """Like `method`, and an `Indirect` may stand for the kernel. Annotate with `_TYPES` alone."""
    hints = get_type_hints(declaration, include_extras=True)
    names = list(inspect.signature(declaration).parameters)[1:]
    signature = _TYPES[hints["return"]](types.int64, *(_TYPES[hints[name]] for name in names))
    interface = _interfaces[declaration.__module__]
    slot, interface[declaration] = len(interface), signature

    @intrinsic  # type: ignore[untyped-decorator]
    def call(_: Any, address: Any, arguments: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            return _emit_call(context, builder, signature, slot, arguments, *values)

        return signature.return_type(address, arguments), emit

    def through_address(owner: Indirect, *arguments: Any) -> Any:
        return call(owner.address, arguments)

    implements(method(declaration), Indirect)(through_address)
    return declaration


def _word_at(builder: Any, address: Any, place: int) -> Any:
    return builder.gep(builder.inttoptr(address, _WORD.as_pointer()), [_WORD(place)])


def _emit_call(
    context: Any, builder: Any, signature: Any, slot: int, given: Any, address: Any, values: Any
) -> Any:
    convention, result, wanted = context.call_conv, signature.return_type, signature.args
    pointer = convention.get_function_type(result, wanted).as_pointer()
    function = builder.inttoptr(builder.load(_word_at(builder, address, slot)), pointer)
    each = zip(cgutils.unpack_tuple(builder, values), given, wanted[1:], strict=True)
    arguments = [address, *(context.cast(builder, *argument) for argument in each)]
    status, value = convention.call_function(builder, function, result, wanted, arguments)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return value


def _define(context: Any, module: Any, owner: Any, declaration: Any, signature: Any) -> Any:
    """A function that reads the kernel's fields from memory, and calls its version of a method."""
    convention, result = context.call_conv, signature.return_type
    name = module.get_unique_name(declaration.__name__)
    function = ir.Function(module, convention.get_function_type(result, signature.args), name)
    function.linkage = "internal"
    builder = ir.IRBuilder(function.append_basic_block())
    address, *arguments = convention.decode_arguments(builder, signature.args, function)
    pointer = context.get_value_type(owner).as_pointer()
    fields = builder.load(builder.bitcast(_word_at(builder, address, _MOST_METHODS), pointer))
    callee = context.typing_context.resolve_value_type(declaration)
    own = callee.get_call_type(context.typing_context, (owner, *signature.args[1:]), {})
    value = context.get_function(callee, own)(builder, [fields, *arguments])
    if own.return_type == types.none:  # also if it only raises
        convention.return_native_none(builder)
    else:
        value = context.cast(builder, value, own.return_type, result)
        convention.return_value(builder, context.get_return_value(builder, result, value))
    return function


@intrinsic  # type: ignore[untyped-decorator]
def _write(_: Any, owner: Any, address: Any) -> Any:
    (module,) = {
        each.__module__ for each, known in IMPLEMENTATIONS.items() if owner.instance_class in known
    }

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        fields, start = values
        for slot, declared in enumerate(_interfaces[module].items()):
            function = _define(context, builder.module, owner, *declared)
            builder.store(builder.ptrtoint(function, _WORD), _word_at(builder, start, slot))
        place = _word_at(builder, start, _MOST_METHODS)
        builder.store(fields, builder.bitcast(place, fields.type.as_pointer()))
        return context.get_dummy_value()

    return types.none(owner, address), emit


@entry_point
def _link(kernel: Any, address: int) -> None:
    _write(kernel, address)


@functools.cache
def _size(numba_type: Any) -> int:
    context = cpu_target.target_context
    return context.get_abi_sizeof(context.get_value_type(numba_type))


def indirect(kernel: Any) -> Indirect:
    """Compile the kernel's methods, unless they are cached, and note their addresses."""
    memory = np.zeros(_MOST_METHODS + _size(numba.typeof(kernel)) // 8 + 1, dtype=np.int64)
    _link(kernel, memory.ctypes.data)
    linked = Indirect(memory.ctypes.data)
    linked.kernel, linked.memory = kernel, memory
    return linked


@intrinsic  # type: ignore[untyped-decorator]
def call_at(_: Any, address: Any, first: Any, second: Any) -> Any:
    """Call the C function at an address, which takes two arrays' pointers and returns a double."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arrays = zip(signature.args[1:], values[1:], strict=True)
        pointers = [context.make_array(kind)(context, builder, each).data for kind, each in arrays]
        kind = ir.FunctionType(ir.DoubleType(), [each.type for each in pointers])
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), pointers)

    return types.float64(address, first, second), emit
