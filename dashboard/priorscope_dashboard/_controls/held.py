"""Choose where the inputs that are not on an axis are held."""

from typing import Any

import panel as pn
import panel_material_ui as pmui

from priorscope_dashboard._controls.binder import Binder, described
from priorscope_dashboard._session.state import PageState

_SLIDER_STEPS = 100


def input_slider(
    binder: Binder[PageState], input_name: Any, value: Any, **options: Any
) -> pmui.FloatSlider:
    """A slider over the range of whichever input `input_name()` returns."""

    def span() -> tuple[float, float]:
        return binder.state.data.input_range(input_name())

    def step() -> float:
        is_indicator = binder.state.data.coding.family(input_name())
        return 1.0 if is_indicator else float(f"{(span()[1] - span()[0]) / _SLIDER_STEPS:.1g}")

    return binder.show(
        pmui.FloatSlider(size="small", sizing_mode="stretch_width", **options),
        start=lambda: span()[0],
        end=lambda: span()[1],
        step=step,
        value=value,
    )


def off_axis(state: PageState) -> list[str]:
    context = state.context
    is_mapped = context.layout == "map" and state.settings.view.tab == "fit"
    axes = (context.x_input, context.y_input) if is_mapped else (context.x_input,)
    return [name for name in state.data.input_names if name not in axes]


def held_inputs(binder: Binder[PageState]) -> pn.Column:
    """One slider serves every input, so that twenty inputs take no more room than two."""
    state = binder.state
    chooser = pmui.Select(
        size="small", sizing_mode="stretch_width", margin=(10, 10, 0, 10), **described("held")
    )

    def chosen() -> str:
        names = off_axis(state) or [state.context.x_input]
        return chooser.value if chooser.value in names else names[0]

    def options() -> dict[str, str]:
        names = off_axis(state) or [state.context.x_input]
        return {state.data.value_label(name, state.context.held[name]): name for name in names}

    binder.show(chooser, options=options, value=chosen)
    binder.on_edit(chooser, lambda _: {})
    slider = input_slider(
        binder,
        chosen,
        lambda: state.context.held[chosen()],
        show_value=False,
        margin=(0, 18, 0, 12),
        css_classes=["control-held-value"],
    )

    def moved(value: float) -> dict[str, Any]:
        rivals = dict.fromkeys(state.data.coding.family(chosen()), 0.0) if value else {}
        held = dict(state.settings.view.held) | rivals | {chosen(): value}
        return {"held": tuple(held.items())}

    binder.on_edit(slider, moved)
    return pn.Column(chooser, slider, sizing_mode="stretch_width")
