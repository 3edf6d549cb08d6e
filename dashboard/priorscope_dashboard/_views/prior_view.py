"""Each prior's own curves beside its posterior's, and both predictions at one x."""

import math
from dataclasses import replace
from html import escape

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource, Span

from priorscope._analysis.spread import histogram, readable_range
from priorscope._colours import GREY
from priorscope._registry import PRIORS
from priorscope_dashboard._browser.markup import Markup
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import SPREAD_BINS, PlotContext
from priorscope_dashboard._views.cards import run_line
from priorscope_dashboard._views.curves import Axes, Curves
from priorscope_dashboard._views.figures import Frame, new_figure, plain_title, stacked
from priorscope_dashboard._views.per_fit import Aside, Part, PerFit, Rebuilt

_HEIGHT, _HISTOGRAM_HEIGHT = 148, 92
_GUIDE = """
<p><b>Prior.</b> Curves drawn before seeing any outcome, with their band. For regression the middle
line is the median, since heavy tails leave no mean.</p><br>
<p><b>Posterior.</b> The same once the data have had their say. Lower the <b>weight of the data</b>
to watch it turn back into the prior.</p><br>
<p><b>At one x.</b> The prediction at the dashed line: the prior in grey, and the posterior in
colour. Each is scaled to the same height.</p>
"""


def _card(fit: Fit, prior_name: str) -> str:
    prior = PRIORS[prior_name]
    runs = (
        f"<p>Prior: {run_line(fit.prior)}</p><p>Posterior: {run_line(fit)}</p>" if fit.prior else ""
    )
    if fit.problem:
        runs = f'<p class="warning">{escape(fit.problem)}</p>'
    return f"""
    <section class="card about-{fit.key}" style="--colour: {fit.colour}">
      <div class="bar"><div></div></div>
      <h2>{escape(fit.title)}</h2>
      <p class="formula">{escape(prior.formula)}</p>
      <p class="small">{escape(prior.meaning)} <span class="muted">{escape(prior.caveat)}</span></p>
      <div class="small runs">{runs}</div>
    </section>"""


class _Column:
    def __init__(self, fit: Fit, axes: Axes, context: PlotContext) -> None:
        before = axes.new_plot(f"prior-{fit.key}", context.output, _HEIGHT, False, observed=False)
        after = axes.new_plot(f"posterior-{fit.key}", context.output, _HEIGHT, True)
        self._frame = Frame(before)
        self._marker = Span(dimension="height", line_dash="dashed", line_color=GREY)
        before.add_layout(self._marker)
        self._second_marker = self._marker.clone()
        after.add_layout(self._second_marker)
        before.title, after.title = plain_title(" "), plain_title("Posterior")
        self._prior_title, self._posterior_title = before.title, after.title
        self._prior = Curves(
            replace(fit, key=f"prior-{fit.key}"), {context.output: before}, axes, 0.16
        )
        self._posterior = Curves(
            replace(fit, key=f"posterior-{fit.key}"), {context.output: after}, axes, 0.25
        )

        columns = ("left", "right", "prior", "posterior")
        self._bars = ColumnDataSource({name: [] for name in columns}, name=f"spread-{fit.key}")
        spread = new_figure(f"plot-spread-{fit.key}", _HISTOGRAM_HEIGHT, "", None)
        self._spread_frame, self._spread_title = Frame(spread), plain_title(" ")
        spread.title, spread.yaxis.visible, spread.ygrid.visible = self._spread_title, False, False
        for name, colour in ("prior", GREY), ("posterior", fit.colour):
            spread.quad(
                "left",
                "right",
                name,
                0,
                source=self._bars,
                color=colour,
                fill_alpha=0.6,
                line_alpha=0,
            )
        self.layout = stacked([before, after, spread])

    def draw(self, fit: Fit, context: PlotContext) -> None:
        prior = fit.prior or replace(fit, snapshot=None)
        self._prior_title.text = "Prior" if fit.prior else "A pin keeps no draws of its prior"
        with_draws = replace(context, view=replace(context.view, single_draws=True))
        band = self._prior.draw(prior, with_draws, as_prior=True)
        self._posterior.draw(fit, with_draws)
        self._marker.location = self._second_marker.location = context.trace_at
        weight = fit.snapshot.model.settings.data_weight if fit.snapshot else 1
        self._posterior_title.text = "Posterior" + f", with the data at weight {weight:g}" * (
            weight < 1
        )
        span = readable_range(context.data, context.output, band)
        self._frame.fit(y=span)
        self._draw_spread({"prior": prior, "posterior": fit}, context, span)

    def _draw_spread(
        self, fits: dict[str, Fit], context: PlotContext, span: tuple[float, float]
    ) -> None:
        edges = np.linspace(*span, SPREAD_BINS + 1)
        bars, beyond = {"left": edges[:-1], "right": edges[1:]}, 0.0
        for name, fit in fits.items():
            bars[name], outside = np.zeros(SPREAD_BINS), 0.0
            if sample := fit.sample():
                values = sample[0].pointwise(sample[1], np.array([context.trace_point]))
                bars[name], outside = histogram(values[0, context.output], edges)
            beyond = max(beyond, outside)
        self._bars.data = bars
        self._spread_frame.fit(x=span, y=(0.05, 1))
        off_axis = f"; {math.ceil(100 * beyond)}% off the axis" if beyond else ""
        self._spread_title.text = f"At {context.trace_place}{off_axis}"


class PriorView:
    def __init__(self, position: pn.viewable.Viewable) -> None:
        guide = Markup(html=_GUIDE, sizing_mode="stretch_width", margin=(6, 14))
        self._aside = pn.Column(position, guide, sizing_mode="stretch_width")
        self._cards = Markup(sizing_mode="stretch_width", margin=0)
        self._plots = Rebuilt()
        self.layout = pn.Column(
            self._cards, self._plots.layout, sizing_mode="stretch_width", margin=0
        )

    def _build(self, context: PlotContext) -> PerFit[Part]:
        axes = Axes(context)
        return PerFit(
            lambda fit: _Column(fit, axes, context) if fit.is_posterior else Aside(self._aside)
        )

    def refresh(self, fits: list[Fit], context: PlotContext) -> bool:
        before = self._cards.html
        cards = [_card(fit, fit.settings.prior) if fit.settings else _HEADING for fit in fits]
        self._cards.html = f'<div class="columns">{"".join(cards)}</div>'
        structure = context.data, context.x_input, context.output
        changed = self._plots.refresh(structure, lambda: self._build(context), fits, context)
        return changed or before != self._cards.html


_HEADING = f"""
<section class="card" style="--colour: {GREY}"><div class="bar"><div></div></div>
<h2>Before and after the data</h2>
<p>Nobody can read a prior off its weights. These are the curves that it expects.</p></section>"""
