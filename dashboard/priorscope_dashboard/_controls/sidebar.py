"""The controls that define the runs: data, priors, network and sampler."""

import math
from html import escape

import panel as pn
import panel_material_ui as pmui

from priorscope._data.catalog import CATALOG
from priorscope._data.prepare import possible_inputs
from priorscope._priors import PRIORS
from priorscope._samplers import SAMPLERS
from priorscope_dashboard._browser.markup import Markup
from priorscope_dashboard._colours import prior_colour
from priorscope_dashboard._controls.binder import STRETCH, Binder, described, limits
from priorscope_dashboard._controls.held import held_inputs

_SMALL_CHIPS = """
.MuiChip-root { height: 22px !important; font-size: 13px !important; }
.MuiChip-label { padding: 0 8px !important; }
.MuiChip-deleteIcon { font-size: 16px !important; }
.MuiSelect-select > div { gap: 3px !important; }
"""


def sidebar(binder: Binder) -> list[pn.viewable.Viewable]:
    folded = pmui.Accordion(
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
        _priors(binder),
        binder.slider("hidden", margin=(4, 18, 0, 12)),
        _bound(binder),
        binder.slider("level", margin=(4, 18, 0, 12)),
        held_inputs(binder),
        folded,
    ]


def _data(binder: Binder) -> list[pn.viewable.Viewable]:
    store = binder.store
    titles = {entry.title: name for name, entry in CATALOG.items()}
    inputs = binder.bind(
        pmui.MultiChoice(
            visual_size="small", stylesheets=[_SMALL_CHIPS], **described("inputs"), **STRETCH
        ),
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


def _priors(binder: Binder) -> pn.Column:
    store = binder.store

    def checkbox(name: str) -> pmui.Checkbox:
        colour = f"{prior_colour(name)} !important"
        box = pmui.Checkbox(
            label=PRIORS[name].title,
            description=PRIORS[name].meaning,
            size="small",
            margin=(0, 12),
            sx={"& .MuiCheckbox-root": {"color": colour, "padding": "3px 9px"}, "color": colour},
            css_classes=[f"prior-{name}"],
        )

        def toggled(ticked: bool) -> dict[str, object]:
            chosen = set(store.settings.priors) - {name} | ({name} if ticked else set())
            return {"priors": [prior for prior in PRIORS if prior in chosen]}

        binder.show(box, value=lambda: name in store.settings.priors)
        binder.on_edit(box, toggled)
        return box

    about = described("priors")
    heading = f'<p class="muted" title="{escape(about["description"])}">{about["label"]}</p>'
    return pn.Column(
        Markup(html=heading, margin=(4, 12, 2, 12)), *map(checkbox, PRIORS), margin=(0, 0, 6, 0)
    )


def _bound(binder: Binder) -> pn.Row:
    field = limits("bound")
    slider = pmui.FloatSlider(
        start=math.log10(field.low),
        end=math.log10(field.high),
        step=0.05,
        marks=[{"value": power, "label": f"{10**power}"} for power in range(4)],
        show_value=False,
        tooltips=False,
        size="small",
        sizing_mode="stretch_width",
        margin=(4, 14, 0, 12),
        **described("bound") | {"css_classes": ["control-bound-slider"]},
    )

    def position() -> float:
        # Leave the thumb alone while it stands for the current bound, so that drags are smooth.
        bound = binder.store.settings.model.bound
        return float(slider.value) if _round_bound(slider.value) == bound else math.log10(bound)

    binder.show(slider, value=position)
    binder.on_edit(slider, lambda power: {"bound": _round_bound(power)})
    typed = binder.typed(
        "bound", label="B", description="", sizing_mode=None, width=68, margin=(18, 10, 0, 4)
    )
    return pn.Row(slider, typed, sizing_mode="stretch_width")


def _round_bound(power: float) -> float:
    return float(f"{10**power:.2g}")


def _pair(binder: Binder, first: str, second: str) -> pn.Row:
    boxes = (binder.typed(name, margin=(7, 3)) for name in (first, second))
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
        binder.typed("seed", margin=(7, 3)),
        sizing_mode="stretch_width",
        margin=0,
    )


def _advanced(binder: Binder) -> pn.Column:
    return pn.Column(
        binder.switch("standardize", STRETCH | {"margin": (0, 8, 7, 8)}),
        binder.typed("independence_limit", margin=(7, 3)),
        sizing_mode="stretch_width",
        margin=0,
    )
