"""The data on the plots, and while they are being edited, each single case."""

import numpy as np
from bokeh.models import ColumnDataSource, Scatter
from bokeh.plotting import figure

from priorscope._analysis.slices import observed_along
from priorscope._colours import GREY
from priorscope._data.dataset import Rows
from priorscope_dashboard._session.scene import PlotContext

_EDIT_COLOUR = "#E03E52"
_MOST_TICKS = 400
_TICK_HEIGHT = 1.03


class Observations:
    """One source for each output, which all that output's plots share."""

    def __init__(self, context: PlotContext) -> None:
        self._sources = [
            ColumnDataSource(name=f"observed-{each}") for each in range(len(context.output_labels))
        ]
        self._shown: object = None
        self.follow(context)

    def add_to(self, plot: figure, output: int) -> None:
        style = {name: name for name in ("size", "marker", "angle")}
        colours = {"fill_color": "colour", "line_color": "colour", "fill_alpha": 0.6}
        glyph = Scatter(x="x", y="y", line_width="edge", **style, **colours)
        plot.add_glyph(self._sources[output], glyph)

    def follow(self, context: PlotContext) -> None:
        data = context.data
        if self._shown == (data, bool(context.view.edit)):
            return
        self._shown = data, bool(context.view.edit)
        points, place = (
            observed_along(data, context.x_input),
            data.input_names.index(context.x_input),
        )
        sizes = 2.5 + 5.5 * np.sqrt(points.cases / points.cases.max(initial=1))
        if not data.likelihood.is_categorical:
            sizes = np.full(len(sizes), 4.5 if len(sizes) < 300 else 2.5)
        left_out = data.outline[np.isin(data.outline.numbers, data.settings.left_out)]
        added = data.train[len(data.train) - len(data.settings.added) :]

        def cases(rows: Rows, output: int) -> list[tuple[float, float]]:
            x, y = rows.inputs[:, place], rows.outputs[:, output]
            if not data.likelihood.is_categorical:
                return list(zip(x, y, strict=True))
            return [
                (each, _TICK_HEIGHT) for each in np.unique(x[y > 0])[:: len(x) // _MOST_TICKS + 1]
            ]

        for output, source in enumerate(self._sources):
            dots = zip(points.x, points.y[:, output], sizes, strict=True)
            rows: list[tuple[object, ...]] = [(*dot, "circle", 0, GREY, 0) for dot in dots]
            if context.view.edit and data.likelihood.is_categorical:
                rows += [(*at, 9, "dash", np.pi / 2, GREY, 1.5) for at in cases(data.train, output)]
            rows += [(*at, 9, "x", 0, _EDIT_COLOUR, 2) for at in cases(left_out, output)]
            rows += [(*at, 7, "circle", 0, _EDIT_COLOUR, 1) for at in cases(added, output)]
            columns = "x", "y", "size", "marker", "angle", "colour", "edge"
            source.data = {name: [row[at] for row in rows] for at, name in enumerate(columns)}
