"""All the runs on one plot for each class or target."""

from collections.abc import Mapping, Sequence

from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._plots.context import PlotContext
from priorscope._plots.curves import data_marks, plot_along, plot_of_output
from priorscope._plots.fit import Fit
from priorscope._plots.view import posteriors

_MOST_BANDS = 2  # on one plot. More would hide each other, and the means too.
_MOST_COLUMNS = 3


def has_room_for_bands(fits: Sequence[Fit], context: PlotContext) -> bool:
    """Along a label they are intervals, which stand side by side."""
    return bool(context.axis.levels) or len(posteriors(fits)) <= _MOST_BANDS


def among_other_runs(fit: Fit, marks: Sequence[Mark], with_bands: bool) -> list[Mark]:
    """One run's marks for a plot that all the runs share, with its name in the legend."""
    kept = []
    for mark in marks:
        if mark.shape is Shape.LINE:
            kept.append(mark.restyled(key=fit.title))
        elif with_bands or mark.shape in (Shape.FAINT, Shape.DRAW):
            kept.append(mark)
    return kept


def _band_widths(marks: Mapping[Fit, Sequence[Mark]], context: PlotContext) -> Plot:
    lines = [
        fit.mark(Shape.LINE, "width of the band", x=mark["x"], y=mark["upper"] - mark["lower"])
        for fit, own in marks.items()
        for mark in own
        if mark.shape is Shape.BAND
    ]
    widest = max((line["y"].max() for line in lines), default=0) or 1
    title = f"How unsure each is: the width of its {context.view.level:g}% band"
    return plot_along(context, title, "Width", lines, y_range=(0, 1.08 * widest), height=0.55)


def overlay_chart(
    curves: Mapping[Fit, list[list[Mark]]], context: PlotContext, title: str, height: float
) -> Chart:
    """`curves` has each run's marks for each output. Bands that do not fit become their widths."""
    fits = list(curves)
    has_room = has_room_for_bands(fits, context)
    outputs = range(len(context.output_labels))
    columns = min(len(outputs), _MOST_COLUMNS)
    plots = []
    for first in outputs[::columns]:
        row = outputs[first : first + columns]
        gaps = [Plot(height=0)] * (columns - len(row))
        for output in row:
            marks = [] if context.view.before else list(data_marks(context, output))
            for fit in fits:
                marks += among_other_runs(fit, curves[fit][output], has_room)
            plots.append(plot_of_output(context, output, marks))
        if not has_room:
            plots += gaps
            plots += [
                _band_widths({fit: curves[fit][output] for fit in fits}, context) for output in row
            ]
    return Chart("fit", title, plots, columns, height=height)
