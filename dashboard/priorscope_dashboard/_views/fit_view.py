"""The main view: curves or maps, with the traces beneath them."""

import time
from collections.abc import Callable
from functools import partial
from html import escape

import panel as pn

from priorscope_dashboard._browser.markup import Markup
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import PlotContext
from priorscope_dashboard._views.curves import Click, Overlay, curve_columns
from priorscope_dashboard._views.maps import map_columns
from priorscope_dashboard._views.per_fit import Rebuilt, View
from priorscope_dashboard._views.traces import trace_columns

_LAYOUTS: dict[str, Callable[[PlotContext, Click], View]] = {
    "columns": curve_columns,
    "overlay": Overlay,
    "map": lambda context, _: map_columns(context),
}
_SECONDS_BETWEEN_TRACES = 0.4


class FitView:
    def __init__(
        self, trace_controls: pn.viewable.Viewable, cards: Markup, on_click: Click
    ) -> None:
        self._on_click = on_click
        self._plots = Rebuilt()
        self._key = Markup(sizing_mode="stretch_width", margin=(0, 10, 4, 10))
        self._traces = trace_columns(trace_controls)
        # Above overlaid plots, whose columns are classes, the cards would read as their headings.
        self._cards = Markup(
            cards.on_action, html=cards.param.html, sizing_mode="stretch_width", margin=(0, 0, 4, 0)
        )
        self._traced_at = 0.0
        self._traced_runs: object = None
        self.layout = pn.Column(
            self._plots.layout,
            self._key,
            self._cards,
            self._traces.layout,
            sizing_mode="stretch_width",
            margin=0,
        )

    def refresh(self, fits: list[Fit], context: PlotContext) -> bool:
        mapped = (
            (context.data, context.y_input, context.output) if context.layout == "map" else None
        )
        build = partial(_LAYOUTS[context.layout], context, self._on_click)
        changed = self._plots.refresh((context.axes, context.layout, mapped), build, fits, context)
        self._cards.visible = context.layout == "overlay"
        self._key.html = _key(fits, context)
        return self._refresh_traces(fits, context) or changed

    def _refresh_traces(self, fits: list[Fit], context: PlotContext) -> bool:
        """Traces cost more to paint than curves, so they wait unless their meaning has changed."""
        snapshots = [fit.snapshot for fit in fits]
        runs = context, [run and (run.model, run.sampler, run.state) for run in snapshots]
        now = time.monotonic()
        if runs == self._traced_runs and now < self._traced_at + _SECONDS_BETWEEN_TRACES:
            return False
        self._traced_runs, self._traced_at = runs, now
        return self._traces.refresh(fits, context)


def _key(fits: list[Fit], context: PlotContext) -> str:
    def entry(mark: str, text: str, colour: str = "currentColor") -> str:
        return f'<span><i class="{mark}" style="--colour: {colour}"></i>{escape(text)}</span>'

    level = f"{context.view.level:g}%"
    if context.layout == "map":
        name = context.data.output_names[context.output]
        dots = (
            "Dots: training rows"
            if (not context.data.likelihood.is_categorical)
            else f"White dots: class {name}"
        )
        entries = [entry("", f"{dots}. Lower maps: width of the {level} band.")]
    else:
        entries = [entry("line", "Posterior mean")]
        if context.layout == "overlay":
            entries = [entry("line", fit.title, fit.colour) for fit in fits]
        pooled = ", over all other inputs" if context.off_axis else ""
        entries.append(entry("band", f"{level} band"))
        if not context.data.likelihood.is_categorical:
            entries += [entry("pale", "of new observations"), entry("dot", f"Data{pooled}")]
        else:
            entries.append(entry("dot", f"Observed proportion{pooled}"))
        if context.data.truth:
            entries.append(entry("dashed", "True curve"))
    entries.append(entry("", "Drag to zoom, double-click to reset"))
    return f'<p class="key small">{"".join(entries)}</p>'
