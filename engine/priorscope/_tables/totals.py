"""Tell a closing row of totals or means from a last case that happens to be called Max."""

import re
from collections.abc import Callable

import numpy as np

from priorscope._arrays import Floats
from priorscope._tables.numbers import MARKS, looks_numeric, number_in
from priorscope._tables.reading import Lines

_TOTAL = r"totals?|sum|summe|gesamt|overall"
_STATISTICS: dict[str, Callable[[Floats], list[float]]] = {
    "mean|mittelwert|average|avg": lambda values: [values.mean()],
    "median": lambda values: [float(np.median(values))],
    "count": lambda values: [len(values)],
    r"s\.?d|std|stdev|standard deviation": lambda values: [values.std(), values.std(ddof=1)],
    "variance": lambda values: [values.var(), values.var(ddof=1)],
    "min|minimum": lambda values: [values.min()],
    "max|maximum": lambda values: [values.max()],
}
_SUMMARY = re.compile(
    rf"(?:grand |sub)?({'|'.join([_TOTAL, *_STATISTICS])})\.?(?: ?\(.*\))?:?", re.IGNORECASE
)


def names_a_summary(cell: str) -> bool:
    return _SUMMARY.fullmatch(cell) is not None


def is_summary(row: list[str], above: Lines) -> bool:
    """In a column of labels, a word such as Max must be borne out by the row's numbers."""
    place, label = next((place, cell) for place, cell in enumerate(row) if cell)
    if not (found := _SUMMARY.fullmatch(label)):
        return False
    word = found[1].lower()
    statistic = next(
        (each for words, each in _STATISTICS.items() if re.fullmatch(words, word)), None
    )
    cases = [
        cells for _, cells in above if len(cells) > place and not names_a_summary(cells[place])
    ]
    if statistic is None or all(looks_numeric(cells[place], or_missing=True) for cells in cases):
        return True
    return all(
        _agrees(cell, [cells[at] for cells in cases if at < len(cells)], statistic)
        for at, cell in enumerate(row)
        if looks_numeric(cell)
    )


def _decimals(cell: str, mark: str) -> int:
    return sum(map(str.isdigit, cell.partition(mark)[2]))


def _agrees(cell: str, column: list[str], statistic: Callable[[Floats], list[float]]) -> bool:
    for mark in MARKS:
        stated = number_in(cell, mark)
        values = np.array([number_in(each, mark) for each in column], dtype=float)
        values = values[np.abs(values) < 1e100]
        if stated is not None and len(values) > 1:
            # The statistic may have been taken before the column itself was rounded.
            decimals = min(_decimals(cell, mark), max(_decimals(each, mark) for each in column))
            rounding = 0.51 * 10.0**-decimals + 1e-9 * abs(stated)
            if any(abs(stated - each) <= rounding for each in statistic(values)):
                return True
    return False
