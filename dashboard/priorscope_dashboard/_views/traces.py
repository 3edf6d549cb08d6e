"""Each chain's path: the log-likelihood, and a chosen prediction or weight."""

import numpy as np
import panel as pn
from bokeh.models import BoxAnnotation, ColumnDataSource, NumeralTickFormatter, Range1d

from priorscope._analysis.chains import LogLikelihood, Quantity
from priorscope._arrays import Floats
from priorscope._colours import GREY, chain_shades
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import PlotContext
from priorscope_dashboard._views.figures import Frame, compact, new_figure, plain_title, stacked
from priorscope_dashboard._views.per_fit import Aside, Part, PerFit

_HEIGHT = 74


class _Trace:
    def __init__(self, name: str, x_range: Range1d, x_label: str | None) -> None:
        self._source = ColumnDataSource({"x": [], "y": [], "colour": []}, name=name)
        self.plot = new_figure(f"plot-{name}", _HEIGHT, x_label, None, x_range=x_range)
        self._frame = Frame(self.plot)
        self.plot.xaxis.formatter = NumeralTickFormatter(format="0.[0]a")
        self.plot.yaxis.ticker.desired_num_ticks = 2
        self.plot.xgrid.visible = False
        self.plot.multi_line("x", "y", color="colour", source=self._source, alpha=0.8)
        self.plot.title = plain_title(" ")
        self._warmup = BoxAnnotation(
            right=0, fill_color=GREY, fill_alpha=0.2, line_alpha=0, level="underlay"
        )
        self.plot.add_layout(self._warmup)

    def draw(self, title: str, x: Floats, values: Floats | None, colour: str, warmup: int) -> None:
        self.plot.title.text = plain_title(title).text
        self._warmup.update(right=warmup + 0.5, visible=warmup > 0)
        chains = [] if values is None else list(compact(values))
        self._source.data = {
            "x": [compact(x)] * len(chains),
            "y": chains,
            "colour": chain_shades(colour, len(chains)),
        }
        if values is not None and values.size:
            settled = values[:, len(x) // 12 :]  # the climb from the start would flatten the rest
            self._frame.fit(x=(0 if warmup else x[0] - 1, x[-1]), y=(settled.min(), settled.max()))
        else:
            self._frame.fit(y=(0, 1))


class _Column:
    def __init__(self, fit: Fit) -> None:
        iterations = Range1d()
        self._likelihood = _Trace(f"likelihood-{fit.key}", iterations, None)
        self._chosen = _Trace(f"trace-{fit.key}", iterations, "")
        self.layout = stacked([self._likelihood.plot, self._chosen.plot])

    def draw(self, fit: Fit, context: PlotContext) -> None:
        parts: list[tuple[_Trace, str, Quantity]] = [
            (self._likelihood, "Log-likelihood, by iteration", LogLikelihood()),
            (self._chosen, context.traced_caption, context.traced),
        ]
        snapshot, show_warmup = fit.snapshot, context.view.show_warmup
        if snapshot is None:
            for trace, title, _ in parts:
                trace.draw(title, np.empty(0), None, fit.colour, 0)
            return
        iterations, draws = snapshot.trace(show_warmup)
        for trace, title, quantity in parts:
            values = quantity.values(snapshot.model, draws)
            trace.draw(title, iterations, values, fit.colour, snapshot.warmup_length * show_warmup)


def trace_columns(controls: pn.viewable.Viewable) -> PerFit[Part]:
    return PerFit(lambda fit: _Column(fit) if fit.is_posterior else Aside(controls))
