"""LAPACK's and BLAS's routines for Cholesky factors, for the Gaussian process's large matrices.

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

_SIZE, _STRIDE, _STATUS, _ONE, _TRIANGLE, _NO, _TRANSPOSE = range(7)
Arguments = np.ndarray[tuple[int], np.dtype[np.int32]]


def new_arguments(size: int, stride: int) -> Arguments:
    """Fortran takes every argument by reference, so they need somewhere to live."""
    return np.array(
        [size, stride, 0, 1, *(ord(flag) * 0x01010101 for flag in "UNT")], dtype=np.int32
    )


def _routine(library: str, name: str, arguments: int) -> Any:
    address = get_cython_function_address(f"scipy.linalg.cython_{library}", name)
    binding.add_symbol(f"priorscope_{name}", address)
    return types.ExternalFunction(f"priorscope_{name}", types.void(*[types.voidptr] * arguments))


_potrf, _potri, _lauum = (_routine("lapack", name, 5) for name in ("dpotrf", "dpotri", "dlauum"))
_trmv, _trsv = (_routine("blas", name, 8) for name in ("dtrmv", "dtrsv"))


def _pointer(array: Any) -> Any:
    return array.ctypes.data


def _lower_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.bitcast(array.data, context.get_value_type(types.voidptr))


type_callable(_pointer)(lambda _: lambda array: types.voidptr)
lower_builtin(_pointer, types.Array)(_lower_pointer)


@kernel
def _about_matrix(matrix: Floats, arguments: Arguments) -> tuple[Any, ...]:
    triangle, size = _pointer(arguments[_TRIANGLE:]), _pointer(arguments[_SIZE:])
    stride, status = _pointer(arguments[_STRIDE:]), _pointer(arguments[_STATUS:])
    return triangle, size, _pointer(matrix), stride, status


@kernel
def _about_product(
    factor: Floats, vector: Floats, is_transposed: bool, arguments: Arguments
) -> tuple[Any, ...]:
    triangle, size, matrix, stride, _ = _about_matrix(factor, arguments)
    transpose = _pointer(arguments[_NO if is_transposed else _TRANSPOSE :])
    is_unit, step = _pointer(arguments[_NO:]), _pointer(arguments[_ONE:])
    return triangle, transpose, is_unit, size, matrix, stride, _pointer(vector), step


@kernel
def factorise(matrix: Floats, arguments: Arguments) -> bool:
    """Overwrite the lower triangle with its Cholesky factor."""
    _potrf(*_about_matrix(matrix, arguments))
    return arguments[_STATUS] == 0


@kernel
def invert_factored(matrix: Floats, arguments: Arguments) -> None:
    """Overwrite a Cholesky factor with the lower triangle of its matrix's inverse."""
    _potri(*_about_matrix(matrix, arguments))


@kernel
def square_factor(factor: Floats, arguments: Arguments) -> None:
    """Overwrite a lower triangle L with that of Lᵀ L."""
    _lauum(*_about_matrix(factor, arguments))


@kernel
def multiply_by_factor(
    factor: Floats, vector: Floats, is_transposed: bool, arguments: Arguments
) -> None:
    """vector ← L vector, or Lᵀ vector."""
    _trmv(*_about_product(factor, vector, is_transposed, arguments))


@kernel
def solve_with_factor(
    factor: Floats, vector: Floats, is_transposed: bool, arguments: Arguments
) -> None:
    """vector ← L⁻¹ vector, or L⁻ᵀ vector."""
    _trsv(*_about_product(factor, vector, is_transposed, arguments))
