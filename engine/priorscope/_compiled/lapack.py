"""LAPACK's Cholesky routines, for the Gaussian process's large matrices.

They are called by symbol, because numba cannot cache a kernel that holds a function's address.
LAPACK's upper triangle, in its column-major order, is the lower triangle here.
"""

from typing import Any

import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import get_cython_function_address, lower_builtin, type_callable

from priorscope._arrays import Floats
from priorscope._compiled.jit import kernel

_SIZE, _STRIDE, _STATUS, _TRIANGLE = range(4)
Arguments = np.ndarray[tuple[int], np.dtype[np.int32]]


def new_arguments(size: int, stride: int) -> Arguments:
    """Fortran takes every argument by reference, so they need somewhere to live."""
    return np.array([size, stride, 0, ord("U") * 0x01010101], dtype=np.int32)


def _routine(name: str) -> Any:
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    binding.add_symbol(f"priorscope_{name}", address)
    return types.ExternalFunction(f"priorscope_{name}", types.void(*[types.voidptr] * 5))


_potrf, _potri = _routine("dpotrf"), _routine("dpotri")


def _pointer(array: Any) -> Any:
    return array.ctypes.data


def _lower_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.bitcast(array.data, context.get_value_type(types.voidptr))


type_callable(_pointer)(lambda _: lambda array: types.voidptr)
lower_builtin(_pointer, types.Array)(_lower_pointer)


@kernel
def factorise(matrix: Floats, arguments: Arguments) -> bool:
    """Overwrite the lower triangle with its Cholesky factor."""
    triangle, size = _pointer(arguments[_TRIANGLE:]), _pointer(arguments[_SIZE:])
    stride, status = _pointer(arguments[_STRIDE:]), _pointer(arguments[_STATUS:])
    _potrf(triangle, size, _pointer(matrix), stride, status)
    return arguments[_STATUS] == 0


@kernel
def invert_factored(matrix: Floats, arguments: Arguments) -> None:
    """Overwrite a Cholesky factor with the lower triangle of its matrix's inverse."""
    triangle, size = _pointer(arguments[_TRIANGLE:]), _pointer(arguments[_SIZE:])
    stride, status = _pointer(arguments[_STRIDE:]), _pointer(arguments[_STATUS:])
    _potri(triangle, size, _pointer(matrix), stride, status)
