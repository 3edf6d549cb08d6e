"""The data being set up in the Data view. The runs know nothing of them until they are accepted."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import param

from priorscope._data.dataset import Dataset
from priorscope._data.prepare import prepare
from priorscope._data.roles import Roles, column_roles
from priorscope._data.source import Source
from priorscope._errors import PriorscopeError
from priorscope._settings.data import DataSettings
from priorscope._tables.reader import sheet_names
from priorscope_dashboard._session.background import Background
from priorscope_dashboard._session.own_data import OwnData, open_for_tab
from priorscope_dashboard._session.settings import PageSettings

_NAMING_COLUMNS = ("target", "inputs", "groups", "split_by", "fold_by", "categorical")
_TIED_TO_LAYOUT: dict[str, Any] = dict.fromkeys(_NAMING_COLUMNS) | {"left_out": (), "added": ()}
_RENAMING_COLUMNS = {"separator", "header", "skip", "encoding", "sheet"}


@dataclass(frozen=True, eq=False)
class Attempt:
    """As far as reading and preparing got."""

    own: OwnData | None
    source: Source | None = None
    data: Dataset | None = None
    problem: str = ""

    def roles(self, settings: DataSettings) -> Roles | None:
        """With the inputs that were really used, since a column may prove constant on the way."""
        try:
            roles = column_roles(self.source, settings) if self.source else None
        except PriorscopeError:
            return None
        if roles and self.data and self.data.settings == settings:
            unused = [name for name in roles.inputs if name not in self.data.coding.sources]
            return roles.setting_aside(unused, "constant")
        return roles


def attempt_with(settings: DataSettings, own: OwnData | None) -> Attempt:
    if own and own.content and not (own.source or own.sheets):
        own = replace(own, sheets=sheet_names(own.content))  # even if no sheet can be read
    attempt = Attempt(own)
    try:
        attempt = Attempt(own and own.read_as(settings))
        source = open_for_tab(settings, attempt.own)
        attempt = replace(attempt, source=source)
        return replace(attempt, data=prepare(source, settings))
    except PriorscopeError as error:
        return replace(attempt, problem=str(error))


class Draft(param.Parameterized):
    """Unlike the state, it keeps a change that does not work yet: the next may mend it."""

    revision = param.Integer(0)

    def __init__(self) -> None:
        super().__init__()
        self.settings = PageSettings()
        self.attempt = Attempt(None)
        self.background: Background[Attempt] = Background()

    def show(self, settings: DataSettings, attempt: Attempt) -> None:
        self.background.abandon()
        self.settings, self.attempt = PageSettings(data=settings), attempt
        self.revision += 1

    def begin(self, settings: DataSettings, own: OwnData | None) -> None:
        self.show(settings, Attempt(own))
        self.change()

    def change(self, **values: Any) -> None:
        lapsed = _TIED_TO_LAYOUT if _RENAMING_COLUMNS & set(values) else {}
        try:
            self.settings = self.settings.changed(**lapsed | values)
            self.background.send(partial(attempt_with, self.settings.data, self.attempt.own))
        except PriorscopeError as error:
            self.attempt = replace(self.attempt, problem=str(error))
        self.revision += 1

    def poll(self) -> bool:
        """Whether an attempt has just come in."""
        try:
            attempt = self.background.collect()
        except PriorscopeError as error:
            attempt = Attempt(self.attempt.own, problem=str(error))
        if attempt:
            self.attempt = attempt
            self.revision += 1
        return attempt is not None

    def refuse(self, problem: str) -> None:
        self.attempt = replace(self.attempt, data=None, problem=problem)
        self.revision += 1
