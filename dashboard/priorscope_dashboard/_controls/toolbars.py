"""The controls that choose what to look at. None of them restarts a run."""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from priorscope._analysis import Prediction
from priorscope._plots import View
from priorscope._registry import VIEWS
from priorscope._settings import LAYOUTS, Switch
from priorscope_dashboard._controls.binder import CLICK_THROUGH, STRETCH, Binder, described
from priorscope_dashboard._controls.held import input_slider
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.view_settings import TABS

_IN_TOOLBAR: dict[str, Any] = {"margin": (0, 5), "align": "center"}
_LEGIBLE_BUTTONS = """
button { font-size: 14px !important; padding: 3px 8px !important; white-space: nowrap; }
button[aria-pressed="false"] { color: var(--mui-palette-text-primary) !important; }
"""
_TOOLBAR_SETTINGS = ("draw", "x_input", "y_input", "output", "layout", "edit")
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

    def uses(name: str) -> bool:
        tab = state.settings.view.tab
        return (
            name in VIEWS[tab].settings
            if tab in VIEWS
            else name == "x_input" and tab in ("compare", "sweep")
        )

    def mapped() -> bool:
        return uses("layout") and state.context.layout == "map"

    edit = pmui.Toggle(
        size="small",
        variant="outlined",
        stylesheets=[_LEGIBLE_BUTTONS, CLICK_THROUGH],
        description_delay=1200,
        **described("edit") | _IN_TOOLBAR,
    )
    binder.on_edit(edit, lambda on: {"edit": "add" if on else None})

    def menu(name: str, options: Callable[[], list[str]], **more: Callable[[], Any]) -> Any:
        more = {"value": lambda: getattr(state.context, name), **more}
        return binder.widget(name, _SELECT, options=options, **more)

    def inputs(but: str = "") -> list[str]:
        return [name for name in state.data.input_names if name != but] or [but]

    def layouts() -> dict[str, str]:
        return {title: key for key, title in LAYOUTS.items() if key != "map" or several_inputs()}

    draw = binder.slider("draw", sizing_mode=None, width=170, show_value=False, margin=(-2, 20))
    layout = _buttons("layout", LAYOUTS)
    binder.bind(layout, "layout", options=layouts, value=lambda: state.context.layout)
    binder.show(edit, value=lambda: bool(state.settings.view.edit))
    options = pn.Row(
        binder.show(draw, visible=lambda: uses("draw")),
        menu("x_input", inputs, visible=lambda: several_inputs() and uses("x_input")),
        menu("y_input", lambda: inputs(but=state.context.x_input), visible=mapped),
        menu(
            "output",
            lambda: state.context.output_labels,
            value=lambda: state.context.output_labels[state.context.output],
            visible=lambda: mapped() or uses("output"),
        ),
        binder.show(layout, visible=lambda: uses("layout")),
        binder.show(edit, visible=lambda: uses("edit") and not mapped()),
        height=46,
    )
    tabs = pn.Row(binder.bind(_buttons("tab", TABS, color="primary"), "tab"), height=46)
    toolbar = pn.FlexBox(
        tabs, options, justify_content="space-between", sizing_mode="stretch_width"
    )
    return binder.show(toolbar, visible=lambda: state.settings.view.shows("views"))


def _position_slider(binder: Binder[PageState]) -> pmui.FloatSlider:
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


def view_controls(binder: Binder[PageState], view: View) -> pn.FlexBox:
    """Those of a view's settings that have no place in the toolbar."""
    state = binder.state

    def control(name: str) -> Any:
        if name == "traced":
            layout = {"sizing_mode": "stretch_width", "margin": (14, 10, 4, 10)}
            return binder.widget(
                name, layout, options=state.traceable, value=lambda: state.context.traced_name
            )
        if name == "trace_at":
            return binder.show(
                _position_slider(binder),
                visible=lambda: (
                    "traced" not in view.settings or isinstance(state.context.traced, Prediction)
                ),
            )
        is_switch = isinstance(PageSettings.field_of(name), Switch)
        return binder.widget(name, {"margin": (0, 4, 0, 14)} if is_switch else STRETCH)

    names = [name for name in view.settings if name not in _TOOLBAR_SETTINGS]
    return pn.FlexBox(*map(control, names), sizing_mode="stretch_width")
