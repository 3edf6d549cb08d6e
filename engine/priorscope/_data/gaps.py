"""Drop the rows that have gaps or fill those in, and say what was done."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from priorscope._arrays import Floats
from priorscope._data.input_coding import GAP_LEVEL, gap_mark, is_constant, is_text
from priorscope._data.scales import median
from priorscope._errors import PriorscopeError, listing, quoted

OFFER_TO_FILL = "fill the gaps in the inputs (--gaps fill)."


def complete_rows(
    table: pd.DataFrame, columns: list[str], fillable: Collection[str], notes: list[str]
) -> pd.DataFrame:
    """The rows that have a value in each of these columns, of which some could be filled in."""
    if len(table) == 0:
        raise PriorscopeError("The table has no rows. Add data.")
    complete = table.dropna(subset=columns)
    gaps = table[columns].isna().sum()
    needed = [name for name in columns if name not in fillable]
    savable = len(table.dropna(subset=needed)) - len(complete) if len(complete) < len(table) else 0
    offer = f" To keep {savable:,} of them, {OFFER_TO_FILL}" if savable else ""
    if len(complete) == 0:
        raise PriorscopeError(
            f"Every row has a missing value. Column {quoted(gaps.idxmax())} has the most, "
            f"{gaps.max()} of {len(table)}: fill it in or leave it out.{offer}"
        )
    if len(complete) < len(table):
        notes.append(
            f"Dropped for a missing value: {len(table) - len(complete):,} of {len(table):,} rows. "
            f"Column {quoted(gaps.idxmax())} has the most gaps, {gaps.max():,}.{offer}"
        )
    return complete


def with_gaps_as_levels(table: pd.DataFrame, names: list[str], notes: list[str]) -> pd.DataFrame:
    """Among these inputs, a missing label becomes a label of its own."""
    labelled = [name for name in names if is_text(table[name]) and table[name].isna().any()]
    if labelled:
        notes.append(f"Gaps in {listing(labelled)} count as the label {quoted(GAP_LEVEL)}.")
    return table.assign(**{name: table[name].fillna(GAP_LEVEL) for name in labelled})


def medians_to_fill(
    training: pd.DataFrame, weights: Floats | None, names: list[str], notes: list[str]
) -> tuple[dict[str, float], tuple[str, ...]]:
    """The median of each numeric input among these, and those that have gaps in these rows."""
    medians = {}
    marked = []
    for name in names:
        if is_text(training[name]):
            continue
        is_known = training[name].notna().to_numpy()
        if not is_known.any():
            raise PriorscopeError(f"Input {quoted(name)} has no value to train on. Leave it out.")
        known = training[name].to_numpy()[is_known]
        medians[name] = median(known, None if weights is None else weights[is_known])
        if not is_known.all():
            marked.append(name)
    if marked:
        count = training[marked].isna().any(axis=1).sum()
        notes.append(
            f"Gaps in {listing(marked)} take the training median, in {count:,} of "
            f"{len(training):,} rows. A further input, such as {quoted(gap_mark(marked[0]))}, "
            "tells the model where."
        )
    return medians, tuple(marked)


def require_variation_left(in_use: pd.DataFrame, kept: "pd.Series[Any]", role: str) -> None:
    """Refuse a column that varies in the table, and is constant only in its complete rows.

    `in_use` has every row of the columns in use, and `kept` is one column's complete rows.
    """
    name = str(kept.name)
    if is_constant(kept) and not is_constant(in_use[name].dropna()):
        raise PriorscopeError(
            f"{_describe_loss(in_use, kept)}, so {role} {quoted(name)} has only one value left. "
            "Fill in those gaps (--gaps fill), or leave their column out of the inputs."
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
