"""Judge the task from the target."""

import pandas as pd

from priorscope._data.input_coding import is_text
from priorscope._errors import quoted
from priorscope._settings import CLASSIFICATION, REGRESSION

_MOST_WHOLE_NUMBER_CLASSES = 10
MOST_CLASSES = 30


def judged_task(
    table: pd.DataFrame,
    target: tuple[str, ...],
    weights: "pd.Series[float] | None",
    notes: list[str],
) -> str:
    """A judgement that could have gone the other way gets a note."""
    column = table[target[0]]
    if len(target) > 1:
        return REGRESSION
    if is_text(column):
        return CLASSIFICATION
    counts = column.value_counts() if weights is None else weights.groupby(column).sum()
    if len(counts) > MOST_CLASSES or not column.eq(column.round()).all():
        return REGRESSION
    if len(counts) <= 2:
        return CLASSIFICATION
    if 2 * counts[counts <= 1].sum() > counts.sum():  # most rows would be a class of their own
        return REGRESSION
    holds = (
        f"The target {quoted(column.name)} holds {len(counts)} whole numbers, from "
        f"{column.min():.15g} to {column.max():.15g}, which are taken as"
    )
    if len(counts) <= _MOST_WHOLE_NUMBER_CLASSES:
        notes.append(
            f"{holds} classes. If they are amounts or scores, set the task to regression. If they "
            "count events, set it to counts."
        )
        return CLASSIFICATION
    notes.append(
        f"{holds} amounts. If they are codes, set the task to classification. If they count "
        "events, set it to counts."
    )
    return REGRESSION
