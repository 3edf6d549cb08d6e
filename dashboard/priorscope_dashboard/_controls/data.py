"""The controls of the Data view: the columns' roles, and overrides for reading the file."""

from typing import Any

import panel as pn

from priorscope._data.input_coding import is_text
from priorscope._data.roles import Roles, possible_groups, possible_inputs
from priorscope._registry import LIKELIHOODS
from priorscope._settings.fields import Choice, comma_separated
from priorscope._settings.file import FileSettings
from priorscope._tables.dates import ORDERS
from priorscope_dashboard._controls.binder import Binder, described
from priorscope_dashboard._session.draft import Draft

_NO_ROLES = Roles((), (), (), None, {})


def _sized(share: int) -> dict[str, Any]:
    styles = {"flex": f"{share} 1 0", "min-width": "0"}
    return {"sizing_mode": "stretch_width", "margin": (7, 5), "styles": styles}


def draft_controls(draft: Draft) -> pn.Column:
    binder = Binder(draft)

    def columns() -> list[str]:
        return list(draft.attempt.source.table.columns) if draft.attempt.source else []

    def roles() -> Roles:
        return draft.attempt.roles(draft.settings.data) or _NO_ROLES

    def choosable(chosen: tuple[str, ...], possible: Any) -> list[str]:
        source = draft.attempt.source
        return list(dict.fromkeys([*(possible(source, roles().target) if source else ()), *chosen]))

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
    modelling = pn.Row(
        target,
        binder.several(
            "inputs",
            _sized(5),
            options=lambda: choosable(roles().inputs, possible_inputs),
            value=lambda: list(roles().inputs),
        ),
        binder.optional("task", _sized(2), lambda: LIKELIHOODS),
        sizing_mode="stretch_width",
    )
    dividing = pn.Row(
        binder.several(
            "categorical",
            _sized(3),
            options=lambda: list(
                dict.fromkeys([*columns(), *(draft.settings.data.categorical or ())])
            ),
            value=lambda: list(draft.settings.data.categorical or ()),
        ),
        binder.several(
            "groups",
            _sized(3),
            options=lambda: choosable(roles().groups, possible_groups),
            value=lambda: list(roles().groups),
        ),
        binder.typed("test_share", **_sized(2)),
        binder.optional("split_by", _sized(2), columns),
        binder.optional("fold_by", _sized(2), columns, "none"),
        sizing_mode="stretch_width",
    )
    rows = modelling, dividing, _values(binder)
    for row in rows[:2]:  # a file that could not be read has no columns to choose from
        binder.show(row, visible=lambda: draft.attempt.source is not None)
    return pn.Column(*rows, _reading(binder), sizing_mode="stretch_width", margin=0)


def _values(binder: Binder[Draft]) -> pn.Row:
    draft = binder.state
    missing = binder.text(
        lambda: FileSettings.fields()["missing"].format(draft.settings.data.missing),
        lambda text: {"missing": comma_separated(text) or None},
        placeholder="such as -999, ***",
        **described("missing") | _sized(3),
    )
    scale = binder.select("target_scale", _sized(2), options=lambda: ["standard", "robust"])
    binder.show(
        scale,
        disabled=lambda: bool(
            draft.attempt.data and not draft.attempt.data.likelihood.is_standardised
        ),
    )
    order = binder.optional("date_order", _sized(2), ORDERS.__iter__)
    return pn.Row(missing, order, scale, sizing_mode="stretch_width")


def _reading(binder: Binder[Draft]) -> pn.Row:
    draft = binder.state

    def is_file() -> bool:
        own = draft.attempt.own
        return bool(
            own and own.content is not None and own.settings.source == draft.settings.data.source
        )

    choices = [
        binder.optional(name, _sized(1), field.options.__iter__)
        for name, field in FileSettings.fields().items()
        if isinstance(field, Choice)
    ]
    sheet = binder.optional(
        "sheet", _sized(1), lambda: draft.attempt.own.sheets if draft.attempt.own else ()
    )
    row = pn.Row(*choices, binder.typed("skip", **_sized(1)), sheet, sizing_mode="stretch_width")
    return binder.show(row, visible=is_file)
