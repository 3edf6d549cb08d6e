"""Give each column its role, and check that a model can be fitted to the result."""

import numpy as np
import pandas as pd

from priorscope._arrays import Flags, Floats
from priorscope._data.catalog import open_source
from priorscope._data.cells import looks_numeric
from priorscope._data.dataset import Dataset, Rows
from priorscope._data.groups import can_group, group_rows
from priorscope._data.source import Source
from priorscope._errors import PriorscopeError, listing, quoted, unknown
from priorscope._settings import CLASSIFICATION, REGRESSION, DataSettings

_MOST_WHOLE_NUMBER_CLASSES = 10
_MOST_CLASSES = 30
_LARGEST_VALUE = 1e100  # squares and sums of anything larger can overflow


def load(settings: DataSettings) -> Dataset:
    return prepare(open_source(settings), settings)


def prepare(source: Source, settings: DataSettings) -> Dataset:
    target, inputs = column_roles(source, settings)
    groups = source.groups if settings.groups is None else settings.groups
    in_use = [*inputs, *target, *groups, *filter(None, [settings.fold_by])]
    table = _complete_rows(source.table, list(dict.fromkeys(in_use)))
    held_out = _held_out(table)
    x = numeric_columns(table, inputs, "Input")
    task = settings.task or (_infer_task(table[target[0]]) if len(target) == 1 else REGRESSION)
    if task == REGRESSION:
        names, y = target, numeric_columns(table, target, "For regression, the target")
        _require_variation(y[~held_out], target, "The target", "Choose another target.")
    elif len(target) > 1:
        raise PriorscopeError("Classification takes one target column. Choose one.")
    else:
        names, y = _class_indicators(table[target[0]], ~held_out)
    _require_variation(x[~held_out], inputs, "Input", "Leave it out of the inputs.")
    group_names, group_codes = group_rows(table, groups)
    numbers = source.table.index.get_indexer(table.index) + 1
    clusters = pd.factorize(table[settings.fold_by], sort=True)[0] if settings.fold_by else numbers
    rows = Rows(x, y, group_codes, numbers, clusters)
    has_truth = source.truth and (source.truth.inputs, source.target) == (inputs, target)
    return Dataset(
        settings=settings,
        title=source.title,
        task=task,
        target=target,
        input_names=inputs,
        output_names=names,
        group_columns=groups,
        group_names=group_names,
        train=rows[~held_out],
        test=rows[held_out],
        rows_dropped=len(source.table) - len(table),
        truth=source.truth if has_truth else None,
    )


def _is_split(name: str) -> bool:
    return name.lower() == "split"


def possible_inputs(source: Source, target: tuple[str, ...]) -> list[str]:
    numeric = source.table.select_dtypes("number").columns
    return [name for name in numeric if name not in target and not _is_split(name)]


def possible_groups(source: Source, target: tuple[str, ...]) -> list[str]:
    others = [name for name in source.table.columns if name not in target and not _is_split(name)]
    return [name for name in others if can_group(source.table[name])]


