"""A prediction and its uncertainty over two inputs, in a column for each fit."""

import numpy as np
from bokeh.models import (
    BasicTicker,
    ColorBar,
    ColumnDataSource,
    HoverTool,
    LinearColorMapper,
    PlainText,
)
from bokeh.palettes import Cividis256, Magma256
from bokeh.plotting import figure

from priorscope._analysis.bands import band
from priorscope._analysis.slices import grid, input_range
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import MAP_CELLS, PlotContext
from priorscope_dashboard._views.figures import (
    compact,
    date_in_hover,
    new_figure,
    padded_range,
    show_dates,
    stacked,
)
from priorscope_dashboard._views.per_fit import PerFit

_HEIGHT = 150
_MOST_POINTS = 600


class _Plane:
    """Makes map plots that share their ranges, with the training rows drawn on top."""

    def __init__(self, context: PlotContext) -> None:
        self._context = context
        self._spans = [
            input_range(context.data, name) for name in (context.x_input, context.y_input)
        ]
        self._ranges = [padded_range(*span, 0.5 / (MAP_CELLS - 1)) for span in self._spans]

    def new_plot(self, source: ColumnDataSource, field: str, title: str, x_axis: bool) -> figure:
        context, (x_range, y_range) = self._context, self._ranges
        plot = new_figure(
            f"plot-{source.name}-{field}",
            _HEIGHT,
            context.x_input if x_axis else None,
            context.y_input,
            x_range=x_range,
            y_range=y_range,
        )
        show_dates(plot, *map(context.data.coding.time_kind, (context.x_input, context.y_input)))
        palette = Cividis256 if field == "mean" else Magma256
        low, high = context.data.output_range(context.output)
        if field == "width":
            low, high = 0, (high - low) / (2 if (not context.data.likelihood.is_categorical) else 1)
        mapper = LinearColorMapper(palette=palette, low=low, high=high, nan_color="#00000000")
        (left, right), (bottom, top) = self._spans
        half_x, half_y = (0.5 * (high - low) / (MAP_CELLS - 1) for low, high in self._spans)
        image = plot.image(
            field,
            source=source,
            x=left - half_x,
            y=bottom - half_y,
            dw=right - left + 2 * half_x,
            dh=top - bottom + 2 * half_y,
            color_mapper=mapper,
        )
        kinds = map(context.data.coding.time_kind, (context.x_input, context.y_input))
        dated = {
            name: date_in_hover(kind)
            for name, kind in zip(("$x", "$y"), kinds, strict=True)
            if kind
        }
        place = ", ".join(f"{name}{{date}}" if name in dated else name for name in ("$x", "$y"))
        tips = [("x, y", place), (field, f"@{field}{{0.000}}")]
        plot.add_tools(HoverTool(renderers=[image], tooltips=tips, formatters=dated))
        bar = ColorBar(
            color_mapper=mapper,
            width=8,
            padding=4,
            title=PlainText(title),
            ticker=BasicTicker(desired_num_ticks=2),
        )
        plot.add_layout(bar, "right")
        plot.grid.visible = False
        self._add_rows(plot)
        return plot

    def _add_rows(self, plot: figure) -> None:
        context, data = self._context, self._context.data
        stride = len(data.train) // _MOST_POINTS + 1
        x, y = (
            data.train.inputs[::stride, data.input_names.index(name)]
            for name in (context.x_input, context.y_input)
        )
        inside = data.train.outputs[::stride, context.output] > (
            np.inf if (not data.likelihood.is_categorical) else 0
        )
        plot.scatter(
            x[~inside], y[~inside], size=4, fill_color="#222", line_color="white", line_width=0.6
        )
        plot.scatter(
            x[inside], y[inside], size=4.5, fill_color="white", line_color="#222", line_width=0.6
        )


class _Column:
    def __init__(self, fit: Fit, plane: _Plane, context: PlotContext) -> None:
        self._source = ColumnDataSource({"mean": [], "width": []}, name=f"map-{fit.key}")
        label = context.output_labels[context.output]
        plots = [plane.new_plot(self._source, "mean", label, x_axis=not fit.is_posterior)]
        if fit.is_posterior:
            plots.append(plane.new_plot(self._source, "width", "Width of band", x_axis=True))
        self.layout = stacked(plots)

    def draw(self, fit: Fit, context: PlotContext) -> None:
        sample = fit.sample(share=0.3)
        if sample is None:
            self._source.data = {"mean": [], "width": []}
            return
        rows = grid(context.data, (context.x_input, context.y_input), context.held, MAP_CELLS)
        summary = band(*sample, rows, context.view.level / 100)
        self._source.data = {
            field: [compact(np.reshape(values[:, context.output], (MAP_CELLS, MAP_CELLS)))]
            for field, values in {"mean": summary.mean, "width": summary.width}.items()
        }


def map_columns(context: PlotContext) -> PerFit[_Column]:
    plane = _Plane(context)
    return PerFit(lambda fit: _Column(fit, plane, context))
