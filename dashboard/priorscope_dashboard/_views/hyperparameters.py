"""Relevances, noise levels and widths: each one's interval, and its trace along every chain.

There may be dozens, so they are rows of small inline drawings rather than a plot each.
"""

import itertools
from html import escape

import numpy as np

from priorscope._analysis.convergence import RHAT_LIMIT
from priorscope._analysis.hyperparameters import Hyperparameter, mixing, summarise_hyperparameters
from priorscope._arrays import Floats
from priorscope._colours import chain_shades
from priorscope._hierarchy.variables import Kind
from priorscope._runs.snapshot import Snapshot, State
from priorscope_dashboard._browser.markup import Markup
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import PlotContext
from priorscope_dashboard._views.per_fit import Freshness

_TRACE_POINTS = 50
_GUIDE = """
<div class="guide">
<p>Each row gives the posterior median, the credible interval on a logarithmic scale, and the trace
of every chain. Any of them can be traced in full in the Fit view.</p><br>
<p><b>R-hat and ESS</b> are each row's own, given once the run rests. A network can converge while
these are still high, and the row is then not to be trusted.</p><br>
<p><b>Input relevance</b> is the width of an input's weights, or its ρ in the Gaussian process.
Inputs that do not help shrink towards zero.</p><br>
<p><b>Noise σ</b> is in the target's own units.</p><br>
<p><b>Degrees of freedom</b> show the probability of each ν on its grid. Low values, at the left,
mean outliers, and high values mean nearly normal noise.</p>
</div>"""


def _drawing(content: str) -> str:
    return f'<svg viewBox="0 0 100 20" preserveAspectRatio="none">{content}</svg>'


def _rescaled(values: Floats, low: float, high: float, length: float) -> Floats:
    return length * (values - low) / ((high - low) or 1.0)


def _interval(each: Hyperparameter, family: list[Hyperparameter]) -> str:
    if each.shares is not None:
        width, heights = 100 / len(each.shares), 19 * each.shares / each.shares.max()
        bars = (
            f'<rect x="{at * width:.1f}" width="{0.8 * width:.1f}" y="{20 - height:.1f}" '
            f'height="{height:.1f}"/>'
            for at, height in enumerate(heights)
        )
        return _drawing("".join(bars))
    low, high = np.log([min(other.lower for other in family), max(other.upper for other in family)])
    lower, median, upper = 2 + _rescaled(
        np.log([each.lower, each.median, each.upper]), low, high, 96
    )
    return _drawing(
        f'<rect x="{lower:.1f}" width="{upper - lower:.1f}" y="6" height="8" opacity="0.4"/>'
        f'<rect x="{median - 1.5:.1f}" width="3" y="3" height="14"/>'
    )


def _trace(values: Floats, colour: str) -> str:
    heights = 19 - _rescaled(values, values.min(), values.max(), 18)
    steps = np.linspace(0, 100, values.shape[1])
    lines = (
        '<polyline stroke="{}" points="{}"/>'.format(
            shade, " ".join(f"{x:.0f},{y:.1f}" for x, y in zip(steps, chain, strict=True))
        )
        for chain, shade in zip(heights, chain_shades(colour, len(values)), strict=True)
    )
    return _drawing("".join(lines))


def _mixing(snapshot: Snapshot, each: Hyperparameter) -> str:
    """Only at rest, since it costs too much for every frame."""
    if not (snapshot.state.is_final or snapshot.state is State.PAUSED):
        return '<span class="mixing muted">R-hat –<br>ESS –</span>'
    rhat, ess = mixing(snapshot, each.variable)
    tone = "muted" if rhat is not None and rhat <= RHAT_LIMIT else "warning"
    figures = "–" if rhat is None else f"{rhat:.3f}", "–" if ess is None else f"{ess:,.0f}"
    return f'<span class="mixing {tone}">R-hat {figures[0]}<br>ESS {figures[1]}</span>'


def _column(snapshot: Snapshot, colour: str, level: float) -> str:
    draws, rows = snapshot.thinned(_TRACE_POINTS * snapshot.sampler.chains), []
    summaries = summarise_hyperparameters(snapshot, level)
    for kind, members in itertools.groupby(summaries, lambda each: each.variable.kind):
        family = list(members)
        rows.append(f"<h3>{kind}</h3>")
        for each in family:
            label = escape(each.variable.label)
            note = f"{label}: {each.lower:.3g} to {each.upper:.3g}"
            style = "relevance" if kind is Kind.RELEVANCE else ""
            rows.append(
                f'<div class="row {style}" title="{note}"><span>{label}</span>'
                f"<b>{each.median:.3g}</b>"
                f"{_interval(each, family)}{_trace(each.variable.traced(draws), colour)}"
                f"{_mixing(snapshot, each)}</div>"
            )
    return "".join(rows) or '<p class="muted">This model samples no hyperparameters.</p>'


class HyperparameterView:
    def __init__(self) -> None:
        self.layout = Markup(sizing_mode="stretch_width", margin=(4, 0))
        self._freshness = Freshness()
        self._columns: dict[str, str] = {}

    def refresh(self, fits: list[Fit], context: PlotContext) -> bool:
        for fit in fits:
            if self._freshness.renew(fit, context):
                content = "" if fit.is_posterior else _GUIDE
                if fit.snapshot and fit.snapshot.has_draws:
                    content = _column(fit.snapshot, fit.colour, context.view.level / 100)
                self._columns[fit.key] = (
                    f'<div class="hyper hyper-{fit.key}" style="--colour: {fit.colour}">'
                    f"{content}</div>"
                )
        before = self.layout.html
        self.layout.html = (
            f'<div class="columns">{"".join(self._columns[fit.key] for fit in fits)}</div>'
        )
        return bool(before != self.layout.html)
