"""The controls that define the runs: data, priors, network and sampler."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from priorscope._data import CANVASES, possible_inputs
from priorscope._registry import CATALOG, SAMPLERS
from priorscope._settings import RESIDUALS, ModelSettings, SamplerSettings
from priorscope_dashboard._browser.live_html import LiveHtml
from priorscope_dashboard._controls.binder import FOLDED, STRETCH, Binder, described, limits
from priorscope_dashboard._controls.held import held_inputs, off_axis
from priorscope_dashboard._controls.priors import prior_checklist, residual_controls, width_controls
from priorscope_dashboard._html import render
from priorscope_dashboard._session.own_data import own_file_name, titles_of
from priorscope_dashboard._session.settings import NAMES, PageSettings
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.view_settings import PRESENTABLE
from priorscope_dashboard._views.base import stacked


def sidebar(binder: Binder[PageState]) -> list[pn.viewable.Viewable]:
    controls = {
        "source": _source(binder),
        "inputs": binder.widget(
            "inputs",
            options=lambda: possible_inputs(binder.state.source, binder.state.data.target),
            value=lambda: list(binder.state.data.coding.sources),
        ),
        "priors": prior_checklist(binder),
        "hidden": binder.slider("hidden", margin=(4, 18, 0, 12)),
        "bound": _stretched(
            binder, "bound", "B", math.log10, lambda at: 10**at, (1, 10, 100, 1000)
        ),
        # A little weight already moves the curves a long way, so low values get more room.
        "data_weight": _stretched(
            binder, "data_weight", "Power", math.cbrt, lambda at: at**3, (0, 0.01, 0.2, 1)
        ),
        "level": binder.slider("level", margin=(4, 18, 0, 12)),
        "held": held_inputs(binder),
        "folded": _folded(binder),
    }

    def is_visible(name: str) -> bool:
        has_use = name != "held" or bool(off_axis(binder.state))
        return has_use and binder.state.settings.view.shows(name)

    return [binder.show(each, visible=partial(is_visible, name)) for name, each in controls.items()]


def _folded(binder: Binder[PageState]) -> pmui.Accordion:
    """A section's widgets are made when it is first opened, which most visitors never do."""
    sections: dict[str, Callable[[Binder[PageState]], pn.viewable.Viewable]] = {
        "Widths and presets": width_controls,
        "Residuals": residual_controls,
        "Sampler": _sampler,
        "Advanced": _advanced,
        "Presentation": _presentation,
    }
    slots = [pn.Column(sizing_mode="stretch_width", margin=0) for _ in sections]
    folded = pmui.Accordion(
        *zip(sections, slots, strict=True),
        disable_gutters=True,
        dynamic=True,
        elevation=0,
        title_variant="subtitle2",
        sizing_mode="stretch_width",
        margin=0,
    )

    def fill(event: Any) -> None:
        for place in (place for place in event.new if not slots[place].objects):
            slots[place].objects = [list(sections.values())[place](binder)]

    folded.param.watch(fill, "active")
    return folded


def _presentation(binder: Binder[PageState]) -> pmui.MultiChoice:
    return binder.widget(
        "presented",
        FOLDED,
        options=lambda: {title: name for name, title in PRESENTABLE.items()},
        value=lambda: list(binder.state.settings.view.presented),
    )


def _source(binder: Binder[PageState]) -> pn.Column:
    state = binder.state

    def titles() -> dict[str, str]:
        own = titles_of(filter(own_file_name, [*state.kept.sources, *state.files]))
        return (
            {f"Your data: {title}": name for name, title in own.items()}
            | {entry.title: name for name, entry in CATALOG.items()}
            | {canvas.title: name for name, canvas in CANVASES.items()}
        )

    def about() -> str:
        data, entry = state.data, CATALOG.get(state.settings.data.source)
        held_out = f" and {len(data.test):,} to test" if len(data.test) else ""
        dropped = f", {data.rows_dropped:,} dropped" if data.rows_dropped else ""
        size = f"{len(data.train):,} rows{held_out}{dropped}; target: {', '.join(data.target)}."
        more = entry.about if entry else "The Data view has notes on it." if data.notes else ""
        return render("text", style="muted small", text=f"{size} {more}")

    return pn.Column(
        binder.widget("source", STRETCH | {"margin": (12, 10, 2, 10)}, options=titles),
        binder.show(LiveHtml(sizing_mode="stretch_width", margin=(2, 12, 6, 12)), html=about),
        binder.show(
            binder.widget("replicate"),
            visible=lambda: bool(state.source.truth or state.settings.data.test_share),
        ),
        sizing_mode="stretch_width",
        margin=0,
    )


def _stretched(
    binder: Binder[PageState],
    name: str,
    short_label: str,
    to_position: Callable[[float], float],
    from_position: Callable[[float], float],
    marks: tuple[float, ...],
) -> pn.Row:
    """A slider on a non-linear scale, with a box for typing an exact value."""

    def value_at(position: float) -> float:
        return float(f"{from_position(position):.2g}")

    field = limits(name)
    slider = pmui.FloatSlider(
        start=to_position(field.low),
        end=to_position(field.high),
        step=0.05,
        marks=[{"value": to_position(mark), "label": f"{mark:g}"} for mark in marks],
        show_value=False,
        tooltips=False,
        size="small",
        sizing_mode="stretch_width",
        margin=(2, 14, 0, 12),
        **described(name) | {"css_classes": [f"control-{name}-slider"]},
    )

    def position() -> float:
        # Leave the thumb alone while it stands for the current value, so that drags are smooth.
        value = binder.state.settings.get(name)
        return float(slider.value) if value_at(slider.value) == value else to_position(value)

    binder.show(slider, value=position)
    binder.on_edit(slider, lambda moved: {name: value_at(moved)})
    box = {"label": short_label, "description": "", "sizing_mode": None, "width": 72}
    return pn.Row(
        slider, binder.widget(name, {"margin": (18, 10, 0, 2), **box}), sizing_mode="stretch_width"
    )


def _sampler(binder: Binder[PageState]) -> pn.Column:
    def about() -> str:
        return render(
            "text",
            style="muted small",
            text=SAMPLERS[binder.state.settings.sampler.method].description,
        )

    def is_of_use(name: str) -> bool:
        used = SAMPLERS[binder.state.settings.sampler.method].settings_used
        return name in used or not PageSettings.field_of(name).is_specific

    half = FOLDED | {"sizing_mode": None, "styles": {"width": "calc(50% - 6px)"}, "width": None}
    boxes = [
        binder.widget(name, half, visible=partial(is_of_use, name))
        for name in SamplerSettings.fields()
        if name != "method"
    ]
    return stacked(
        binder.widget("method", STRETCH | {"margin": (0, 3, 2, 3)}),
        binder.show(LiveHtml(sizing_mode="stretch_width", margin=(0, 5, 6, 5)), html=about),
        pn.FlexBox(*boxes, sizing_mode="stretch_width"),
    )


def _advanced(binder: Binder[PageState]) -> pn.Column:
    """Every setting of the model that has no place of its own."""
    placed = {*PRESENTABLE, *(name for each in RESIDUALS.values() for name in each.settings_used)}
    others = [name for name in ModelSettings.fields() if name in NAMES and name not in placed]
    standardize = binder.widget("standardize", STRETCH | {"margin": (0, 8, 7, 8)})
    return stacked(standardize, *(binder.widget(name, FOLDED) for name in others))
