"""Choose the priors and residual models to compare, and edit their widths."""

from collections.abc import Callable, Mapping
from typing import Any

import panel as pn
import panel_material_ui as pmui

from priorscope._colours import GREY, run_colour
from priorscope._registry import PRIORS
from priorscope._settings import PRESETS, RESIDUALS, SLOTS
from priorscope_dashboard._browser.live_html import LiveHtml
from priorscope_dashboard._controls.binder import FOLDED, Binder, described
from priorscope_dashboard._html import render
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState

_NOTATION = "Written [x]width[:ν[:ν]]: x scales by the number of sources, and no ν means fixed."


def _checklist(
    binder: Binder[PageState],
    field: str,
    options: Mapping[str, tuple[str, str, str]],
    why_not: Callable[[str], str | None],
) -> pn.Column:
    """Options give a label, a sentence and a colour. One that makes no sense says why."""

    def ticked() -> tuple[str, ...]:
        return tuple(binder.state.latest.get(field))

    def checkbox(name: str, label: str, about: str, colour: str) -> pmui.Checkbox:
        box = pmui.Checkbox(
            label=label,
            size="small",
            margin=(0, 12),
            sx={"color": f"{colour} !important", "&.Mui-disabled": {"opacity": 0.3}},
            css_classes=[f"choice-{name}"],
        )

        def toggled(on: bool) -> dict[str, Any]:
            chosen = set(ticked()) - {name} | ({name} if on else set())
            return {field: [option for option in options if option in chosen]}

        binder.on_edit(box, toggled)
        return binder.show(
            box,
            value=lambda: name in ticked(),
            disabled=lambda: bool(why_not(name)) and name not in ticked(),
            description=lambda: why_not(name) or about,
        )

    about = described(field)
    heading = render("text", style="muted", text=about["label"], tip=about["description"])
    boxes = [checkbox(name, *option) for name, option in options.items()]
    return pn.Column(LiveHtml(html=heading, margin=(4, 12, 2, 12)), *boxes, margin=(0, 0, 4, 0))


def prior_checklist(binder: Binder[PageState]) -> pn.Column:
    state = binder.state
    options = {
        name: (prior.title, prior.meaning, run_colour(name)) for name, prior in PRIORS.items()
    }

    def why_not(name: str) -> str | None:
        return PRIORS[name].refusal(state.data, sampler=state.settings.sampler.method)

    return _checklist(binder, "priors", options, why_not)


def residual_controls(binder: Binder[PageState]) -> pn.Column:
    state = binder.state
    options = {
        name: (residual.title[0].upper() + residual.title[1:], residual.meaning, GREY)
        for name, residual in RESIDUALS.items()
    }

    def why_not(name: str) -> str | None:
        reasons = [PRIORS[prior].refusal(state.data, name) for prior in state.settings.priors]
        by_priors = reasons[0] if name != "normal" and reasons and all(reasons) else None
        return state.data.likelihood.refusal(state.data, name) or by_priors

    def has_no_residuals() -> bool:
        return not state.data.likelihood.has_residuals

    return pn.Column(
        _checklist(binder, "residuals", options, why_not),
        binder.widget(
            "groups",
            FOLDED,
            options=lambda: list(state.attempt.groupable),
            value=lambda: list(state.data.group_columns),
            disabled=has_no_residuals,
        ),
        binder.show(binder.widget("group_dof", FOLDED), disabled=has_no_residuals),
        binder.widget("dof_grid", FOLDED),
        sizing_mode="stretch_width",
        margin=0,
    )


def width_controls(binder: Binder[PageState]) -> pn.Column:
    state = binder.state
    titles = {prior.title: name for name, prior in PRIORS.items() if prior.widths}
    chooser = pmui.Select(size="small", options=titles, **described("prior_widths"), **FOLDED)
    binder.on_edit(chooser, lambda _: {})

    def box(slot: str) -> pmui.TextInput:
        def text() -> str:
            own = state.settings.widths_of(chooser.value)
            return own.get(slot) or PRIORS[chooser.value].widths.get(slot, "")

        widget = binder.text(
            text,
            lambda typed: state.settings.width_change(chooser.value, slot, typed),
            label=SLOTS[slot].label,
            description=f"{SLOTS[slot].help} {_NOTATION}",
            css_classes=[f"control-width-{slot}"],
            **FOLDED,
        )
        return binder.show(widget, visible=lambda: slot in PRIORS[chooser.value].widths)

    preset = pmui.Select(
        label="Preset",
        description="Set the data, priors and widths to one of Vehtari and Lampinen's cases.",
        options={"Choose a case": ""} | {each.title: name for name, each in PRESETS.items()},
        size="small",
        css_classes=["control-preset"],
        **FOLDED,
    )

    def preset_in_force() -> str:
        def is_unchanged(name: str) -> bool:
            settings: PageSettings = state.settings
            return settings.changed(**settings.preset_change(name)) == settings

        return next(filter(is_unchanged, PRESETS), "")

    binder.on_edit(preset, lambda name: state.settings.preset_change(name) if name else {})
    binder.show(preset, value=preset_in_force)
    return pn.Column(preset, chooser, *map(box, SLOTS), sizing_mode="stretch_width", margin=0)
