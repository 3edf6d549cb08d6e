"""Read the columns that say how much each row counts: its weight, and its exposure."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._data.input_coding import numeric_columns
from priorscope._errors import PriorscopeError, quoted
from priorscope._settings import NO_WEIGHTS

MOST_CASES = 999_999_999
_EXPOSURE_RANGE = (1e-30, 1e30)


def _refuse_first(table: pd.DataFrame, name: str, is_bad: Flags, need: str) -> None:
    if is_bad.any():
        row = int(is_bad.argmax())
        raise PriorscopeError(
            f"{need}, but {table.index.name or 'row'} {table.index[row]} has "
            f"{table[name].iloc[row]:.15g}. Correct it, or remove the row."
        )


def with_weight(table: pd.DataFrame, name: str, notes: list[str]) -> pd.DataFrame:
    """The rows whose weight is above zero."""
    weights = numeric_columns(table, (name,), "The weight")[:, 0]
    _refuse_first(table, name, weights < 0, f"The weight {quoted(name)} cannot be negative")
    if not 0 < weights.sum() <= MOST_CASES:
        raise PriorscopeError(
            f"The weights in {quoted(name)} add up to {weights.sum():,.15g}. Their sum must be "
            "above 0 and under a billion."
        )
    if (zeros := int((weights == 0).sum())) > 0:
        notes.append(f"Left out for a weight of 0: {zeros:,} of {len(table):,} rows.")
    return table[weights > 0]


def describe_weights_of_rows(weights: Floats, name: str, is_from_file: bool) -> str:
    total = weights.sum()
    note = f"The rows are weighted by {quoted(name)}"
    if is_from_file:
        note = f"The file's WEIGHT BY is {quoted(name)}, and is used (--row-weights {NO_WEIGHTS} "
        note += "ignores it)"
    noun = "case" if np.isclose(total, 1) else "cases"
    note += f", so {len(weights):,} rows count as {total:,.10g} {noun}."
    if not is_whole(weights) and not 0.9 < weights.mean() < 1.1:
        note += " If these are sampling weights, first scale them to a mean of 1."
    return note


def is_whole(weights: Floats) -> bool:
    return bool((weights % 1 == 0).all())


def with_exposure(
    table: pd.DataFrame, name: str, target: tuple[str, ...], notes: list[str]
) -> pd.DataFrame:
    """Without the rows that had no exposure and so no count, which say nothing."""
    is_empty = table[[name, *target]].eq(0).all(axis=1)
    if not is_empty.any() or is_empty.all():
        return table
    notes.append(
        f"Left out for an exposure and a count of 0: {is_empty.sum():,} of {len(table):,} rows."
    )
    return table[~is_empty]


def exposures_in(table: pd.DataFrame, name: str) -> Floats:
    exposures = numeric_columns(table, (name,), "The exposure")[:, 0]
    lowest, highest = _EXPOSURE_RANGE
    _refuse_first(table, name, exposures <= 0, f"The exposure {quoted(name)} must be above zero")
    need = f"The exposure {quoted(name)} must be from {lowest:g} to {highest:g}"
    _refuse_first(table, name, (exposures < lowest) | (exposures > highest), need)
    return exposures


def dealt_cases(weights: Floats, sizes: Iterable[int], rng: Generator) -> Floats:
    """Deal the cases of whole weights at random into parts of these sizes, as (parts, rows)."""
    left = weights.astype(np.int64)
    parts = []
    for size in sizes:
        parts.append(rng.multivariate_hypergeometric(left, size))
        left -= parts[-1]
    return np.array(parts, dtype=float)
