"""The controls of the Data view: the columns' roles, and overrides for reading the file."""

from priorscope._data import Roles, Source, is_text, possible_inputs
from priorscope._settings import NO_WEIGHTS, DataSettings, FileSettings
from priorscope_dashboard._controls.form import Control, Form, Option, as_options
from priorscope_dashboard._session.draft import Draft

_SET_ELSEWHERE = (
    "source",
    "standardize",
    "replicate",
    "left_out",
    "added",
    "numeric",
    "reading_rules",
)


def _weight_menu(form: Form, source: Source | None) -> Control:
    columns = list(source.table.columns) if source else []
    if not (source and (own := source.reading.weight_column)):
        return form("row_weights", columns, "(none)")
    return form("row_weights", [Option(NO_WEIGHTS, "(none)"), *columns], f"{own}, as in the file")


def _target_menus(source: Source | None, roles: Roles) -> list[Control]:
    """One click chooses the target. Only a number can have further targets beside it."""
    columns = list(source.table.columns) if source else []
    numbers = [name for name in columns if source and not is_text(source.table[name])]
    first, *further = roles.target or ("",)
    options = as_options(columns) if first else [Option("", "(choose one)"), *as_options(columns)]
    naming = "draft-target", "draft target", "Target", "The column to predict."
    menus = [Control("choice", *naming, first, options)]
    if first in numbers and len(numbers) > 1:
        about = "Other columns of numbers to predict with the same network."
        naming = "draft-further_targets", "draft further_targets", "Further targets", about
        others = as_options(name for name in numbers if name != first)
        menus.append(Control("several", *naming, tuple(further), others))
    return menus


def draft_controls(draft: Draft) -> dict[str, list[Control]]:
    """Under their headings. A file that could not be read has no columns to choose from."""
    form = Form(draft.settings, "draft")
    attempt = draft.attempt
    roles = draft.roles
    source = attempt.source
    own = attempt.own
    asked = draft.settings.data
    columns = list(source.table.columns) if source else []
    inputs = possible_inputs(source, (*roles.target, asked.exposure)) if source else []
    declared = (*(source.reading.categories if source else ()), *(asked.numeric or ()))
    coded = [name for name in columns if name in declared]
    targets = _target_menus(source, roles)
    main = [*targets[:1], form("inputs", inputs, value=roles.inputs), form("task"), *targets[1:]]
    by_column = [
        form("categorical", columns),
        *([form("numeric", coded)] if coded else []),
        form("groups", attempt.groupable, value=roles.groups),
        form("test_share"),
        form("split_by", columns),
        form("fold_by", columns, "(none)"),
        _weight_menu(form, source),
        form("exposure", columns, "(none)"),
    ]
    reading = [
        form(name, own.sheets if own and name == "sheet" else None)
        for name in FileSettings.fields()
        if name not in ("missing", "categorical", "numeric")
        and (name != "reading_rules" or asked.has_first_rules)
    ]
    placed = {control.edit.removeprefix("draft ") for control in (*main, *by_column, *reading)}
    is_unscaled = attempt.data is not None and not attempt.data.likelihood.is_standardised
    others = [
        form(name, is_disabled=name == "target_scale" and is_unscaled)
        for name in DataSettings.fields()
        if name not in (*placed, *_SET_ELSEWHERE)
    ]
    is_a_file = own and own.content and own.settings.source == draft.settings.data.source
    return {
        "": main if source else [],
        "Other roles for columns": [*(by_column if source else []), *others],
        "How the file is read": reading if is_a_file else [],
    }
