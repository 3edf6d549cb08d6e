"""From a table and its columns' roles to the arrays that a model is fitted to."""

import numpy as np
import pandas as pd

from priorscope._arrays import Flags, Floats, Ints
from priorscope._data.catalog import open_source
from priorscope._data.cells import looks_numeric
from priorscope._data.dataset import Dataset, Rows
from priorscope._data.edits import edited
from priorscope._data.encoding import (
    Encoding,
    holds_mistyped_numbers,
    in_order,
    is_text,
    numeric_columns,
)
from priorscope._data.groups import group_rows
from priorscope._data.roles import Roles, column_roles, describe_set_aside, require_sound
from priorscope._data.source import Source
from priorscope._data.strata import dealing_order, strata
from priorscope._errors import PriorscopeError, listing, quoted
from priorscope._settings import CLASSIFICATION, REGRESSION, DataSettings

_MOST_WHOLE_NUMBER_CLASSES = 10
_MOST_CLASSES = 30
_SPLIT_MARKS = {"train": False, "training": False, "test": True, "testing": True}


def load(settings: DataSettings) -> Dataset:
    return prepare(open_source(settings), settings)


def prepare(source: Source, settings: DataSettings) -> Dataset:
    roles = column_roles(source, settings)
    require_sound(roles, source.table)
    target, notes = roles.target, [*source.notes, *describe_set_aside(roles)]
    in_use = [*roles.inputs, *target, *roles.groups, *filter(None, [settings.fold_by])]
    table = _complete_rows(source.table, list(dict.fromkeys(in_use)), notes)
    encoding = Encoding.of(table, roles.inputs, settings.categorical or ())
    x = encoding.apply(table, "Input")
    task = settings.task or (_infer_task(table[target[0]]) if len(target) == 1 else REGRESSION)
    names, y = _outputs(table, target, task, settings)
    held_out = _held_out(table, roles, settings, strata(y, task == REGRESSION), notes)
    _require_variation(table[~held_out], roles)
    group_names, group_codes = group_rows(table, roles.groups)
    numbers = source.table.index.get_indexer(table.index) + 1
    clusters = pd.factorize(table[settings.fold_by], sort=True)[0] if settings.fold_by else numbers
    rows = Rows(x, y, group_codes, numbers, clusters)
    notes += [
        f"{quoted(name)} is encoded as indicators, with {quoted(levels[0])} as the baseline."
        for name, levels in encoding.columns
        if levels
    ]
    truth = source.truth
    data = Dataset(
        settings=settings,
        title=source.title,
        task=task,
        target=target,
        encoding=encoding,
        output_names=names,
        group_columns=roles.groups,
        group_names=group_names,
        train=rows[~held_out],
        test=rows[held_out],
        rows_dropped=len(source.table) - len(table),
        truth=truth
        if truth and (truth.inputs, source.target) == (encoding.names, target)
        else None,
        notes=tuple(notes),
        is_blank=source.is_blank,
    )
    return edited(data, len(source.table))


def _complete_rows(table: pd.DataFrame, columns: list[str], notes: list[str]) -> pd.DataFrame:
    complete, gaps = table.dropna(subset=columns), table[columns].isna().sum()
    if len(table) == 0:
        raise PriorscopeError("The table has no rows. Add data.")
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


def _held_out(
    table: pd.DataFrame, roles: Roles, settings: DataSettings, stratum_of: Ints, notes: list[str]
) -> Flags:
    """A random share if one is asked for, and otherwise the rows that the split column marks."""
    held_out = np.zeros(len(table), dtype=np.bool_)
    if settings.test_share:
        unit_of = np.arange(len(table))
        if settings.fold_by:  # rows that belong together are held out together
            unit_of = pd.factorize(table[settings.fold_by], sort=True)[0]
        stratum_of = stratum_of[np.unique(unit_of, return_index=True)[1]]
        order = dealing_order(stratum_of, np.random.default_rng([9, settings.replicate]))
        counts = np.floor(settings.test_share * np.arange(len(order) + 1) + 0.5)
        held_out = np.isin(unit_of, order[np.diff(counts) > 0])
    elif roles.split:
        marks = table[roles.split].astype(str).str.lower().map(_SPLIT_MARKS)
        if marks.eq(False).any():
            held_out = np.asarray(marks.eq(True))
            if marks.isna().any():
                others = f"{marks.isna().sum():,} rows that {quoted(roles.split)} marks"
                notes.append(f"The {others} as neither train nor test are trained on.")
        elif settings.split_by:
            raise PriorscopeError(
                f"Column {quoted(roles.split)} marks no row as train. Mark rows as train and "
                "test, or give a test share."
            )
        else:
            notes.append(
                f"{quoted(roles.split)} marks no row as train, and is ignored. To use it as an "
                "input or the target, rename it."
            )
    if held_out.all():
        raise PriorscopeError("The test share leaves no row to train on. Lower it.")
    return held_out


def _infer_task(target: "pd.Series[float]") -> str:
    if is_text(target):
        return CLASSIFICATION
    is_few_whole = (
        target.nunique() <= _MOST_WHOLE_NUMBER_CLASSES and target.eq(target.round()).all()
    )
    return CLASSIFICATION if is_few_whole else REGRESSION


def _outputs(
    table: pd.DataFrame, target: tuple[str, ...], task: str, settings: DataSettings
) -> tuple[tuple[str, ...], Floats]:
    if task == REGRESSION:
        return target, numeric_columns(table, target, "For regression, the target")
    if len(target) > 1:
        raise PriorscopeError("Classification takes one target column. Choose one.")
    column = table[target[0]]
    is_declared = settings.task or target[0] in (settings.categorical or ())
    if is_text(column) and not is_declared and holds_mistyped_numbers(column):
        numeric_columns(table, target, "The target")  # names the cell
    classes = in_order(list(column.unique())) if is_text(column) else sorted(column.unique())
    names = tuple(value if isinstance(value, str) else f"{value:.15g}" for value in classes)
    if len(names) > _MOST_CLASSES:
        words = [name for name in names if not looks_numeric(name)]
        remedy = "Merge rare classes, or choose another target."
        if 0 < len(words) < len(names) / 2:
            remedy = f"If it is meant to hold numbers, correct {listing(words)}."
        raise PriorscopeError(
            f"The target {quoted(column.name)} has {len(names):,} classes, and the limit is "
            f"{_MOST_CLASSES}. {remedy}"
        )
    return names, np.eye(len(names))[pd.Index(classes).get_indexer(pd.Index(column))]


def _require_variation(training: pd.DataFrame, roles: Roles) -> None:
    for name in (*roles.target, *roles.inputs):
        column = training[name]
        if column.nunique() > 1 and (is_text(column) or column.std() > 0):
            continue
        value = quoted(column.iloc[0]) if is_text(column) else f"{column.iloc[0]:g}"
        if name in roles.target:
            raise PriorscopeError(
                f"The target {quoted(name)} has only one class or value in the training rows, "
                f"{value}. Add rows of another, or choose another target."
            )
        raise PriorscopeError(
            f"Input {quoted(name)} is constant: it is {value} in every training row. Leave it out "
            "of the inputs."
        )
