"""Turn what the user did to a control into a change of the settings."""

from typing import Any

import pandas as pd

from priorscope._analysis import followed_in
from priorscope._data import Dataset, read_scenarios
from priorscope._errors import PriorscopeError, quoted
from priorscope._priors import PRIORS
from priorscope._settings import PREDICTION, PRESETS, DataSettings, Number, resized
from priorscope_dashboard._session.default_model import sampler_change, with_case
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._session.settings import NAMES, PageSettings


def apply_edit(session: Session, edit: str, value: Any) -> str:
    """`edit` is a word, then the setting or the part of one that the control stands for.

    Returns why the value was refused, if it was.
    """
    state, (verb, _, subject) = session.state, edit.partition(" ")
    revision = state.revision
    settings, (prior, _, slot) = state.latest, subject.partition(" ")
    try:
        if verb == "set" and subject == "follow":
            text = str(value).strip() or None
            if PageSettings.field_of("follow").checked(text) and text:
                state.data.require_rows()
                followed_in(state.data, text)  # a mistake would otherwise just lapse
            state.change(follow=text)
        elif verb == "set" and subject == "method":
            state.change(**sampler_change(settings, state.attempt, _parsed(subject, value)))
        elif verb == "set" and subject in NAMES:
            state.change(**{subject: _parsed(subject, value)})
        elif verb == "draft" and subject == "target":
            session.uploads.draft.retarget([str(value)])
        elif verb == "draft" and subject == "further_targets":
            first = session.uploads.draft.roles.target[:1]
            session.uploads.draft.retarget([*first, *value])
        elif verb == "draft" and subject in DataSettings.fields() and subject != "source":
            session.uploads.draft.change(**{subject: _parsed(subject, value)})
        elif verb == "preset" and value == PREDICTION:
            session.act("prediction-preset")
        elif verb == "preset" and value in PRESETS:
            state.move_to(with_case(settings, state.attempt, value))
        elif verb in ("held", "row") and subject in state.data.coding.sources:
            values = _with_value(state.data, dict(settings.get(verb)), subject, value)
            state.change(**{verb: values})
        elif verb == "belief":
            session.believer.state(str(value), subject)
        elif verb == "switch-belief":
            session.believer.switch(subject, bool(value))
        elif verb == "drag-belief" and isinstance(value, dict):
            session.believer.drag(value)
        elif verb == "rows":
            session.predicting.type(str(value))
        elif verb == "width" and prior in PRIORS and slot in PRIORS[prior].widths:
            text = value if isinstance(value, str) else resized(settings.width(prior, slot), value)
            state.change(**settings.width_change(prior, slot, text))
    except PriorscopeError as error:
        state.tell(f"{error} Nothing was changed.")
    return state.notice if state.revision != revision and not state.notice_is_calm else ""


def _with_value(data: Dataset, values: dict[str, Any], name: str, value: Any) -> dict[str, Any]:
    """A typed number or date is read as one in a file would be."""
    places = data.coding.places(name)
    if isinstance(value, str) and not data.coding.levels(name):
        try:
            (scenario,) = read_scenarios(data, pd.DataFrame({name: [value]}))
        except PriorscopeError:
            example = data.coding.spell(name, data.medians[places[0]])
            raise PriorscopeError(
                f"{quoted(value)} is no value of {quoted(name)}. Type one such as {example}."
            ) from None
        value = float(scenario.point[places[0]])
    indicators = [data.input_names[place] for place in places]  # by which a link may hold a label
    return {other: at for other, at in values.items() if other not in indicators} | {name: value}


def _parsed(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    field = PageSettings.field_of(name)
    return field.parse(value) if value or isinstance(field, Number) else None
