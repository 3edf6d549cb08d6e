"""From a table and its columns' roles to the arrays that a model is fitted to."""

from dataclasses import replace

import numpy as np
import pandas as pd

from priorscope._arrays import Flags, Floats, Ints
from priorscope._data.amounts import (
    dealt_cases,
    describe_weights_of_rows,
    exposures_in,
    is_whole,
    with_exposure,
    with_weight,
)
from priorscope._data.catalog import open_source
from priorscope._data.cautions import input_cautions, target_cautions
from priorscope._data.dataset import Dataset
from priorscope._data.edits import edited
from priorscope._data.gaps import (
    complete_rows,
    medians_to_fill,
    note_lost_labels,
    require_variation_left,
    with_gaps_as_levels,
)
from priorscope._data.groups import dealing_order, group_rows
from priorscope._data.input_coding import (
    InputCoding,
    holds_mistyped_numbers,
    is_constant,
    is_text,
    numeric_columns,
)
from priorscope._data.level_order import with_ordered_levels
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
from priorscope._errors import PriorscopeError, quoted, so_many
from priorscope._settings import COUNTS, DataSettings
from priorscope._tables import Dates, holds_dates, read_dates

_SPLIT_MARKS = {"train": False, "training": False, "test": True, "testing": True}


def load_dataset(settings: DataSettings) -> Dataset:
    return prepare(open_source(settings), settings)


def prepare(source: Source, settings: DataSettings, roles: Roles | None = None) -> Dataset:
    roles = roles or column_roles(source, settings)
    require_sound(roles, source.table, settings.exposure)
    notes = [*source.reading.notes, *describe_set_aside(roles)]
    orders = source.reading.orders
    table, dates, task = _usable_rows(source, settings, roles, notes)
    kind = TARGET_KINDS[task]
    names, y = kind.read(table, roles.target)
    names, y = kind.as_ordered(names, y, orders.get(roles.target[0], ()))
    weights = table[roles.weight].to_numpy(float) if roles.weight else None
    cases = np.ones(len(table)) if weights is None else weights
    held = _held_out(table, roles, settings, kind.strata(y), cases, notes)
    is_training = held < cases
    training = table[is_training]
    constant = [name for name in roles.inputs if is_constant(training[name])]
    if constant and not settings.inputs and len(constant) < len(roles.inputs):
        return prepare(source, settings, roles.setting_aside(constant, "constant in the rows used"))
    training_weights = None if weights is None else (cases - held)[is_training]
    fills, marked = medians_to_fill(training, training_weights, _filled(roles, settings), notes)
    coding = with_ordered_levels(InputCoding.of(table, roles.inputs, dates, fills, marked), orders)
    x = coding.apply(table, "Input")
    _require_variation(training, roles)
    numbers = source.table.index.get_indexer(table.index) + 1
    group_names, group_codes = group_rows(source.table.iloc[numbers - 1], roles.groups, orders)
    clusters = pd.factorize(table[settings.fold_by], sort=True)[0] if settings.fold_by else numbers
    exposures = exposures_in(table, settings.exposure) if settings.exposure else None
    rows = Rows(x, y, group_codes, numbers, clusters, weights, exposures)
    truth = source.truth
    has_truth = truth and (truth.inputs, source.target) == (coding.names, roles.target)
    kept = {*_in_use(roles, settings), roles.split}
    data = Dataset(
        settings=settings,
        title=source.title,
        task=task,
        target=roles.target,
        coding=coding,
        output_names=names,
        group_columns=roles.groups,
        group_names=group_names,
        train=rows.part(cases - held),
        test=rows.part(held),
        rows_dropped=len(source.table) - len(table),
        truth=truth if has_truth else None,
        weight_column=roles.weight,
        is_blank=source.is_blank,
        conventions=source.reading.conventions,
        table=source.table[[name for name in source.table if name in kept]],
        orders=orders,
    )
    notes += _describe_coding(coding, table)
    if roles.weight:
        notes.append(describe_weights_of_rows(cases, roles.weight, not settings.row_weights))
    if not source.is_bundled:
        notes += _cautions(training[~np.isin(data.train.numbers, settings.left_out)], data)
    return edited(replace(data, notes=tuple(notes)), len(source.table))


def _besides_inputs(roles: Roles, settings: DataSettings) -> list[str]:
    """The other columns in use."""
    single = filter(None, [settings.fold_by, roles.weight, settings.exposure])
    return [*roles.target, *roles.groups, *single]


def _in_use(roles: Roles, settings: DataSettings) -> list[str]:
    return list(dict.fromkeys([*roles.inputs, *_besides_inputs(roles, settings)]))


def _fillable(roles: Roles, settings: DataSettings) -> list[str]:
    """The columns that serve only as inputs."""
    others = _besides_inputs(roles, settings)
    return [name for name in roles.inputs if name not in others]


def _filled(roles: Roles, settings: DataSettings) -> list[str]:
    return _fillable(roles, settings) if settings.gaps == "fill" else []


