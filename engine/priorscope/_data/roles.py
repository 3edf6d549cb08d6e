"""Give each column its role."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from priorscope._cancelling import stop_if_cancelled
from priorscope._data.groups import can_group
from priorscope._data.input_coding import holds_mistyped_numbers, is_constant, is_text
from priorscope._data.source import Source
from priorscope._errors import PriorscopeError, listing, quoted, unknown
from priorscope._settings import NO_WEIGHTS, DataSettings
from priorscope._tables import Reading, holds_dates, is_leftover_index

_MOST_USUAL_LEVELS = 30
_CALCULATE = "open the workbook in a spreadsheet program and save it"
_IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?(id|uuid)|id[ _.-].*)|.*[a-z](Id|ID)")
_MEASUREMENT = r"^[-+−]?[\d.,]*\d\s?([^\d\s.,:/-]\S{0,11})$"  # which captures its unit
_COUNTER = re.compile(
    r"(?i)(.*[ _.-])?(no|nr|number|code|key)\.?|#|\.\.\.1|column_1|"
    r"index|row ?(name)?s?|case|obs|record|serial|subject|patient|participant|sample"
)


@dataclass(frozen=True)
class Roles:
    target: tuple[str, ...]
    inputs: tuple[str, ...]
    groups: tuple[str, ...]
    split: str | None
    set_aside: dict[str, str]  # columns that are no inputs by default, with the reason
    weight: str | None = None

    def setting_aside(self, names: list[str], reason: str) -> "Roles":
        inputs = tuple(name for name in self.inputs if name not in names)
        return replace(self, inputs=inputs, set_aside=self.set_aside | dict.fromkeys(names, reason))


def _split_column(source: Source, settings: DataSettings) -> str | None:
    named = (name for name in source.table.columns if _is_split(name))
    return settings.split_by or next(named, None)


def _weight_column(source: Source, settings: DataSettings) -> str | None:
    if settings.row_weights == NO_WEIGHTS and NO_WEIGHTS not in source.table:
        return None
    return settings.row_weights or source.reading.weight_column


def _is_split(name: str) -> bool:
    return name.lower() == "split"


def possible_inputs(source: Source, taken: Collection[str | None]) -> list[str]:
    return [name for name in source.table.columns if name not in taken and not _is_split(name)]


def possible_groups(source: Source, target: tuple[str, ...]) -> list[str]:
    return [name for name in possible_inputs(source, target) if can_group(source.table[name])]


def _usual_unit(cells: "pd.Series[float]") -> str | None:
    """The unit that follows a number in most cells, as in '0.5 mg'."""
    units = cells.astype(str).str.extract(_MEASUREMENT, expand=False).value_counts()
    return str(units.index[0]) if len(units) and units.iloc[0] > len(cells) / 2 else None


def why_set_aside(column: "pd.Series[float]", is_declared: bool) -> str | None:
    stop_if_cancelled()
    name = str(column.name)
    values = column.dropna()
    distinct = values.nunique()
    if distinct < 2 or is_constant(values):
        return "constant" if distinct else "empty"
    if is_declared:
        return None
    is_whole = not is_text(column) and bool((values == values.round()).all())
    is_unique = distinct == len(values) > 2
    if (is_whole or is_text(column)) and _IDENTIFIER.fullmatch(name):
        return "an identifier"
    counts_up = is_whole and distinct >= 10 and bool((np.diff(values) == 1).all())
    if is_whole and is_unique and _COUNTER.fullmatch(name) and (counts_up or name != "column_1"):
        return "an identifier"
    has_many = distinct > _MOST_USUAL_LEVELS or distinct > max(4, len(values) / 2) or is_unique
    if has_many and holds_dates(column):
        return "dates or times, which count as numbers once named as inputs"
    if is_text(column) and has_many and not holds_mistyped_numbers(column):
        if unit := _usual_unit(values):
            return f"numbers with a unit (move {quoted(unit)} from the cells to the header)"
        return "an identifier or free text"
    return None


def column_roles(source: Source, settings: DataSettings) -> Roles:
    """The target and the inputs: as asked for, else as declared, else the last and the rest."""
    table = source.table
    split = _split_column(source, settings)
    weight = _weight_column(source, settings)
    taken = split, weight, settings.exposure
    _require_known(table, settings, taken)
    columns = [name for name in table.columns if name not in taken and not _is_split(name)]
    leftovers = [name for name in columns if is_leftover_index(table[name])]
    if settings.has_first_rules:
        leftovers = []
    last = [name for name in columns if name not in (*leftovers, source.reading.weight_column)][-1:]
    target = settings.target or source.target or tuple(last)
    groups = source.groups if settings.groups is None else settings.groups
    if settings.inputs:
        return Roles(target, settings.inputs, groups, split, {}, weight)
    declared = source.inputs or [name for name in columns if name not in (source.target or ())]
    candidates = [name for name in declared if name not in (*target, settings.fold_by, *taken)]
    wanted = settings.categorical or ()
    if settings.has_first_rules:
        grouping = [name for name in settings.groups or () if is_text(table[name])]
        candidates = [name for name in candidates if name not in grouping]
    else:  # groups that differ in their noise may well differ in their mean
        wanted += groups
    reasons = {}
    for name in candidates:
        if name in source.reading.uncalculated:
            reasons[name] = f"formulas that were never calculated ({_CALCULATE})"
        elif name == source.reading.weight_column:
            reasons[name] = "the file's weights"
        elif name in leftovers:
            reasons[name] = "the index of a saved DataFrame"
        elif reason := why_set_aside(table[name], name in wanted):
            reasons[name] = reason
    inputs = tuple(name for name in candidates if name not in reasons)
    return Roles(target, inputs, groups, split, reasons, weight)


def _require_known(
    table: pd.DataFrame, settings: DataSettings, others: Iterable[str | None]
) -> None:
    lists = settings.target, settings.inputs, settings.groups, settings.numeric
    named = [name for names in lists for name in names or ()]
    for name in (*named, *filter(None, [settings.fold_by, *others])):
        if name not in table.columns:
            raise unknown("column", name, table.columns)


def describe_set_aside(roles: Roles) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in roles.set_aside.items():
        by_reason.setdefault(reason, []).append(name)
    return [
        f"Left out of the inputs as {why}: {listing(names)}." for why, names in by_reason.items()
    ]


def require_calculated(names: Iterable[str], reading: Reading) -> None:
    for name in names:
        if name in reading.uncalculated:
            raise PriorscopeError(
                f"Column {quoted(name)} holds formulas that were never calculated. To give them "
                f"values, {_CALCULATE}."
            )


def require_sound(roles: Roles, table: pd.DataFrame, exposure: str | None) -> None:
    if exposure in (*roles.inputs, *roles.target):
        raise PriorscopeError(
            f"{quoted(exposure)} is the exposure, so it is no input and no target. Leave it out "
            "of those."
        )
    if roles.weight in roles.target:
        raise PriorscopeError(
            f"{quoted(roles.weight)} weights the rows, so it cannot be the target. Choose another, "
            f"or set the row weights to {NO_WEIGHTS}."
        )
    if not roles.inputs:
        found = " ".join(describe_set_aside(roles))
        raise PriorscopeError(
            f"There is no input among the columns found, {listing(table.columns)}. "
            + (f"{found} Name the inputs to use." if found else "Add one, or set the separator.")
        )
    for name in roles.inputs:
        if name in roles.target:
            raise PriorscopeError(f"{quoted(name)} is the target. Leave it out of the inputs.")
        if name == roles.split or _is_split(name):
            raise PriorscopeError(
                f"The column {quoted(name)} marks training and test rows and is never an "
                "input. Leave it out, or rename it."
            )
