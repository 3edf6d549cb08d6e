"""The controls that choose what to look at. None of them restarts a run."""

from typing import Any

import panel as pn
import panel_material_ui as pmui

from priorscope._analysis.chains import Prediction
from priorscope_dashboard._controls.binder import CLICK_THROUGH, Binder, described
from priorscope_dashboard._controls.held import input_slider
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.view_settings import LAYOUTS, TABS

_IN_TOOLBAR: dict[str, Any] = {"margin": (0, 5), "align": "center"}
_LEGIBLE_BUTTONS = """
button { font-size: 14px !important; padding: 3px 8px !important; }
button[aria-pressed="false"] { color: var(--mui-palette-text-primary) !important; }
"""
_SELECT = _IN_TOOLBAR | {"width": 134}


def _buttons(name: str, titles: dict[str, str], **options: Any) -> pmui.RadioButtonGroup:
    return pmui.RadioButtonGroup(
        options={title: key for key, title in titles.items()},
        size="small",
        stylesheets=[_LEGIBLE_BUTTONS, CLICK_THROUGH],
        description_delay=1200,
        **(described(name) | {"label": ""} | _IN_TOOLBAR | options),
    )


def view_toolbar(binder: Binder[PageState]) -> pn.FlexBox:
    state = binder.state

    def several_inputs() -> bool:
        return len(state.data.input_names) > 1

    def tab() -> str:
        return state.settings.view.tab

    def on_fit() -> bool:
        return tab() == "fit"

    def mapped() -> bool:
        return on_fit() and state.context.layout == "map"

    edit = pmui.Toggle(
        size="small",
        variant="outlined",
        stylesheets=[_LEGIBLE_BUTTONS, CLICK_THROUGH],
        description_delay=1200,
        **described("edit") | _IN_TOOLBAR,
    )
    binder.on_edit(edit, lambda on: {"edit": "add" if on else None})
    options = pn.Row(
        binder.show(
            binder.slider("draw", sizing_mode=None, width=170, show_value=False, margin=(-2, 20)),
            visible=lambda: tab() == "units",
        ),
        binder.select(
            "x_input",
            _SELECT,
            options=lambda: list(state.data.input_names),
            value=lambda: state.context.x_input,
            visible=lambda: several_inputs() and tab() not in ("hyperparameters", "paper", "data"),
        ),
        binder.select(
            "y_input",
            _SELECT,
            options=lambda: [
                name
                for name in state.data.input_names
                if name != state.context.x_input or not several_inputs()
            ],
            value=lambda: state.context.y_input,
            visible=mapped,
        ),
        binder.select(
            "output",
            _SELECT,
            options=lambda: state.context.output_labels,
            value=lambda: state.context.output_labels[state.context.output],
            visible=lambda: mapped() or tab() in ("prior", "units", "diagnostics"),
        ),
        binder.bind(
            _buttons("layout", LAYOUTS),
            "layout",
            options=lambda: {
                title: key for key, title in LAYOUTS.items() if key != "map" or several_inputs()
            },
            value=lambda: state.context.layout,
            visible=on_fit,
        ),
        binder.show(
            edit,
            value=lambda: bool(state.settings.view.edit),
            visible=lambda: on_fit() and not mapped(),
        ),
        height=46,
    )
    tabs = pn.Row(binder.bind(_buttons("tab", TABS, color="primary"), "tab"), height=46)
    toolbar = pn.FlexBox(
        tabs, options, justify_content="space-between", sizing_mode="stretch_width"
    )
    return binder.show(toolbar, visible=lambda: state.settings.view.shows("views"))


def position_slider(binder: Binder[PageState]) -> pmui.FloatSlider:
    state = binder.state
    position = input_slider(
        binder,
        lambda: state.context.x_input,
        lambda: state.context.trace_at,
        margin=(2, 16, 0, 14),
        show_value=False,
        **described("trace_at"),
    )
    binder.show(position, label=lambda: f"at {state.context.trace_place}")
    binder.on_edit(position, lambda value: {"trace_at": value})
    return position


def trace_controls(binder: Binder[PageState]) -> pn.Column:
    state, position = binder.state, position_slider(binder)
    switches = pn.FlexBox(
        *(
            binder.switch(name, {"margin": (0, 4, 0, 14)})
            for name in ("show_warmup", "single_draws")
        ),
        sizing_mode="stretch_width",
    )
    return pn.Column(
        binder.select(
            "traced",
            {"sizing_mode": "stretch_width", "margin": (14, 10, 4, 10)},
            options=state.traceable,
            value=lambda: state.context.traced_name,
        ),
        binder.show(position, visible=lambda: isinstance(state.context.traced, Prediction)),
        binder.show(switches, visible=lambda: state.settings.view.tab == "fit"),
        sizing_mode="stretch_width",
        margin=0,
    )
