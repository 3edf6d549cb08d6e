"""From a table and its columns' roles to the arrays that a model is fitted to."""

from dataclasses import replace

import numpy as np
import pandas as pd

from priorscope._arrays import Flags, Ints
from priorscope._data.catalog import open_source
from priorscope._data.cautions import input_cautions, target_cautions
from priorscope._data.dataset import Dataset
from priorscope._data.edits import edited
from priorscope._data.gaps import complete_rows, note_lost_labels, require_variation_left
from priorscope._data.groups import dealing_order, group_rows
from priorscope._data.input_coding import (
    InputCoding,
    holds_mistyped_numbers,
    is_constant,
    is_text,
    numeric_columns,
)
from priorscope._data.level_order import with_ordered_classes, with_ordered_levels
from priorscope._data.roles import (
    Roles,
    column_roles,
    describe_set_aside,
    require_calculated,
    require_sound,
)
from priorscope._data.rows import Rows
from priorscope._data.source import Source
from priorscope._data.target_kind import TARGET_KINDS
from priorscope._data.targets import judged_task
from priorscope._errors import PriorscopeError, quoted
from priorscope._settings import DataSettings
from priorscope._tables import Dates, holds_dates, read_dates

_SPLIT_MARKS = {"train": False, "training": False, "test": True, "testing": True}


def load_dataset(settings: DataSettings) -> Dataset:
    return prepare(open_source(settings), settings)


def prepare(source: Source, settings: DataSettings, roles: Roles | None = None) -> Dataset:
    roles = roles or column_roles(source, settings)
    require_sound(roles, source.table)
    target = roles.target
    notes = [*source.reading.notes, *describe_set_aside(roles)]
    orders = source.reading.orders
    in_use = [*roles.inputs, *target, *roles.groups, *filter(None, [settings.fold_by])]
    in_use = list(dict.fromkeys(in_use))
    require_calculated(in_use, source.reading)
    with_gaps, dates = _with_dates_read(source, settings, roles)
    with_gaps = _with_target_as_asked(with_gaps, source, settings, target)
    _require_no_slips(with_gaps, source, settings, roles)
    table = complete_rows(with_gaps, in_use, notes)
    task = settings.task or judged_task(table, target, notes)
    if len(table) < len(with_gaps):
        _account_for_gaps(with_gaps[in_use], table, settings, roles, task, notes)
    names, y = TARGET_KINDS[task].read(table, target)
    if TARGET_KINDS[task].is_categorical:
        names, y = with_ordered_classes(names, y, orders.get(target[0], ()))
    held_out = _held_out(table, roles, settings, TARGET_KINDS[task].strata(y), notes)
    training = table[~held_out]
    constant = [name for name in roles.inputs if is_constant(training[name])]
    if constant and not settings.inputs and len(constant) < len(roles.inputs):
        return prepare(source, settings, roles.setting_aside(constant, "constant in the rows used"))
    coding = with_ordered_levels(InputCoding.of(table, roles.inputs, dates), orders)
    x = coding.apply(table, "Input")
    _require_variation(training, roles)
    numbers = source.table.index.get_indexer(table.index) + 1
    group_names, group_codes = group_rows(source.table.iloc[numbers - 1], roles.groups, orders)
    clusters = pd.factorize(table[settings.fold_by], sort=True)[0] if settings.fold_by else numbers
    rows = Rows(x, y, group_codes, numbers, clusters)
    truth = source.truth
    data = Dataset(
        settings=settings,
        title=source.title,
        task=task,
        target=target,
        coding=coding,
        output_names=names,
        group_columns=roles.groups,
        group_names=group_names,
        train=rows[~held_out],
        test=rows[held_out],
        rows_dropped=len(source.table) - len(table),
        truth=truth if truth and (truth.inputs, source.target) == (coding.names, target) else None,
        is_blank=source.is_blank,
        conventions=source.reading.conventions,
        table=source.table[[name for name in source.table if name in {*in_use, roles.split}]],
        orders=orders,
    )
    notes += _describe_coding(coding, table)
    if not source.is_bundled:
        notes += _cautions(training[~np.isin(data.train.numbers, settings.left_out)], data)
    return edited(replace(data, notes=tuple(notes)), len(source.table))