def column_roles(source: Source, settings: DataSettings) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The target and the inputs: as asked for, else as declared, else the last and the rest."""
    columns = [name for name in source.table.columns if not _is_split(name)]
    named = (*(settings.target or ()), *(settings.inputs or ()), *(settings.groups or ()))
    for name in (*named, *filter(None, [settings.fold_by])):
        if name not in source.table.columns:
            raise unknown("column", name, source.table.columns)
    target = settings.target or source.target or tuple(columns[-1:])
    declared = source.inputs or [name for name in columns if name not in (source.target or ())]
    labels = [name for name in settings.groups or () if source.table[name].dtype.kind != "f"]
    inputs = settings.inputs or tuple(
        name for name in declared if name not in (*target, *labels, settings.fold_by)
    )
    if not inputs:
        raise PriorscopeError(
            f"There is no input: the only columns found are {listing(source.table.columns)}. "
            "Add a column, or check the separator between values."
        )
    for name in inputs:
        if name in target:
            raise PriorscopeError(f"{quoted(name)} is the target. Leave it out of the inputs.")
        if _is_split(name):
            raise PriorscopeError(
                f"A column named {quoted(name)} marks training and test rows and is never an "
                "input. Leave it out, or rename it."
            )
    return target, inputs


def _complete_rows(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    complete = table.dropna(subset=columns)
    if len(table) == 0:
        raise PriorscopeError("The table has no rows. Add data.")
    if len(complete) == 0:
        gaps = table[columns].isna().sum()
        raise PriorscopeError(
            f"Every row has a missing value. Column {quoted(gaps.idxmax())} has the most, "
            f"{gaps.max()} of {len(table)}: fill it in or leave it out."
        )
    return complete


def _held_out(table: pd.DataFrame) -> Flags:
    """Rows that a `split` column marks as test rows, provided that it marks others as training."""
    for name in filter(_is_split, table.columns):
        marks = table[name].astype(str).str.lower()
        if (marks == "train").any():
            return np.asarray(marks == "test")
    return np.zeros(len(table), dtype=np.bool_)


def numeric_columns(table: pd.DataFrame, names: tuple[str, ...], role: str) -> Floats:
    """The named columns as finite floats, or an error that points to the first bad cell."""
    for name in names:
        if name not in table.columns:
            raise unknown("column", name, table.columns)
        column = table[name]
        if column.dtype.kind == "f":
            bad = column[~(column.abs() < _LARGEST_VALUE)]
            remedy = "Correct it, or remove the row."
        else:
            words = column[[not looks_numeric(str(cell), or_missing=True) for cell in column]]
            bad = words if len(words) else column
            remedy = (
                "Correct it, code the column as numbers with one decimal mark, or leave it out."
            )
        if len(bad):
            found = "no value" if pd.isna(bad.iloc[0]) else quoted(bad.iloc[0])
            raise PriorscopeError(
                f"{role} {quoted(name)} needs finite numbers, but {table.index.name or 'row'} "
                f"{bad.index[0]} has {found}. {remedy}"
            )
    return table[list(names)].to_numpy(dtype=float)


def _infer_task(target: "pd.Series[float]") -> str:
    if target.dtype.kind != "f":
        return CLASSIFICATION
    is_few_whole = (
        target.nunique() <= _MOST_WHOLE_NUMBER_CLASSES and target.eq(target.round()).all()
    )
    return CLASSIFICATION if is_few_whole else REGRESSION


def _class_indicators(
    target: "pd.Series[float]", training: Flags
) -> tuple[tuple[str, ...], Floats]:
    codes, classes = pd.factorize(target, sort=True)
    names = tuple(value if isinstance(value, str) else f"{value:.15g}" for value in classes)
    if len(set(codes[training])) < 2:
        raise PriorscopeError(
            f"The target {quoted(target.name)} has only one class in the training rows, "
            f"{quoted(names[codes[training][0]])}. Add rows of another, or choose another target."
        )
    if len(names) > _MOST_CLASSES:
        words = [name for name in names if not looks_numeric(name)]
        remedy = "Merge rare classes, or choose another target."
        if 0 < len(words) < len(names) / 2:
            remedy = f"If it is meant to hold numbers, correct {listing(words)}."
        raise PriorscopeError(
            f"The target {quoted(target.name)} has {len(names)} classes, and the limit is "
            f"{_MOST_CLASSES}. {remedy}"
        )
    return names, np.eye(len(names))[codes]


def _require_variation(columns: Floats, names: tuple[str, ...], role: str, remedy: str) -> None:
    for name, column in zip(names, columns.T, strict=True):
        if not (np.ptp(column) > 0 and column.std() > 0):
            raise PriorscopeError(
                f"{role} {quoted(name)} is constant: it is {column[0]:g} in every training row. "
                f"{remedy}"
            )
