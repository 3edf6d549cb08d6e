"""Drop the rows that have gaps, and say what went with them."""

from typing import Any

import pandas as pd

from priorscope._data.input_coding import is_constant, is_text
from priorscope._errors import PriorscopeError, listing, quoted


def complete_rows(table: pd.DataFrame, columns: list[str], notes: list[str]) -> pd.DataFrame:
    """The rows that have a value in each of these columns."""
    if len(table) == 0:
        raise PriorscopeError("The table has no rows. Add data.")
    complete = table.dropna(subset=columns)
    gaps = table[columns].isna().sum()
    if len(complete) == 0:
        raise PriorscopeError(
            f"Every row has a missing value. Column {quoted(gaps.idxmax())} has the most, "
            f"{gaps.max()} of {len(table)}: fill it in or leave it out."
        )
    if len(complete) < len(table):
        notes.append(
            f"Dropped for a missing value: {len(table) - len(complete):,} of {len(table):,} rows. "
            f"Column {quoted(gaps.idxmax())} has the most gaps, {gaps.max():,}."
        )
    return complete


def require_variation_left(in_use: pd.DataFrame, kept: "pd.Series[Any]", role: str) -> None:
    """Refuse a column that varies in the table, and is constant only in its complete rows.

    `in_use` has every row of the columns in use, and `kept` is one column's complete rows.
    """
    name = str(kept.name)
    if is_constant(kept) and not is_constant(in_use[name].dropna()):
        raise PriorscopeError(
            f"{_describe_loss(in_use, kept)}, so {role} {quoted(name)} has only one value left. "
            "Fill in those gaps, or leave their column out of the inputs."
        )


def note_lost_labels(in_use: pd.DataFrame, kept: "pd.Series[Any]", notes: list[str]) -> None:
    """Tell of the classes or labels that have no complete row. The arguments are as above."""
    if kept.nunique() < in_use[kept.name].nunique():
        notes.append(f"{_describe_loss(in_use, kept)}, so the model knows nothing of such rows.")


def _describe_loss(in_use: pd.DataFrame, kept: "pd.Series[Any]") -> str:
    """Which values were lost, and the fewest columns whose gaps account for that."""
    column = in_use[kept.name]
    is_lost = column.notna() & ~column.isin(kept.unique())
    gaps = in_use[is_lost].isna()
    causes = []
    while len(gaps):
        causes.append(gaps.sum().idxmax())
        gaps = gaps[~gaps[causes[-1]]]
    lost = column[is_lost].unique()
    values = lost if is_text(column) else [f"{value:.15g}" for value in lost]
    which = "is" if len(lost) == 1 else "is one of"
    return (
        f"Gaps in {listing(causes)} removed every row in which {quoted(kept.name)} {which} "
        f"{listing(values)}"
    )
