"""Give each column its role."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from priorscope._data.encoding import holds_mistyped_numbers, is_text
from priorscope._data.groups import can_group
from priorscope._data.source import Source
from priorscope._errors import PriorscopeError, listing, quoted, unknown
from priorscope._settings import DataSettings

_MOST_USUAL_LEVELS = 30
_IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?(id|uuid)|id[ _.-].*)|.*[a-z](Id|ID)")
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


def _split_column(source: Source, settings: DataSettings) -> str | None:
    named = (name for name in source.table.columns if _is_split(name))
    return settings.split_by or next(named, None)


def _is_split(name: str) -> bool:
    return name.lower() == "split"


def possible_inputs(source: Source, target: tuple[str, ...]) -> list[str]:
    return [name for name in source.table.columns if name not in target and not _is_split(name)]


def possible_groups(source: Source, target: tuple[str, ...]) -> list[str]:
    return [name for name in possible_inputs(source, target) if can_group(source.table[name])]


def why_set_aside(column: "pd.Series[float]", is_declared: bool) -> str | None:
    name, values = str(column.name), column.dropna()
    distinct = values.nunique()
    if distinct < 2:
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
    if is_text(column) and has_many and not holds_mistyped_numbers(column):
        return "an identifier, dates or free text"
    return None


def column_roles(source: Source, settings: DataSettings) -> Roles:
    """The target and the inputs: as asked for, else as declared, else the last and the rest."""
    table, split = source.table, _split_column(source, settings)
    named = (*(settings.target or ()), *(settings.inputs or ()), *(settings.groups or ()))
    for name in (*named, *filter(None, [settings.fold_by, split])):
        if name not in table.columns:
            raise unknown("column", name, table.columns)
    columns = [name for name in table.columns if name != split and not _is_split(name)]
    target = settings.target or source.target or tuple(columns[-1:])
    declared = source.inputs or [name for name in columns if name not in (source.target or ())]
    labels = [name for name in settings.groups or () if is_text(table[name])]
    others = [name for name in declared if name not in (*target, *labels, settings.fold_by)]
    categorical = settings.categorical or ()
    reasons = (
        {}
        if settings.inputs
        else {
            name: reason
            for name in others
            if (reason := why_set_aside(table[name], name in categorical))
        }
    )
    inputs = settings.inputs or tuple(name for name in others if name not in reasons)
    groups = source.groups if settings.groups is None else settings.groups
    return Roles(target, inputs, groups, split, reasons)


def describe_set_aside(roles: Roles) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in roles.set_aside.items():
        by_reason.setdefault(reason, []).append(name)
    return [
        f"Left out of the inputs as {why}: {listing(names)}." for why, names in by_reason.items()
    ]


def require_sound(roles: Roles, table: pd.DataFrame) -> None:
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
