"""Small dense linear algebra, where a call into LAPACK would cost more than the arithmetic."""

import math

from priorscope._arrays import Floats
from priorscope._compiled.jit import kernel
from priorscope._compiled.lanes import LANES, fill, load, store, total
from priorscope._compiled.products import TILE, add_products

# A column that keeps less than this share of its squared length lies in the others' span.
_DEPENDENT = 1e-28


@kernel
def copy(source: Floats, destination: Floats) -> None:
    for index in range(len(source)):
        destination[index] = source[index]


@kernel
def squared_length(vector: Floats) -> float:
    result = 0.0
    for index in range(len(vector)):
        result += vector[index] * vector[index]
    return result


@kernel
def dot(left: Floats, a: int, right: Floats, b: int) -> float:
    """Σ_i left[a, i] right[b, i] over two workspaces."""
    products = fill(0.0)
    for i in range(0, left.shape[1], LANES):
        products += load(left, a, i) * load(right, b, i)
    return total(products)


@kernel
def clear(table: Floats) -> None:
    for a in range(len(table)):
        for b in range(table.shape[1]):
            table[a, b] = 0.0


@kernel
def gram(columns: Floats, result: Floats) -> None:
    """Set the leading lower triangle of result to columns · columnsᵀ."""
    clear(result)
    for start in range(0, columns.shape[1], TILE):
        tile = columns[:, start : start + TILE]
        add_products(tile, tile, result, True)


@kernel
def cholesky(matrix: Floats, size: int, smallest_pivot: float) -> bool:
    """Overwrite the leading lower triangle with its factor L, where L Lᵀ = matrix.

    Fails if a pivot falls to `smallest_pivot` times its diagonal entry.
    """
    for a in range(size):
        pivot = matrix[a, a]
        for c in range(a):
            pivot -= matrix[a, c] * matrix[a, c]
        if not pivot > smallest_pivot * matrix[a, a]:
            return False
        matrix[a, a] = math.sqrt(pivot)
        reciprocal = 1.0 / matrix[a, a]
        for b in range(a + 1, size):
            entry = matrix[b, a]
            for c in range(a):
                entry -= matrix[b, c] * matrix[a, c]
            matrix[b, a] = entry * reciprocal
    return True


@kernel
def gram_schmidt(columns: Floats, factor: Floats) -> bool:
    """Find the Gram matrix's L without squaring the condition number. Leaves L⁻¹ columns."""
    size, rows = columns.shape
    for a in range(size):
        original = dot(columns, a, columns, a)
        for b in range(a):
            overlap = factor[a, b] = dot(columns, a, columns, b)
            for i in range(0, rows, LANES):
                store(columns, a, i, load(columns, a, i) - overlap * load(columns, b, i))
        remaining = dot(columns, a, columns, a)
        if not remaining > _DEPENDENT * original:
            return False
        factor[a, a] = math.sqrt(remaining)
        reciprocal = 1.0 / factor[a, a]
        for i in range(0, rows, LANES):
            store(columns, a, i, load(columns, a, i) * reciprocal)
    return True


@kernel
def log_diagonal(factor: Floats, size: int) -> float:
    """Σ log L_aa = ½ log det(L Lᵀ), with as few logarithms as overflow allows."""
    result, product = 0.0, 1.0
    for a in range(size):
        product *= factor[a, a]
        if not 1e-100 < product < 1e100:
            result, product = result + math.log(product), 1.0
    return result + math.log(product)


@kernel
def solve_lower(factor: Floats, vector: Floats) -> None:
    """vector ← L⁻¹ vector."""
    for a in range(len(vector)):
        entry = vector[a]
        for b in range(a):
            entry -= factor[a, b] * vector[b]
        vector[a] = entry / factor[a, a]


@kernel
def solve_upper(factor: Floats, vector: Floats) -> None:
    """vector ← L⁻ᵀ vector."""
    for a in range(len(vector) - 1, -1, -1):
        entry = vector[a] = vector[a] / factor[a, a]
        for b in range(a):
            vector[b] -= factor[a, b] * entry
