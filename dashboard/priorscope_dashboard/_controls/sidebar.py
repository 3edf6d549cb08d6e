"""The controls that define the runs: data, priors, network and sampler."""

import math
from collections.abc import Callable
from html import escape

import panel as pn
import panel_material_ui as pmui

from priorscope._data.catalog import CATALOG
from priorscope._data.prepare import possible_inputs
from priorscope._samplers import SAMPLERS
from priorscope_dashboard._browser.markup import Markup
from priorscope_dashboard._controls.binder import FOLDED, STRETCH, Binder, described, limits
from priorscope_dashboard._controls.held import held_inputs
from priorscope_dashboard._controls.priors import prior_checklist, residual_controls, width_controls


def sidebar(binder: Binder) -> list[pn.viewable.Viewable]:
    folded = pmui.Accordion(
        ("Widths and presets", width_controls(binder)),
        ("Residuals", residual_controls(binder)),
        ("Sampler", _sampler(binder)),
        ("Advanced", _advanced(binder)),
        disable_gutters=True,
        dynamic=True,
        elevation=0,
        title_variant="subtitle2",
        sizing_mode="stretch_width",
        margin=0,
    )
    return [
        *_data(binder),
        prior_checklist(binder),
        binder.slider("hidden", margin=(4, 18, 0, 12)),
        _stretched(binder, "bound", "B", math.log10, lambda at: 10**at, (1, 10, 100, 1000)),
        # A little weight already moves the curves a long way, so low values get more room.
        _stretched(binder, "data_weight", "Power", math.cbrt, lambda at: at**3, (0, 0.01, 0.2, 1)),
        binder.slider("level", margin=(4, 18, 0, 12)),
        held_inputs(binder),
        folded,
    ]


def _data(binder: Binder) -> list[pn.viewable.Viewable]:
    store = binder.store
    titles = {entry.title: name for name, entry in CATALOG.items()}
    inputs = binder.several(
        "inputs",
        options=lambda: possible_inputs(store.source, store.data.target),
        value=lambda: list(store.data.input_names),
    )

    def about() -> str:
        data, entry = store.data, CATALOG[store.settings.data.source]
        held_out = f" and {len(data.test):,} to test" if len(data.test) else ""
        size = f"{len(data.train):,} rows{held_out}; target: {', '.join(data.target)}."
        return f'<p class="muted small">{escape(f"{size} {entry.about}")}</p>'

    return [
        binder.select("source", STRETCH | {"margin": (12, 10, 2, 10)}, options=lambda: titles),
        binder.show(Markup(sizing_mode="stretch_width", margin=(2, 12, 6, 12)), html=about),
        binder.show(
            binder.typed("replicate"),
            visible=lambda: CATALOG[store.settings.data.source].truth is not None,
        ),
        inputs,
    ]


def _stretched(
    binder: Binder,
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
        value = binder.store.settings.get(name)
        return float(slider.value) if value_at(slider.value) == value else to_position(value)

    binder.show(slider, value=position)
    binder.on_edit(slider, lambda moved: {name: value_at(moved)})
    box = {"label": short_label, "description": "", "sizing_mode": None, "width": 72}
    return pn.Row(
        slider, binder.typed(name, margin=(18, 10, 0, 2), **box), sizing_mode="stretch_width"
    )


def _pair(binder: Binder, first: str, second: str) -> pn.Row:
    boxes = (binder.typed(name, **FOLDED) for name in (first, second))
    return pn.Row(*boxes, sizing_mode="stretch_width", margin=0)


def _sampler(binder: Binder) -> pn.Column:
    titles = {sampler.title: name for name, sampler in SAMPLERS.items()}

    def about() -> str:
        description = SAMPLERS[binder.store.settings.sampler.method].description
        return f'<p class="muted small">{escape(description)}</p>'

    return pn.Column(
        binder.select("method", STRETCH | {"margin": (0, 3, 2, 3)}, options=lambda: titles),
        binder.show(Markup(sizing_mode="stretch_width", margin=(0, 5, 6, 5)), html=about),
        _pair(binder, "chains", "warmup"),
        _pair(binder, "ess", "max_seconds"),
        _pair(binder, "step_size", "path_length"),
        binder.show(
            _pair(binder, "persistence", "window"),
            visible=lambda: binder.store.settings.sampler.method == "appendix",
        ),
        binder.typed("seed", **FOLDED),
        sizing_mode="stretch_width",
        margin=0,
    )


def _advanced(binder: Binder) -> pn.Column:
    return pn.Column(
        binder.switch("standardize", STRETCH | {"margin": (0, 8, 7, 8)}),
        binder.typed("independence_limit", **FOLDED),
        binder.typed("integration_points", **FOLDED),
        sizing_mode="stretch_width",
        margin=0,
    )
