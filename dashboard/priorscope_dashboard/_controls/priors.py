"""Choose the priors and residual models to compare, and set their scales."""

from collections.abc import Sequence
from dataclasses import replace

from priorscope._functions.process import COVARIANCES
from priorscope._inference import refusal
from priorscope._priors import PRIORS
from priorscope._settings import (
    PREDICTION,
    PRESETS,
    RESIDUALS,
    SLOTS,
    TRANSFORMS,
    ModelSettings,
    Width,
)
from priorscope_dashboard._controls.form import Control, Form, Option, geometric_stops
from priorscope_dashboard._session.default_model import is_for_prediction
from priorscope_dashboard._session.state import PageState

_NOTATION = (
    "In Neal's notation, [x]scale[:ν[:ν]]. An x shrinks it as the weights grow in number. With no "
    "ν it is fixed, and the lower a ν, the more freely it is learnt."
)
_WIDTH_STOPS = geometric_stops(0.01, 100)
_DOF_STOPS = (0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4, 5, 7, 10, 20, 50, 100)


def unless_refused(
    name: str, title: str, meaning: str, reason: str | None, ticked: Sequence[str]
) -> Option:
    """One that makes no sense says why. If it is ticked already, it can still be unticked."""
    return Option(
        name, title, help=reason or meaning, is_disabled=bool(reason) and name not in ticked
    )


def _refusal(state: PageState, prior: str, **choices: str) -> str | None:
    """With the usual covariance, since the controls for that come only with the prior."""
    usual = {"covariance": ModelSettings.covariance, "period": ()}
    model = state.latest.model.with_values({"prior": prior, **usual, **choices})
    return refusal(state.data, model, state.latest.sampler.method)


def prior_options(state: PageState) -> list[Option]:
    """Each with its one line: what it believes, or else why it cannot be used here."""
    ticked = state.latest.priors
    options = []
    for name in dict.fromkeys([*PRIORS, *ticked]):
        prior = PRIORS[name]
        option = unless_refused(name, prior.title, prior.meaning, _refusal(state, name), ticked)
        options.append(option._replace(group=prior.group, colour=prior.colour))
    return options


def residual_controls(state: PageState, form: Form) -> list[Control]:
    settings = state.latest
    data = state.data
    options = []
    if len(data.likelihood.residuals) < 2:
        return []
    for name, title in data.likelihood.residuals.items():
        reasons = [_refusal(state, prior, residual=name) for prior in settings.priors]
        reason = reasons[0] if name != "normal" and reasons and all(reasons) else None
        options.append(
            unless_refused(
                name, title, data.likelihood.residual_meaning(name), reason, settings.residuals
            )
        )
    ticked = tuple(
        residual for residual in settings.residuals if residual in data.likelihood.residuals
    )
    checklist = form("residuals", options, kind="checklist", value=ticked or ("normal",))
    if len(data.likelihood.transforms) == 1:
        return [checklist]
    transforms = [
        unless_refused(
            name,
            title,
            "",
            data.likelihood.refusal(data, ModelSettings(transform=name)),
            settings.transforms,
        )
        for name, title in TRANSFORMS.items()
    ]
    used = {name for residual in ticked for name in RESIDUALS[residual].settings_used}
    return [
        checklist,
        form("groups", state.attempt.groupable, value=data.group_columns),
        *(form(name) for name in sorted(used)),
        *([form("shared_sigma")] if len(data.target) > 1 else []),
        form("transforms", transforms, kind="checklist"),
    ]


def _covariance_controls(state: PageState) -> list[Control]:
    form = Form(state.latest)
    options = [
        Option(name, covariance.title[0].upper() + covariance.title[1:], help=covariance.formula)
        for name, covariance in COVARIANCES.items()
    ]
    controls = [form("covariance", options)]
    if COVARIANCES[state.latest.model.covariance].is_periodic:
        controls.append(form("period", hint=f"{state.data.first_input}=12"))
    return controls


def width_controls(state: PageState, prior: str) -> tuple[list[Control], list[Control]]:
    """A slider for each of the prior's scales, and a box with the whole of its notation."""
    sliders = _covariance_controls(state) if "covariance" in PRIORS[prior].settings_used else []
    boxes = []
    if "weight_dof" in PRIORS[prior].settings_used:
        sliders.append(Form(state.latest).slider("weight_dof", _DOF_STOPS))
    for slot in replace(state.latest.model, prior=prior).slots:
        if slot in state.data.likelihood.unused_slots:
            continue
        text = state.latest.width(prior, slot)
        about = SLOTS[slot]
        width = Width.parse(text, slot)
        edit = f"width {prior} {slot}"
        learnt = "" if width.is_fixed else " It is only a first guess, which the data correct."
        slider = Control("slider", f"{prior}-{slot}", edit, about.label, about.help + learnt)
        sliders.append(
            replace(slider, value=width.width, stops=_WIDTH_STOPS, text=f"{width.width:g}")
        )
        name = f"{prior}-{slot}-notation"
        meaning = f"{about.help} {_NOTATION}"
        boxes.append(Control("box", name, edit, about.label, meaning, text))
    return sliders, boxes


def preset_menu(state: PageState) -> Control:
    settings = state.latest
    in_force = [
        name
        for name, preset in PRESETS.items()
        if preset.source == settings.data.source
        and settings.changed(**settings.preset_change(name)) == settings
    ]
    in_force.append(PREDICTION if is_for_prediction(settings, state.attempt) else "")
    options = [Option("", "Choose one"), *(Option(k, v.title) for k, v in PRESETS.items())]
    about = "A deep network for predictions, or one of Vehtari and Lampinen's cases."
    return Control("choice", "preset", "preset", "Preset", about, in_force[0], options)
