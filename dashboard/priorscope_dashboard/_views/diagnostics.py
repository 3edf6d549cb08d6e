"""Rank plots, autocorrelation and each chain's own mean curve, drawn by HoloViews."""

from collections.abc import Callable
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh  # registers the backend without loading a notebook extension
import numpy as np
import panel as pn
from bokeh.events import DoubleTap
from bokeh.models import CustomJS, PlainText

from priorscope._analysis.chains import autocorrelations, chain_means, rank_histograms
from priorscope._analysis.convergence import FEWEST_DRAWS
from priorscope._analysis.slices import input_range
from priorscope._arrays import Floats
from priorscope._colours import chain_shades
from priorscope._tables.dates import TimeKind
from priorscope_dashboard._browser.markup import Markup
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import CHAIN_MEAN_DRAWS, LAGS, RANK_BINS, PlotContext
from priorscope_dashboard._views.figures import (
    COLUMN_STYLE,
    LEFT_MARGIN,
    keep_zoom_in_browser,
    show_dates,
)
from priorscope_dashboard._views.per_fit import Aside, Part, PerFit, Rebuilt

_HEIGHT = 182
_GUIDE = """
<p><b>Ranks.</b> All draws of the traced quantity are ranked together. Chains that have mixed hold
every rank equally often, so each row is level.</p><br>
<p><b>Autocorrelation.</b> How much a kept draw resembles earlier ones. The sooner it falls to
zero, the more each draw is worth.</p><br>
<p><b>Chain means.</b> Each chain's own mean curve. Where they part, the pooled curve is not yet to
be trusted.</p><br>
<p class="muted">Weights swap labels between units, so their chains can differ in a run that has
converged.</p>
"""


def _lines(data: list[tuple[Floats, Floats]]) -> hv.Contours:
    paths = [{"x": x, "y": y, "chain": chain} for chain, (x, y) in enumerate(data, start=1)]
    return hv.Contours(paths, vdims="chain").opts(line_width=2, backend="bokeh")


def _bars(data: list[tuple[float, ...]]) -> hv.Rectangles:
    return hv.Rectangles(data, vdims="chain").opts(line_color=None, backend="bokeh")


class _Plot:
    """A HoloViews plot that takes new data in place, so that its zoom survives."""

    def __init__(
        self,
        name: str,
        element: Callable[..., Any],
        labels: tuple[str, str],
        x_time: TimeKind | None = None,
        **options: Any,
    ) -> None:
        def finish(plot: Any, _: Any) -> None:
            figure = plot.state
            figure.name, figure.min_border_left = name, LEFT_MARGIN
            # HoloViews would read braces as format fields, and Bokeh `$$` as maths.
            figure.xaxis.axis_label, figure.yaxis.axis_label = map(PlainText, labels)
            figure.output_backend = "canvas"  # WebGL is slow without a graphics card
            if not figure.js_event_callbacks:
                keep_zoom_in_browser(figure.x_range, figure.y_range)
                show_dates(figure, x_time)
                figure.js_on_event(DoubleTap, CustomJS(code="cb_obj.origin.reset.emit()"))

        self.pipe = hv.streams.Pipe(data=[])
        live = hv.DynamicMap(element, streams=[self.pipe]).opts(
            color="chain",
            responsive=True,
            height=_HEIGHT,
            toolbar=None,
            default_tools=["box_zoom"],
            active_tools=["box_zoom"],
            shared_axes=False,
            show_legend=False,
            show_grid=True,
            hooks=[finish],
            backend="bokeh",
            **options,
        )
        self.pane = pn.pane.HoloViews(
            live, backend="bokeh", linked_axes=False, sizing_mode="stretch_width", margin=0
        )


class _Column:
    def __init__(self, fit: Fit, context: PlotContext, chains: int) -> None:
        shades: dict[str, Any] = {
            "cmap": chain_shades(fit.colour, chains),
            "clim": (0.5, chains + 0.5),
        }
        self._ranks = _Plot(
            f"ranks-{fit.key}",
            _bars,
            ("Rank among all draws, %", "Chain"),
            **shades,
            xlim=(0, 100),
            ylim=(0.9, chains + 1),
            yticks=[(chain + 0.25, str(chain)) for chain in range(1, chains + 1, -(-chains // 8))],
        )
        self._correlations = _Plot(
            f"autocorrelation-{fit.key}",
            _lines,
            ("Lag, in kept draws", "Autocorrelation"),
            **shades,
            xlim=(0, LAGS - 1),
            ylim=(-0.3, 1.05),
        )
        low, high = context.data.output_range(context.output)
        self._means = _Plot(
            f"chain-means-{fit.key}",
            _lines,
            (context.x_input, context.output_labels[context.output]),
            context.data.coding.time_kind(context.x_input),
            **shades,
            xlim=input_range(context.data, context.x_input),
            ylim=(low - 0.05 * (high - low), high + 0.05 * (high - low)),
        )
        self._plots = (self._ranks, self._correlations, self._means)
        panes = (plot.pane for plot in self._plots)
        self.layout = pn.Column(*panes, styles=COLUMN_STYLE, sizing_mode="stretch_width", margin=0)

    def draw(self, fit: Fit, context: PlotContext) -> None:
        snapshot = fit.snapshot
        if snapshot is None or snapshot.draws.shape[1] < FEWEST_DRAWS:
            for plot in self._plots:
                plot.pipe.send([])
            return
        model, draws = snapshot.model, snapshot.thinned()
        x, rows = context.line
        means = chain_means(model, snapshot.thinned(min(CHAIN_MEAN_DRAWS, model.most_draws)), rows)
        self._means.pipe.send([(x, mean[:, context.output]) for mean in means])
        values = context.traced.values(model, draws)
        if values is None:
            self._ranks.pipe.send([])
            self._correlations.pipe.send([])
            return
        self._ranks.pipe.send(_rank_bars(rank_histograms(values, RANK_BINS)))
        lines = autocorrelations(values, LAGS)
        self._correlations.pipe.send([(np.arange(len(y)), y) for y in lines])


def _rank_bars(densities: Floats) -> list[tuple[float, ...]]:
    heights, width = 0.92 * densities / max(densities.max(), 1.6), 100 / RANK_BINS
    return [
        (
            place * width + 0.3,
            chain + 1,
            (place + 1) * width - 0.3,
            chain + 1 + height,
            chain + 1,
        )
        for (chain, place), height in np.ndenumerate(heights)
    ]


class DiagnosticsView:
    def __init__(self, trace_controls: pn.viewable.Viewable) -> None:
        self._plots = Rebuilt()
        self.layout = self._plots.layout
        guide = Markup(html=_GUIDE, sizing_mode="stretch_width", margin=(6, 14))
        self._aside = pn.Column(trace_controls, guide, sizing_mode="stretch_width")

    def refresh(self, fits: list[Fit], context: PlotContext) -> bool:
        chains = max((fit.snapshot.sampler.chains for fit in fits if fit.snapshot), default=4)

        def column(fit: Fit) -> Part:
            return _Column(fit, context, chains) if fit.is_posterior else Aside(self._aside)

        structure = context.data, context.x_input, context.output, chains
        return self._plots.refresh(structure, lambda: PerFit(column), fits, context)
