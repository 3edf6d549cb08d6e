"""How large a table may be."""

from priorscope._errors import PriorscopeError

MOST_BYTES = 50 * 2**20
MOST_EXPANDED_BYTES = 200 * 2**20  # of a workbook, once unzipped
MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 500_000, 2000, 10_000_000
MOST_INPUTS = 1000  # with each indicator counted


def require_few_bytes(count: int, most: int = MOST_BYTES) -> None:
    if count > most:
        raise PriorscopeError(f"It is over {most // 2**20} MB. Use a sample of its rows.")


def require_small(rows: int, columns: int) -> None:
    for count, most, noun, remedy in (
        (columns, MOST_COLUMNS, "columns", "Keep only those that you need"),
        (rows, MOST_ROWS, "rows", "Use a sample of them"),
        (rows * columns, MOST_CELLS, "cells", "Use fewer rows or columns"),
    ):
        if count > most:
            raise PriorscopeError(f"The table has over {most:,} {noun}, the limit. {remedy}.")
