"""The data being set up in the Data view. The runs know nothing of them until they are accepted."""

from dataclasses import replace
from functools import partial
from typing import Any

import param

from priorscope._data import Roles
from priorscope._errors import PriorscopeError
from priorscope._runs import Visitor
from priorscope._settings import DataSettings
from priorscope_dashboard._session.attempts import Attempt, attempt_with
from priorscope_dashboard._session.background import Background
from priorscope_dashboard._session.own_data import OwnData
from priorscope_dashboard._session.settings import PageSettings

_NAMING_COLUMNS = (
    *("target", "inputs", "groups", "split_by", "fold_by", "row_weights", "exposure"),
    *("categorical", "numeric"),
)
_TIED_TO_LAYOUT: dict[str, Any] = dict.fromkeys(_NAMING_COLUMNS) | {"left_out": (), "added": ()}
_RENAMING_COLUMNS = {"separator", "header", "skip", "encoding", "sheet"}


class Draft(param.Parameterized):
    """Unlike the page's state, it keeps a change that does not work yet: the next may mend it."""

    revision = param.Integer(0)

    def __init__(self, visitor: Visitor) -> None:
        super().__init__()
        self.settings = PageSettings()
        self.attempt = Attempt(None)
        self.background: Background[Attempt] = Background(visitor, "data")

    def show(self, settings: DataSettings, attempt: Attempt) -> None:
        self.background.cancel()
        self.settings = PageSettings(data=settings)
        self.attempt = attempt
        self.revision += 1

    def begin(self, settings: DataSettings, own: OwnData | None) -> None:
        self.show(settings, Attempt(own))
        self.change()

    def change(self, **values: Any) -> None:
        lapsed = _TIED_TO_LAYOUT if _RENAMING_COLUMNS & set(values) else {}
        amounts = values.get("row_weights"), values.get("exposure")
        if any(amounts) and self.settings.data.inputs:  # such a column stops being an input
            inputs = [name for name in self.settings.data.inputs if name not in amounts]
            lapsed = lapsed | {"inputs": inputs or None}
        try:
            self.settings = self.settings.changed(**lapsed | values)
            self.background.start(partial(attempt_with, self.settings.data, self.attempt.own))
        except PriorscopeError as error:
            self.attempt = replace(self.attempt, problem=str(error))
        self.revision += 1

    @property
    def roles(self) -> Roles:
        """As last chosen, even while that choice is still being tried."""
        found = self.attempt.roles or Roles((), (), (), None, {})
        asked = self.settings.data
        target = asked.target or found.target
        inputs = asked.inputs or found.inputs
        groups = found.groups if asked.groups is None else asked.groups
        return replace(found, target=target, inputs=inputs, groups=groups)

    def retarget(self, names: list[str]) -> None:
        """No name at all restores the default."""
        inputs = [name for name in self.settings.data.inputs or () if name not in names]
        self.change(target=names or None, inputs=inputs or None)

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
