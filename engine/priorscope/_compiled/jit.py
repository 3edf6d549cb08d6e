"""The decorators that compile kernels."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload

from priorscope._compiled.cache import enable_caching
from priorscope._compiled.pipeline import EntryCompiler, InnerCompiler, OutlinedCompiler
from priorscope._forking import free_at_fork

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so reference counting is off: its atomic operations would cost more
# than a small network's density. Only lanes fuse their multiply-adds. If scalars did too, their
# rounding, and so a seed's draws, would depend on the order in which the kernels were compiled.
# Other fast maths is out because rejection relies on infinities and NaNs.
_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
INNER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True, "pipeline_class": InnerCompiler}
ENTRY_OPTIONS = {**_OPTIONS, "nogil": True, "pipeline_class": EntryCompiler}

free_at_fork(global_compiler_lock)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, numba.njit(**INNER_OPTIONS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that is always merged into its callers, so that its lanes stay in registers."""
    return cast(Function, numba.njit(**INNER_OPTIONS, forceinline=True)(function))


def outlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that is never merged into its callers, since one huge function compiles slowly."""
    options = INNER_OPTIONS | {"pipeline_class": OutlinedCompiler}
    return cast(Function, numba.njit(**options)(function))


def tile_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A large kernel that is compiled once, for whole matrices and slices of them alike."""
    dispatcher = numba.njit(**INNER_OPTIONS)(function)
    specialise = dispatcher.get_call_template

    def general(given: Any) -> Any:
        return given.copy(layout="A") if isinstance(given, types.Array) else types.unliteral(given)

    dispatcher.get_call_template = lambda given, named: specialise([*map(general, given)], named)
    return cast(Function, dispatcher)


def entry_point[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, and cache it with all that it calls."""
    dispatcher = numba.njit(**ENTRY_OPTIONS)(function)
    enable_caching(dispatcher)
    return cast(Function, dispatcher)


IMPLEMENTATIONS: dict[Callable[..., Any], dict[type, Callable[..., Any]]] = {}


def method[Function: Callable[..., Any]](declaration: Function) -> Function:
    """Declare a kernel chosen at compile time by the NamedTuple class of its first argument.

    Its own body is the default. Its callers are compiled anew for each class.
    """
    by_class = IMPLEMENTATIONS[declaration] = {}

    def choose(first: Any, *_: Any) -> Callable[..., Any]:
        return by_class.get(first.instance_class, declaration)

    overload(declaration, jit_options=INNER_OPTIONS, strict=False)(choose)
    return declaration


def implements(declaration: Callable[..., Any], owner: type) -> Callable[[Function], Function]:
    """Supply `owner`'s version of a declared method."""

    def register(function: Function) -> Function:
        IMPLEMENTATIONS[declaration][owner] = function
        return function

    return register
