"""The Network view's weighted units and output bias add up to its curve."""

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._plots import PlotContext, view_findings
from priorscope._settings import PlotSettings

RNG = np.random.default_rng(0)
X = np.linspace(10, 20, 40)
TABLE = pd.DataFrame({"x": X, "z": RNG.normal(size=40)}).assign(
    y=500 + 30 * np.sin(X / 2) + RNG.normal(size=40),
    count=RNG.poisson(20 * X),
    kind=pd.cut(X + RNG.normal(size=40), 3, labels=list("abc")).astype(str),
)


def drawn(result, output):
    context = PlotContext(result._dataset, PlotSettings(output=output, draw=37))
    numbers = view_findings(["units"], [result._fit()], context).numbers()["units"]
    terms = numbers[numbers["plot"].str.contains("Weighted")]
    curve = numbers[numbers["plot"].str.contains("The curve that they make")].query(
        "mark == 'line'"
    )
    return terms.pivot(index="x", columns="series", values="y"), curve["y"].to_numpy()


@pytest.mark.long
@pytest.mark.parametrize(
    "options",
    [
        {"prior": "mackay", "hidden": 3},
        {"prior": "mackay", "hidden": 0},
        {"prior": "mackay", "hidden": 2, "data_weight": 0},
        {"prior": "mackay", "hidden": 2, "target": "kind"},
        {"prior": "gaussian", "hidden": 2, "target_scale": "robust"},
        {"prior": "gaussian", "hidden": 2, "transform": "log"},
        {"prior": "gaussian", "hidden": 2, "target": "count", "task": "counts"},
        {"prior": "gaussian", "hidden": 2, "target": ["count", "y"], "task": "regression"},
        {"prior": "flat", "hidden": 1, "target": "kind", "bound": 3},
    ],
    ids=str,
)
def test_the_units_and_the_bias_make_the_curve(options):
    options = {"target": "y", "inputs": ["x", "z"], "max_iterations": 16, "warmup": 20} | options
    result = priorscope.fit(TABLE, **options)
    data = result._dataset
    plots = [drawn(result, data.output_label(at)) for at in range(len(data.output_names))]
    curves = np.array([curve for _, curve in plots])
    expected = curves
    if options["target"] == "kind":  # a class's logit, less the mean of the others'
        expected = np.log(curves) - (np.log(curves).sum(axis=0) - np.log(curves)) / 2
    elif options["target"] == "count" or "transform" in options:
        expected = np.log(curves)
    for (terms, _), wanted in zip(plots, expected, strict=True):
        shown_sum = terms.pop("Sum of the units and the bias")
        assert "Output bias" in terms and terms.shape[1] == 1 + (options["hidden"] or 2)
        np.testing.assert_allclose([terms.sum(axis=1), shown_sum], [wanted] * 2, 1e-7, 1e-7)