def _with_dates_read(
    source: Source, settings: DataSettings, roles: Roles
) -> tuple[pd.DataFrame, dict[str, Dates]]:
    """Dates that are named as inputs become numbers. A few that recur are otherwise labels."""
    table, dates = source.table.copy(deep=False), {}
    for name in roles.inputs if settings.inputs else ():
        if name not in source.declared_labels(settings) and holds_dates(table[name]):
            table[name], dates[name] = read_dates(table[name], settings.date_order)
    return table, dates


def _with_target_as_asked(
    table: pd.DataFrame, source: Source, settings: DataSettings, target: tuple[str, ...]
) -> pd.DataFrame:
    """A task that needs amounts overrules a file that calls the target's numbers nominal."""
    needs_amounts = settings.task and not TARGET_KINDS[settings.task].is_categorical
    for name in target:
        if (needs_amounts or len(target) > 1) and name in source.reading.categories:
            numbers = pd.to_numeric(table[name], errors="coerce").astype(float)
            if numbers.count() == table[name].count():
                table = table.assign(**{name: numbers})
    return table


def _require_no_slips(
    table: pd.DataFrame, source: Source, settings: DataSettings, roles: Roles
) -> None:
    """Look before any row is dropped, since the cell at fault may be in one of them."""
    declared = source.declared_labels(settings)
    if settings.task and TARGET_KINDS[settings.task].is_categorical:
        declared += roles.target
    for role, names in ("Input", roles.inputs), ("The target", roles.target):
        for name in names:
            if name in declared or not is_text(table[name]):
                continue
            if name in (settings.numeric or ()) or holds_mistyped_numbers(table[name]):
                numeric_columns(table, (name,), role)  # names the cell


def _account_for_gaps(
    in_use: pd.DataFrame,
    complete: pd.DataFrame,
    settings: DataSettings,
    roles: Roles,
    task: str,
    notes: list[str],
) -> None:
    """Gaps that take a whole class or label with them are the cause of what follows."""
    for name in roles.target:
        require_variation_left(in_use, complete[name], "the target")
        if TARGET_KINDS[task].is_categorical:
            note_lost_labels(in_use, complete[name], notes)
    for name in roles.inputs:
        if settings.inputs:  # otherwise a constant input is left out, with a note
            require_variation_left(in_use, complete[name], "the input")
        if is_text(complete[name]):
            note_lost_labels(in_use, complete[name], notes)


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


def _require_variation(training: pd.DataFrame, roles: Roles) -> None:
    for name in (*roles.target, *roles.inputs):
        column = training[name]
        if not is_constant(column):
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


def _cautions(training: pd.DataFrame, data: Dataset) -> list[str]:
    numbers = [name for name, levels in data.coding.columns if not levels]
    notes = [
        note
        for name in numbers
        if name not in data.coding.dates
        for note in input_cautions(training[name])
    ]
    by_sd = data.likelihood.is_standardised and data.settings.target_scale == "standard"
    for name in (name for name in data.target if not is_text(training[name])):
        notes += target_cautions(training[name], by_sd and data.settings.standardize)
    return notes


def _describe_coding(coding: InputCoding, table: pd.DataFrame) -> list[str]:
    notes = [
        f"{quoted(name)} is encoded as indicators, with {quoted(levels[0])} as the baseline."
        for name, levels in coding.columns
        if levels
    ]
    for name, dates in coding.dates.items():
        first, last = (coding.spell(name, each) for each in (table[name].min(), table[name].max()))
        order = f", {dates.order}" if dates.order else ""
        notes.append(
            f"{quoted(name)} holds {dates.kind}{order}, from {first} to {last}. "
            "It is one number, counted in days."
        )
    return notes