def _usable_rows(
    source: Source, settings: DataSettings, roles: Roles, notes: list[str]
) -> tuple[pd.DataFrame, dict[str, Dates], str]:
    """The rows that lack nothing that they need, how their dates were read, and the task."""
    in_use = _in_use(roles, settings)
    require_calculated(in_use, source.reading)
    with_gaps, dates = _with_dates_read(source, settings, roles)
    with_gaps = _with_amounts_as_numbers(with_gaps, source, settings, roles)
    _require_no_slips(with_gaps, source, settings, roles)
    filled = set(_filled(roles, settings))
    needed = [name for name in in_use if name not in filled]
    complete = complete_rows(with_gaps, needed, set(_fillable(roles, settings)), notes)
    table = with_weight(complete, roles.weight, notes) if roles.weight else complete
    if settings.exposure:
        table = with_exposure(table, settings.exposure, roles.target, notes)
    task = _task(table, settings, roles, notes)
    if len(complete) < len(with_gaps):
        _account_for_gaps(with_gaps[needed], complete, settings, roles, task, notes)
    return with_gaps_as_levels(table, _filled(roles, settings), notes), dates, task


def _task(table: pd.DataFrame, settings: DataSettings, roles: Roles, notes: list[str]) -> str:
    if not settings.exposure:
        weights = table[roles.weight] if roles.weight else None
        return settings.task or judged_task(table, roles.target, weights, notes)
    task = settings.task or COUNTS
    if not TARGET_KINDS[task].takes_exposure:
        raise PriorscopeError(
            f"An exposure is for counts, and the task is {task}. Set the task to counts, or leave "
            "the exposure out."
        )
    return task


def _with_dates_read(
    source: Source, settings: DataSettings, roles: Roles
) -> tuple[pd.DataFrame, dict[str, Dates]]:
    """Dates that are named as inputs become numbers. A few that recur are otherwise labels."""
    table = source.table.copy(deep=False)
    dates = {}
    if settings.inputs:
        for name in roles.inputs:
            if name not in source.declared_labels(settings) and holds_dates(table[name]):
                table[name], dates[name] = read_dates(table[name], settings.date_order)
    return table, dates


def _with_amounts_as_numbers(
    table: pd.DataFrame, source: Source, settings: DataSettings, roles: Roles
) -> pd.DataFrame:
    """A role that needs amounts overrules a file that calls a column's numbers nominal."""
    amounts = list(filter(None, [roles.weight, settings.exposure]))
    needs_amounts = settings.task and not TARGET_KINDS[settings.task].is_categorical
    if needs_amounts or settings.exposure or len(roles.target) > 1:
        amounts += roles.target
    for name in amounts:
        if name in source.reading.categories:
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
    for name in in_use.columns.intersection(list(roles.inputs)):
        if settings.inputs:  # otherwise a constant input is left out, with a note
            require_variation_left(in_use, complete[name], "the input")
        if is_text(complete[name]):
            note_lost_labels(in_use, complete[name], notes)


def _held_out(
    table: pd.DataFrame,
    roles: Roles,
    settings: DataSettings,
    stratum_of: Ints,
    cases: Floats,
    notes: list[str],
) -> Floats:
    """How many of each row's cases are for testing."""
    is_tallied = roles.weight and is_whole(cases) and not settings.fold_by
    if is_tallied and settings.test_share:
        size = min(round(settings.test_share * cases.sum()), int(cases.sum()) - 1)
        return np.asarray(
            dealt_cases(cases, [size], np.random.default_rng([9, settings.replicate]))[0]
        )
    return cases * _is_held_out(table, roles, settings, stratum_of, notes)


def _is_held_out(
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
                others = f"{so_many(marks.isna().sum(), 'row')} that {quoted(roles.split)} marks"
                notes.append(f"Training includes {others} as neither train nor test.")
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
        value = quoted(column.iloc[0]) if is_text(column) else f"{column.min():g}"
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
        for note in input_cautions(training[name].dropna())
    ]
    by_sd = data.likelihood.is_standardised and data.settings.target_scale == "standard"
    for name in (name for name in data.target if not is_text(training[name])):
        column = training[name]
        if data.settings.exposure:  # a large count may come of a large exposure
            column = (column / training[data.settings.exposure]).rename(name)
        notes += target_cautions(column, by_sd and data.settings.standardize)
    return notes


def _describe_coding(coding: InputCoding, table: pd.DataFrame) -> list[str]:
    notes = [
        f"{quoted(name)} is encoded as indicators, with {quoted(coding.levels(name)[0])} as the "
        "baseline."
        for name in coding.labelled
    ]
    for name, dates in coding.dates.items():
        first, last = (coding.spell(name, day) for day in (table[name].min(), table[name].max()))
        order = f", {dates.order}" if dates.order else ""
        notes.append(
            f"{quoted(name)} holds {dates.kind}{order}, from {first} to {last}. "
            "It is one number, counted in days."
        )
    return notes
