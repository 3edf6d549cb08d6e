"""Where two models' curves differ by more than their Monte Carlo error."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from priorscope._analysis.curves import NOISE_MULTIPLE, difference
from priorscope._analysis.slices import grid
from priorscope._arrays import Floats
from priorscope._colours import GREY
from priorscope._data.dataset import Dataset
from priorscope._errors import two_figures, unknown
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._studies.standings import Standing, Standings

_POINTS = 121
_MOST_DESCRIBED = 4


@dataclass(frozen=True, eq=False)
class Axis:
    """The input that varies along a curve."""

    name: str
    x: Floats
    rows: Floats  # all the inputs at each x

    @classmethod
    def along(
        cls, data: Dataset, name: str | None = None, held: Mapping[str, float] | None = None
    ) -> "Axis":
        """By default the first input. The others are as held, or at their medians."""
        name = name or data.first_input
        if name not in data.input_names:
            raise unknown("input", name, data.input_names)
        rows = grid(data, (name,), held or {}, _POINTS)
        return cls(name, rows[:, data.input_names.index(name)], rows)


def describe_difference(model: Standing, base: Standing) -> str:
    """Over the training rows, since a curve along one input can miss where the fits part."""
    assert model.outcome and model.outcome.fitted and base.outcome and base.outcome.fitted
    gap, data = difference(model.outcome.fitted, base.outcome.fitted), base.job.data
    sizes, rows = np.abs(gap.mean), f"over the {len(data.train):,} training rows"
    if not gap.exceeds_noise.any():
        return f"by at most {sizes.max():.2g} {rows}, all within Monte Carlo error"
    row, output = np.unravel_index(sizes.argmax(), sizes.shape)
    return (
        f"by up to {two_figures(sizes.max())} ± {two_figures(gap.error[row, output])} {rows}, in "
        f"{data.output_label(int(output))} at row {data.train.numbers[row]} "
        f"({data.place_label(data.train.inputs[row])})"
    )


def difference_charts(standings: Standings, axis: Axis, against: str) -> list[Chart]:
    curves = {
        each: each.outcome.curve for each in standings.models if each.outcome and each.outcome.curve
    }
    if len(curves) < 2:
        return []
    base = next((each for each in curves if each.name == against), next(iter(curves)))
    gaps = {each: difference(curves[each], curves[base]) for each in curves if each is not base}
    data, plots = base.job.data, []
    for output in data.distinct_outputs:
        marks = [Mark(Shape.DASHED, base.name, GREY, x=axis.x[[0, -1]], y=[0, 0])]
        for each, gap in gaps.items():
            mean, reach = gap.mean[:, output], NOISE_MULTIPLE * gap.error[:, output]
            style = each.name, each.colour
            marks.append(Mark(Shape.BAND, *style, x=axis.x, lower=mean - reach, upper=mean + reach))
            marks.append(Mark(Shape.LINE, *style, x=axis.x, y=mean))
        plots.append(Plot(data.output_label(output), axis.name, "Difference", marks))
    sentences = [
        f"Each mean curve minus that of {base.name}, ± {NOISE_MULTIPLE} Monte Carlo errors. Where "
        "a band covers zero, the gap may be noise.",
        *(
            f"{each.name} differs {describe_difference(each, base)}."
            for each in list(gaps)[:_MOST_DESCRIBED]
        ),
    ]
    chart = Chart("differences", "Where the models disagree", plots, 3, " ".join(sentences))
    return [chart.with_time_axes(data.coding)]
