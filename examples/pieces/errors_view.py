"""The Errors view: each training row's outcome, less its posterior mean."""

from collections.abc import Sequence

from priorscope._plots.chart import Chart, Plot, Shape
from priorscope._plots.context import PlotContext
from priorscope._plots.fit import Fit
from priorscope._plots.view import TRUST, View, in_columns, posteriors


def _column(fit: Fit, context: PlotContext) -> list[Plot]:
    if not (sample := fit.sample(share=0.2)):
        return [Plot()]
    model, draws = sample
    rows = model.data.train
    output = context.output
    predicted = model.predict(draws, rows.inputs)[:, output].mean(axis=1)
    dots = fit.mark(Shape.SPECKS, x=predicted, y=rows.outputs[:, output] - predicted)
    return [Plot("", f"Predicted {context.output_labels[output]}", "Error", [dots])]


def errors_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    return in_columns("errors", "Errors on the training rows", _column, posteriors(fits), context)


ERRORS = View(
    "Errors",
    TRUST,  # the question whose tab holds it
    (errors_chart,),
    guide={"A funnel": "means that the noise is not the same everywhere."},
    about="How far is each outcome from its prediction?",
    settings=("output",),
)
