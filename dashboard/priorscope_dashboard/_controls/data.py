"""The controls of the Data view: the columns' roles, and overrides for reading the file."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import panel as pn

from priorscope._data import Roles, is_text, possible_inputs
from priorscope._settings import DataSettings, FileSettings
from priorscope_dashboard._controls.binder import Binder
from priorscope_dashboard._session.draft import Draft
from priorscope_dashboard._session.own_data import OwnData

_SET_ELSEWHERE = ("source", "standardize", "replicate", "left_out", "added")
_NO_ROLES = Roles((), (), (), None, {})


def _sized(share: int) -> dict[str, Any]:
    styles = {"flex": f"{share} 1 0", "min-width": "0"}
    return {"sizing_mode": "stretch_width", "margin": (7, 5), "styles": styles}


def draft_controls(draft: Draft) -> pn.Column:
    binder = Binder(draft)

    def columns() -> list[str]:
        return list(draft.attempt.source.table.columns) if draft.attempt.source else []

    def roles() -> Roles:
        """As last chosen, even while that choice is still being tried."""
        found, asked = draft.attempt.roles or _NO_ROLES, draft.settings.data
        groups = found.groups if asked.groups is None else asked.groups
        return replace(
            found,
            target=asked.target or found.target,
            inputs=asked.inputs or found.inputs,
            groups=groups,
        )

    def inputs() -> list[str]:
        source = draft.attempt.source
        return possible_inputs(source, roles().target) if source else []

    def several(name: str, share: int, options: Callable[[], Iterable[str]]) -> Any:
        def chosen() -> list[str]:
            return list(getattr(roles(), name, None) or draft.settings.get(name) or ())

        return binder.widget(
            name,
            _sized(share),
            options=lambda: list(dict.fromkeys([*options(), *chosen()])),
            value=chosen,
        )

    def retargeted(names: list[str]) -> dict[str, Any]:
        """A class target is replaced, not added to. An empty box restores the default."""
        source, inputs = draft.attempt.source, draft.settings.data.inputs
        if source and len(names) > 1 and any(is_text(source.table[name]) for name in names):
            names = [name for name in names if name not in roles().target][-1:]
        remaining = [name for name in inputs or () if name not in names]
        return {"target": names or None, "inputs": remaining or None}

    target = binder.show(
        binder.chips("target", _sized(2)), options=columns, value=lambda: list(roles().target)
    )
    binder.on_edit(target, retargeted)

    def own() -> OwnData | None:
        """The visitor's file, if that is what the draft is of."""
        own = draft.attempt.own
        return (
            own
            if own and own.content and own.settings.source == draft.settings.data.source
            else None
        )

    def is_standardised() -> bool:
        return not draft.attempt.data or draft.attempt.data.likelihood.is_standardised

    modelling = {
        "target": target,
        "inputs": several("inputs", 5, inputs),
        "task": binder.widget("task", _sized(2)),
    }
    dividing = {
        "categorical": several("categorical", 3, columns),
        "groups": several("groups", 3, lambda: draft.attempt.groupable),
        "test_share": binder.widget("test_share", _sized(2)),
        **{
            name: binder.widget(name, _sized(2), options=columns)
            for name in ("split_by", "fold_by")
        },
    }
    reading = {
        name: binder.widget(name, _sized(1))
        for name in FileSettings.fields()
        if name not in ("missing", "sheet", *dividing)
    }
    reading["sheet"] = binder.widget(
        "sheet", _sized(1), options=lambda: getattr(own(), "sheets", ())
    )
    placed = {*modelling, *dividing, *reading, *_SET_ELSEWHERE}
    others = {
        name: binder.widget(name, _sized(2)) for name in DataSettings.fields() if name not in placed
    }
    binder.show(others["target_scale"], disabled=lambda: not is_standardised())
    rows = [
        pn.Row(*row.values(), sizing_mode="stretch_width")
        for row in (modelling, dividing, others, reading)
    ]
    for row in rows[:2]:  # a file that could not be read has no columns to choose from
        binder.show(row, visible=lambda: draft.attempt.source is not None)
    binder.show(rows[-1], visible=lambda: own() is not None)
    return pn.Column(*rows, sizing_mode="stretch_width", margin=0)
