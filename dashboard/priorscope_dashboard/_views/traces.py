"""Each chain's path: the log-likelihood, and a chosen prediction or weight."""

import numpy as np
import panel as pn
from bokeh.models import BoxAnnotation, ColumnDataSource, DataRange1d, NumeralTickFormatter

from priorscope._arrays import Floats
from priorscope._runs.snapshot import Snapshot
from priorscope._summaries.chains import LogLikelihood, Quantity
from priorscope_dashboard._colours import GREY, chain_shades
from priorscope_dashboard._state.fit import Fit
from priorscope_dashboard._state.scene import Scene
from priorscope_dashboard._views.figures import COLUMN_STYLE, compact, new_figure, stacked
from priorscope_dashboard._views.per_fit import Part, PerFit

_HEIGHT = 76
_MOST_POINTS = 240


def _thinned(snapshot: Snapshot, show_warmup: bool) -> tuple[Floats, Floats]:
    """Iterations and their draws, spaced evenly enough to stay readable."""
    phases = [snapshot.warmup, snapshot.sampling] if show_warmup else [snapshot.sampling]
    spacing = sum(len(phase) * phase.stride for phase in phases) / _MOST_POINTS
    # Powers of two keep the same points from one frame to the next.
    steps = [1 << int(spacing / phase.stride).bit_length() for phase in phases]
    pairs = list(zip(phases, steps, strict=True))
    iterations = np.concatenate([phase.iterations[::step] for phase, step in pairs])
    draws = np.concatenate([phase.draws[:, ::step] for phase, step in pairs], axis=1)
    return iterations.astype(float), draws


class _Trace:
    def __init__(self, name: str, x_range: DataRange1d, x_label: str | None) -> None:
        self._source = ColumnDataSource({"x": [], "y": [], "colour": []}, name=name)
        # Two unseen corners set the ranges, which stop following them once the user zooms.
        self._corners = ColumnDataSource({"x": [0, 1], "y": [0, 1]})
        self.plot = new_figure(f"plot-{name}", _HEIGHT, x_label, None, x_range=x_range)
        corners = self.plot.scatter("x", "y", source=self._corners, alpha=0)
        self.plot.y_range = DataRange1d(range_padding=0.15, renderers=[corners])
        self.plot.xaxis.formatter = NumeralTickFormatter(format="0.[0]a")
        self.plot.yaxis.ticker.desired_num_ticks = 2
        self.plot.xgrid.visible = False
        self.plot.multi_line("x", "y", color="colour", source=self._source, alpha=0.8)
        self.plot.title.update(text=" ", standoff=1)
        self._warmup = BoxAnnotation(
            right=0, fill_color=GREY, fill_alpha=0.2, line_alpha=0, level="underlay"
        )
        self.plot.add_layout(self._warmup)

    def draw(self, title: str, x: Floats, values: Floats | None, colour: str, warmup: int) -> None:
        self.plot.title.text = title.replace("$$", "$\u200b$")
        self._warmup.update(right=warmup + 0.5, visible=warmup > 0)
        chains = [] if values is None else list(compact(values))
        self._source.data = {
            "x": [compact(x)] * len(chains),
            "y": chains,
            "colour": chain_shades(colour, len(chains)),
        }
        if values is not None and values.size:
            settled = values[:, len(x) // 12 :]  # the climb from the start would flatten the rest
            self._corners.data = {"x": [x[0], x[-1]], "y": [settled.min(), settled.max()]}


class _Column:
    def __init__(self, fit: Fit) -> None:
        iterations = DataRange1d(range_padding=0.02)
        self._likelihood = _Trace(f"likelihood-{fit.key}", iterations, None)
        self._chosen = _Trace(f"trace-{fit.key}", iterations, "")
        self.layout = stacked([self._likelihood.plot, self._chosen.plot])

    def draw(self, fit: Fit, scene: Scene) -> None:
        parts: list[tuple[_Trace, str, Quantity]] = [
            (self._likelihood, "Log-likelihood, by iteration", LogLikelihood()),
            (self._chosen, scene.traced_caption, scene.traced),
        ]
        snapshot, show_warmup = fit.snapshot, scene.view.show_warmup
        if snapshot is None:
            for trace, title, _ in parts:
                trace.draw(title, np.empty(0), None, fit.colour, 0)
            return
        iterations, draws = _thinned(snapshot, show_warmup)
        for trace, title, quantity in parts:
            values = quantity.values(snapshot.model, draws)
            trace.draw(title, iterations, values, fit.colour, snapshot.sampler.warmup * show_warmup)


class Aside:
    """Fills the maximum-likelihood column, which has no chains, with something else."""

    def __init__(self, content: pn.viewable.Viewable) -> None:
        self.layout = pn.Column(content, styles=COLUMN_STYLE, sizing_mode="stretch_width", margin=0)

    def draw(self, fit: Fit, scene: Scene) -> None:
        """The content looks after itself."""


def trace_columns(controls: pn.viewable.Viewable) -> PerFit[Part]:
    return PerFit(lambda fit: _Column(fit) if fit.is_posterior else Aside(controls))
