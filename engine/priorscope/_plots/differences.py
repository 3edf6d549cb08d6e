"""Where two models' curves differ by more than their Monte Carlo error."""

import numpy as np

from priorscope._analysis import Axis, difference, noise_multiple
from priorscope._colours import GREY
from priorscope._errors import so_many, two_figures
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._plots.input_axes import with_axes_of
from priorscope._studies import Assessment, Assessments

_MOST_DESCRIBED = 6


def _multiple(*models: Assessment) -> float:
    return max(noise_multiple(each.error_dof) for each in models)


def describe_difference(model: Assessment, base: Assessment) -> str:
    """Over the training rows, since a curve along one input can miss where the fits part."""
    assert model.outcome and model.outcome.fitted and base.outcome and base.outcome.fitted
    gap, data = difference(model.outcome.fitted, base.outcome.fitted), base.job.data
    sizes, rows = np.abs(gap.mean), f"over the {so_many(len(data.train), 'training row')}"
    if not (sizes > _multiple(model, base) * gap.error).any():
        return f"by at most {sizes.max():.2g} {rows}, all within Monte Carlo error"
    row, output = np.unravel_index(sizes.argmax(), sizes.shape)
    error = gap.error[row, output]
    margin = f" ± {two_figures(error)}" if error else ""
    return (
        f"by up to {two_figures(sizes.max())}{margin} {rows}, in "
        f"{data.output_label(int(output))} at row {data.train.numbers[row]} "
        f"({data.place_label(data.train.inputs[row])})"
    )


def difference_charts(compared: Assessments, axis: Axis, against: str) -> list[Chart]:
    curves = {
        each: each.outcome.curve for each in compared.models if each.outcome and each.outcome.curve
    }
    if len(curves) < 2:
        return []
    base = next((each for each in curves if each.name == against), next(iter(curves)))
    gaps = {each: difference(curves[each], curves[base]) for each in curves if each is not base}
    data, plots, multiple = base.job.data, [], _multiple(*curves)
    for output in data.distinct_outputs:
        marks = [Mark(Shape.DASHED, base.name, GREY, x=axis.x[[0, -1]], y=[0, 0])]
        for each, gap in gaps.items():
            mean, reach = gap.mean[:, output], multiple * gap.error[:, output]
            style = each.name, each.colour
            marks.append(Mark(Shape.BAND, *style, x=axis.x, lower=mean - reach, upper=mean + reach))
            marks.append(Mark(Shape.LINE, *style, x=axis.x, y=mean))
        plots.append(
            Plot(data.output_label(output), axis.name, "Difference", marks, levels=axis.levels)
        )
    sentences = [
        f"Each mean curve minus that of {base.name}, ± {multiple:.2g} Monte Carlo errors. Where "
        "a band covers zero, the gap may be noise.",
        *(
            f"{each.name} differs {describe_difference(each, base)}."
            for each in list(gaps)[:_MOST_DESCRIBED]
        ),
    ]
    chart = Chart(
        "differences", "Where the models disagree", plots, 3, " ".join(sentences), note=axis.note
    )
    return [with_axes_of(chart, data.coding)]
