"""The curve of all compared models together, weighted by stacking and by evidence."""

from priorscope._analysis import Axis, averaged_band
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._plots.input_axes import with_axes_of
from priorscope._studies import Assessment, Assessments

_COLOURS = {"Stacking": "#1F83C9", "Evidence": "#C77C2E"}
_LEAST_NAMED = 0.05


def describe_weights(weights: dict[Assessment, float]) -> str:
    ranked = sorted(weights.items(), key=lambda pair: -pair[1])
    return "; ".join(
        f"{share:.0%} to {each.name}"
        for each, share in ranked
        if share >= min(_LEAST_NAMED, ranked[0][1])
    )


def average_charts(compared: Assessments, axis: Axis) -> list[Chart]:
    """Once every model is scored, and only if all have the axis's inputs."""
    models = [each for each in compared.models if not each.problem]
    is_ready = all(
        each.scores and each.outcome and each.outcome.curve and each.job.model.data_weight
        for each in models
    )
    if len(models) < 2 or not is_ready:
        return []
    if any(each.weighed and not (each.evidence or each.weighed.problem) for each in models):
        return []
    ways = {"Stacking": compared.stacking_weights, "Evidence": compared.evidence_weights}
    members = {
        name: compared.members(weights, lambda _: axis.rows) for name, weights in ways.items()
    }
    bands = {name: averaged_band(each, 0.95) for name, each in members.items() if each}
    data, plots = compared.data, []
    for output in data.distinct_outputs:
        marks = []
        for name, band in bands.items():
            style, (y, lower, upper) = (
                (name, _COLOURS[name]),
                (each[:, output] for each in vars(band).values()),
            )
            marks.append(Mark(Shape.BAND, *style, x=axis.x, lower=lower, upper=upper))
            marks.append(Mark(Shape.LINE, *style, x=axis.x, y=y))
        plots.append(Plot("", axis.name, data.output_label(output), marks, levels=axis.levels))
    caption = " ".join(
        [
            "Means with 95% bands.",
            *(f"{name} gives {describe_weights(ways[name])}." for name in bands),
        ]
    )
    chart = Chart("average", "Averaged over the models", plots, 3, caption, note=axis.note)
    return [with_axes_of(chart, data.coding)]
