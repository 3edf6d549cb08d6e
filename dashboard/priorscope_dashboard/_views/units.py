"""The weighted hidden units of one network, and the curve that they add up to (Lee's Figure 2)."""

import numpy as np
from bokeh.models import ColumnDataSource

from priorscope._charts.colours import chain_shades
from priorscope._models.network import NetworkModel
from priorscope_dashboard._state.fit import Fit
from priorscope_dashboard._state.scene import Scene
from priorscope_dashboard._views.curves import Axes
from priorscope_dashboard._views.figures import Frame, compact, new_figure, plain_title, stacked
from priorscope_dashboard._views.per_fit import PerFit, Rebuilt

_HEIGHT = 240


class _Column:
    def __init__(self, fit: Fit, axes: Axes, scene: Scene) -> None:
        self._units = ColumnDataSource({"x": [], "y": [], "colour": []}, name=f"units-{fit.key}")
        self._curve = ColumnDataSource({"x": [], "y": []}, name=f"one-curve-{fit.key}")
        label = scene.output_labels[scene.output] if scene.data.is_regression else "Logit"
        units = new_figure(f"plot-units-{fit.key}", _HEIGHT, None, label, x_range=axes.x_range)
        units.multi_line("x", "y", color="colour", source=self._units, line_width=2.5)
        self._frame, self._title = Frame(units), plain_title(" ")
        units.title = self._title
        curve = axes.new_plot(f"plot-one-curve-{fit.key}", scene.output, _HEIGHT, True)
        curve.title = plain_title("The curve that they make")
        curve.line("x", "y", source=self._curve, color=fit.colour, line_width=2.5)
        self.layout = stacked([units, curve])

    def draw(self, fit: Fit, scene: Scene) -> None:
        self._units.data = {"x": [], "y": [], "colour": []}
        self._curve.data = {"x": [], "y": []}
        if not (sample := fit.sample()):
            return
        model, draws = sample
        draw = draws[round((len(draws) - 1) * scene.view.draw / 100)]
        x, rows = scene.line
        self._curve.data = {
            "x": x,
            "y": compact(model.predict(draw[None], rows)[:, scene.output, 0]),
        }
        if not isinstance(model, NetworkModel):
            self._title.text = "No hidden units"
            return
        _, units = model.unit_contributions(draw, rows, scene.output)
        count = units.shape[1]
        self._title.text = "Weighted units" + (" of one draw" if fit.is_posterior else "")
        shades = chain_shades(fit.colour, count)
        self._units.data = {"x": [x] * count, "y": list(compact(units.T)), "colour": shades}
        self._frame.fit(y=(float(np.min(units)), float(np.max(units))))


class UnitsView:
    def __init__(self) -> None:
        self._plots = Rebuilt()
        self.layout = self._plots.layout

    def refresh(self, fits: list[Fit], scene: Scene) -> bool:
        def build() -> PerFit[_Column]:
            axes = Axes(scene)
            return PerFit(lambda fit: _Column(fit, axes, scene))

        return self._plots.refresh((scene.data, scene.axes, scene.output), build, fits, scene)
