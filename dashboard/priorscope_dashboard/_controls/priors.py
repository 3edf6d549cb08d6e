"""Choose the priors and residual models to compare, and set their widths."""

from collections.abc import Sequence
from dataclasses import replace

from priorscope._registry import PRIORS
from priorscope._settings import PRESETS, RESIDUALS, SLOTS, Width
from priorscope_dashboard._controls.form import Control, Form, Option, geometric_stops
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState

_NOTATION = "Written [x]width[:ν[:ν]]: x scales by the number of sources, and no ν means fixed."
_WIDTH_STOPS = geometric_stops(0.01, 100)


def _option(
    name: str, title: str, meaning: str, refusal: str | None, ticked: Sequence[str]
) -> Option:
    """One that makes no sense says why. If it is ticked already, it can still be unticked."""
    return Option(
        name, title, help=refusal or meaning, is_disabled=bool(refusal) and name not in ticked
    )


def prior_checklist(state: PageState, form: Form) -> Control:
    settings, options = state.latest, []
    for name, prior in PRIORS.items():
        refusal = prior.refusal(state.data, sampler=settings.sampler.method)
        option = _option(name, prior.title, prior.meaning, refusal, settings.priors)
        options.append(option._replace(group=prior.group, colour=prior.colour))
    return form("priors", options, kind="checklist")


def residual_controls(state: PageState, form: Form) -> list[Control]:
    settings, data, options = state.latest, state.data, []
    if not data.likelihood.has_residuals:
        return []
    for name, residual in RESIDUALS.items():
        reasons = [PRIORS[prior].refusal(data, name) for prior in settings.priors]
        by_priors = reasons[0] if name != "normal" and reasons and all(reasons) else None
        title = residual.title[0].upper() + residual.title[1:]
        refusal = data.likelihood.refusal(data, name) or by_priors
        options.append(_option(name, title, residual.meaning, refusal, settings.residuals))
    used = {name for each in settings.residuals for name in RESIDUALS[each].settings_used}
    return [
        form("residuals", options, kind="checklist"),
        form("groups", state.attempt.groupable, value=data.group_columns),
        *(form(name) for name in sorted(used)),
    ]


def width_controls(state: PageState, prior: str) -> tuple[list[Control], list[Control]]:
    """A slider for each of the prior's widths, and a box with the whole of its notation."""
    sliders, boxes = [], []
    for slot in PRIORS[prior].widths:
        if slot == "noise" and not state.data.likelihood.has_residuals:
            continue
        text, about = state.latest.width(prior, slot), SLOTS[slot]
        width, edit = Width.parse(text, slot), f"width {prior} {slot}"
        learnt = "" if width.is_fixed else " It is only a first guess, which the data correct."
        slider = Control("slider", f"{prior}-{slot}", edit, about.label, about.help + learnt)
        sliders.append(
            replace(slider, value=width.width, stops=_WIDTH_STOPS, text=f"{width.width:g}")
        )
        name, meaning = f"{prior}-{slot}-notation", f"{about.help} {_NOTATION}"
        boxes.append(Control("box", name, edit, about.label, meaning, text))
    return sliders, boxes


def preset_menu(settings: PageSettings) -> Control:
    in_force = (
        name
        for name, each in PRESETS.items()
        if each.source == settings.data.source
        and settings.changed(**settings.preset_change(name)) == settings
    )
    options = [Option("", "Choose a case"), *(Option(k, v.title) for k, v in PRESETS.items())]
    about = "Set the data, priors and widths to one of Vehtari and Lampinen's cases."
    return Control("choice", "preset", "preset", "Preset", about, next(in_force, ""), options)
