"""Judge the task from the target, and turn the target into numbers."""

import numpy as np
import pandas as pd

from priorscope._arrays import Floats
from priorscope._data.input_coding import in_order, is_text, numeric_columns
from priorscope._errors import PriorscopeError, listing, quoted
from priorscope._settings.run import CLASSIFICATION, REGRESSION
from priorscope._tables.numbers import looks_numeric

_MOST_WHOLE_NUMBER_CLASSES = 10
_MOST_CLASSES = 30


def judged_task(table: pd.DataFrame, target: tuple[str, ...], notes: list[str]) -> str:
    """A judgement that could have gone the other way gets a note."""
    column = table[target[0]]
    if len(target) > 1:
        return REGRESSION
    if is_text(column):
        return CLASSIFICATION
    counts = column.value_counts()
    if len(counts) > _MOST_CLASSES or not column.eq(column.round()).all():
        return REGRESSION
    if len(counts) <= 2:
        return CLASSIFICATION
    if 2 * counts.eq(1).sum() > len(column):  # most rows would be a class of their own
        return REGRESSION
    holds = (
        f"The target {quoted(column.name)} holds {len(counts)} whole numbers, from "
        f"{column.min():.15g} to {column.max():.15g}, which are taken as"
    )
    if len(counts) <= _MOST_WHOLE_NUMBER_CLASSES:
        notes.append(f"{holds} classes. If they are amounts or scores, set the task to regression.")
        return CLASSIFICATION
    notes.append(f"{holds} amounts. If they are codes, set the task to classification.")
    return REGRESSION


def outputs_of(
    table: pd.DataFrame, target: tuple[str, ...], task: str
) -> tuple[tuple[str, ...], Floats]:
    """Their names, and the targets or an indicator for each class."""
    if task == REGRESSION:
        return target, numeric_columns(table, target, "For regression, the target")
    if len(target) > 1:
        raise PriorscopeError("Classification takes one target column. Choose one.")
    column = table[target[0]]
    classes = in_order(list(column.unique())) if is_text(column) else sorted(column.unique())
    names = tuple(value if isinstance(value, str) else f"{value:.15g}" for value in classes)
    if len(names) > _MOST_CLASSES:
        words = [name for name in names if not looks_numeric(name)]
        remedy = "Merge rare classes, or choose another target."
        if 0 < len(words) < len(names) / 2:
            remedy = (
                f"If it is meant to hold numbers, correct {listing(words)}, or list them as "
                "missing-value codes (--missing)."
            )
        raise PriorscopeError(
            f"The target {quoted(column.name)} has {len(names):,} classes, and the limit is "
            f"{_MOST_CLASSES}. {remedy}"
        )
    return names, np.eye(len(names))[pd.Index(classes).get_indexer(pd.Index(column))]
