"""Read and prepare a tab's data, with all that the page will later ask of the whole table."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from priorscope._data import (
    Dataset,
    Roles,
    Source,
    column_roles,
    default_model,
    is_public,
    is_text,
    possible_groups,
    prepare,
)
from priorscope._errors import PriorscopeError
from priorscope._settings import DataSettings
from priorscope._tables import sheet_names
from priorscope_dashboard._session.own_data import OwnData, open_for_tab
from priorscope_dashboard._session.settings import PageSettings

PREVIEWED_COLUMNS = 60


@dataclass(frozen=True, eq=False)
class Attempt:
    """As far as reading and preparing got."""

    own: OwnData | None
    source: Source | None = None
    roles: Roles | None = None
    groupable: tuple[str, ...] = ()  # the columns that could define groups
    tallies: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # of labels and gaps
    data: Dataset | None = None
    default_model: Mapping[str, Any] = field(default_factory=dict)  # its settings, for the data
    problem: str = ""


def attempt_with(settings: DataSettings, own: OwnData | None) -> Attempt:
    """This is slow for a large table."""
    return _public_attempt(settings) if is_public(settings) else _attempt(settings, own)


@functools.lru_cache(32)
def _public_attempt(settings: DataSettings) -> Attempt:
    return _attempt(settings, None)


def _attempt(settings: DataSettings, own: OwnData | None) -> Attempt:
    if own and own.content and not (own.source or own.sheets):
        own = replace(own, sheets=sheet_names(own.content))  # even if no sheet can be read
    attempt = Attempt(own)
    try:
        attempt = Attempt(own and own.read_as(settings))
        source = open_for_tab(settings, attempt.own)
        tallies = {
            str(name): (column.nunique() if is_text(column) else 0, int(column.isna().sum()))
            for name, column in source.table.iloc[:, :PREVIEWED_COLUMNS].items()
        }
        attempt = replace(attempt, source=source, tallies=tallies)
        roles = column_roles(source, settings)
        attempt = replace(
            attempt, roles=roles, groupable=tuple(possible_groups(source, roles.target))
        )
        data = prepare(source, settings, roles).summarised()
    except PriorscopeError as error:
        return replace(attempt, problem=str(error))
    unused = [name for name in roles.inputs if name not in data.coding.sources]
    roles = roles.setting_aside(unused, "constant")
    return replace(attempt, data=data, roles=roles, default_model=default_model(data))


def salvaged(settings: DataSettings, own: OwnData | None) -> tuple[Attempt, list[str]]:
    """The data under as many of the settings as work, and what was wrong with the others."""
    if (best := attempt_with(settings, own)).data:
        return best, []
    working, problems = DataSettings(settings.source), []
    if not (best := attempt_with(working, own)).data:
        return attempt_with(PageSettings().data, None), [f"source: {best.problem}"]
    for name in [name for name, value in vars(settings).items() if value != getattr(working, name)]:
        wanted = working.with_values({name: getattr(settings, name)})
        if (attempt := attempt_with(wanted, own)).data:
            best, working = attempt, wanted
        else:
            problems.append(f"{name}: {attempt.problem}")
    return best, problems
