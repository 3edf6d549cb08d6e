"""How large a table may be."""

from priorscope._errors import PriorscopeError

MOST_BYTES = 50 * 2**20
MOST_EXPANDED_BYTES = 200 * 2**20  # of a workbook or a Parquet file, once unpacked
MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 500_000, 2000, 10_000_000
MOST_LEVELS = 100  # of one input
MOST_INPUTS = 1000  # with each indicator counted


def require_few_bytes(count: int, when: str = "") -> None:
    if count > MOST_BYTES:
        raise PriorscopeError(
            f"It is over {MOST_BYTES // 2**20} MB{when}. Use a sample of its rows."
        )


def require_modest_expansion(count: int) -> None:
    if count > MOST_EXPANDED_BYTES:
        raise PriorscopeError(
            f"It expands to over {MOST_EXPANDED_BYTES // 2**20} MB, the limit. Save only the "
            "rows and columns that you need."
        )


def _require_at_most(count: int, most: int, noun: str, remedy: str) -> None:
    if count > most:
        raise PriorscopeError(f"The table has over {most:,} {noun}, the limit. {remedy}.")


def require_few_cells(count: int) -> None:
    _require_at_most(count, MOST_CELLS, "cells", "Use fewer rows or columns")


def require_small(rows: int, columns: int) -> None:
    _require_at_most(columns, MOST_COLUMNS, "columns", "Keep only those that you need")
    _require_at_most(rows, MOST_ROWS, "rows", "Use a sample of them")
    require_few_cells(rows * columns)
