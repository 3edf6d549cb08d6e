"""The weighted hidden units of one network, and the curve that they add up to (Lee's Figure 2)."""

import numpy as np
from bokeh.models import ColumnDataSource

from priorscope._colours import chain_shades
from priorscope._models.network import NetworkModel
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import PlotContext
from priorscope_dashboard._views.curves import Axes
from priorscope_dashboard._views.figures import Frame, compact, new_figure, plain_title, stacked
from priorscope_dashboard._views.per_fit import PerFit, Rebuilt

_HEIGHT = 240


class _Column:
    def __init__(self, fit: Fit, axes: Axes, context: PlotContext) -> None:
        self._units = ColumnDataSource({"x": [], "y": [], "colour": []}, name=f"units-{fit.key}")
        self._curve = ColumnDataSource({"x": [], "y": []}, name=f"one-curve-{fit.key}")
        label = (
            context.output_labels[context.output]
            if (not context.data.likelihood.is_categorical)
            else "Logit"
        )
        units = new_figure(f"plot-units-{fit.key}", _HEIGHT, None, label, x_range=axes.x_range)
        units.multi_line("x", "y", color="colour", source=self._units, line_width=2.5)
        self._frame, self._title = Frame(units), plain_title(" ")
        units.title = self._title
        curve = axes.new_plot(f"plot-one-curve-{fit.key}", context.output, _HEIGHT, True)
        curve.title = plain_title("The curve that they make")
        curve.line("x", "y", source=self._curve, color=fit.colour, line_width=2.5)
        self.layout = stacked([units, curve])

    def draw(self, fit: Fit, context: PlotContext) -> None:
        self._units.data = {"x": [], "y": [], "colour": []}
        self._curve.data = {"x": [], "y": []}
        if not (sample := fit.sample()):
            return
        model, draws = sample
        draw = draws[round((len(draws) - 1) * context.view.draw / 100)]
        x, rows = context.line
        self._curve.data = {
            "x": x,
            "y": compact(model.predict(draw[None], rows)[:, context.output, 0]),
        }
        if not isinstance(model, NetworkModel):
            self._title.text = "No hidden units"
            return
        units = model.unit_contributions(draw, rows, context.output)
        count = units.shape[1]
        self._title.text = "Weighted units" + (" of one draw" if fit.is_posterior else "")
        shades = chain_shades(fit.colour, count)
        self._units.data = {"x": [x] * count, "y": list(compact(units.T)), "colour": shades}
        self._frame.fit(y=(float(np.min(units)), float(np.max(units))))


class UnitsView:
    def __init__(self) -> None:
        self._plots = Rebuilt()
        self.layout = self._plots.layout

    def refresh(self, fits: list[Fit], context: PlotContext) -> bool:
        def build() -> PerFit[_Column]:
            axes = Axes(context)
            return PerFit(lambda fit: _Column(fit, axes, context))

        return self._plots.refresh(
            (context.data, context.axes, context.output), build, fits, context
        )
