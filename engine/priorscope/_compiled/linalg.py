"""Small dense linear algebra, where a call into LAPACK would cost more than the arithmetic."""

import math

from priorscope._arrays import Floats
from priorscope._compiled.jit import kernel
from priorscope._compiled.lanes import LANES, fill, load, store, total

# Rows handled together, so that a long table's slice stays in cache while every pair is formed.
_TILE = 512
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
def gram(columns: Floats, result: Floats) -> None:
    """Set the lower triangle of result to columns · columnsᵀ, in 2 × 2 patches."""
    size, rows = columns.shape
    for a in range(size):
        for b in range(a + 1):
            result[a, b] = 0.0
    for tile in range(0, rows, _TILE):
        for a in range(0, size, 2):
            next_a = min(a + 1, size - 1)
            for b in range(0, a + 1, 2):
                next_b = min(b + 1, size - 1)
                top_left = top_right = bottom_left = bottom_right = fill(0.0)
                for i in range(tile, min(tile + _TILE, rows), LANES):
                    top, bottom = load(columns, a, i), load(columns, next_a, i)
                    left, right = load(columns, b, i), load(columns, next_b, i)
                    top_left += top * left
                    top_right += top * right
                    bottom_left += bottom * left
                    bottom_right += bottom * right
                result[a, b] += total(top_left)
                if b < a:
                    result[a, next_b] += total(top_right)
                if next_a > a:
                    result[next_a, b] += total(bottom_left)
                    result[next_a, next_b] += total(bottom_right)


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


@kernel
def solve_lower_columns(factor: Floats, columns: Floats) -> None:
    """columns ← L⁻¹ columns."""
    size, rows = columns.shape
    for tile in range(0, rows, _TILE):
        for a in range(size):
            reciprocal = 1.0 / factor[a, a]
            for i in range(tile, min(tile + _TILE, rows), LANES):
                entry = load(columns, a, i)
                for b in range(a):
                    entry -= factor[a, b] * load(columns, b, i)
                store(columns, a, i, entry * reciprocal)


@kernel
def solve_upper_columns(factor: Floats, columns: Floats) -> None:
    """columns ← L⁻ᵀ columns."""
    size, rows = columns.shape
    for tile in range(0, rows, _TILE):
        for a in range(size - 1, -1, -1):
            reciprocal = 1.0 / factor[a, a]
            for i in range(tile, min(tile + _TILE, rows), LANES):
                entry = load(columns, a, i)
                for b in range(a + 1, size):
                    entry -= factor[b, a] * load(columns, b, i)
                store(columns, a, i, entry * reciprocal)
