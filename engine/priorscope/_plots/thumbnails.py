"""Small pictures of a data set and of a prior, by which to choose one."""

import functools

import numpy as np
import pandas as pd

from priorscope._cancelling import stop_if_cancelled
from priorscope._colours import level_colours
from priorscope._data import Dataset, Source, prepare
from priorscope._plots.chart import Mark, Plot, Shape
from priorscope._plots.input_axes import even_scatter
from priorscope._priors import PRIORS
from priorscope._runs import Visitor, start_run
from priorscope._settings import GLIMPSE, DataSettings, ModelSettings
from priorscope._tables import Reading

CURVES = 14
_POINTS = 41
_MOST_DOTS = 120
_ROWS_FOR_RANKING = 2000


def _telling_inputs(data: Dataset) -> list[int]:
    """The places of the inputs, from the one most correlated with any output down."""
    rows = data.outline[:: len(data.outline) // _ROWS_FOR_RANKING + 1]
    inputs, outputs = (
        (columns - columns.mean(axis=0)) / columns.std(axis=0).clip(1e-100)
        for columns in (rows.inputs, rows.per_unit)
    )
    is_number = np.isin(data.input_names, data.numeric_inputs)
    strengths = np.abs(inputs.T @ outputs).max(axis=1) / len(rows)
    return [int(place) for place in np.argsort(-(strengths + is_number), kind="stable")]


def data_thumbnail(data: Dataset) -> Plot:
    """The target against its most telling input, or the classes over their two most telling."""
    rows = data.train[:: len(data.train) // _MOST_DOTS + 1]
    first, *others = _telling_inputs(data)
    x = rows.inputs[:, first]
    if not data.likelihood.is_categorical:
        return Plot(marks=[Mark(Shape.SPECKS, "", level_colours(1)[0], x=x, y=rows.per_unit[:, 0])])
    classes = rows.outputs.argmax(axis=1)
    y = rows.inputs[:, others[0]] if others else 0.6 * even_scatter(len(x)) - classes
    marks = [
        Mark(Shape.SPECKS, "", colour, x=x[classes == place], y=y[classes == place])
        for place, colour in enumerate(level_colours(len(data.output_names)))
    ]
    return Plot(marks=marks)


@functools.cache
def _two_classes() -> Dataset:
    """Evenly spread inputs. Only MacKay's prior looks at the classes, which mostly follow them."""
    x = np.linspace(0, 1, 24)
    is_second = (x > 0.5) ^ (np.arange(len(x)) % 7 == 3)
    table = pd.DataFrame({"x": x, "class": np.where(is_second, "b", "a").astype(object)})
    return prepare(Source("", Reading(table)), DataSettings("thumbnail"))


def prior_thumbnail(name: str, visitor: Visitor) -> Plot:
    """Curves of a class's probability along one input, under the prior's usual settings."""
    data = _two_classes()
    settings = ModelSettings(name, data_weight=0).essential()
    handle = start_run(data, settings, GLIMPSE, visitor)
    try:
        while not (run := handle.wait(0.1)).state.is_final:
            stop_if_cancelled()
    finally:
        handle.cancel()
    if run.error:
        raise run.error
    draws = run.pooled()
    rows = np.linspace(0, 1, _POINTS)[:, None]
    chosen = np.linspace(0, len(draws) - 1, CURVES).astype(int)
    curves = run.model.predict(draws[chosen], rows)[:, 1].T
    marks = [Mark(Shape.DRAW, "", PRIORS[name].colour, x=rows[:, 0], y=y) for y in curves]
    return Plot(marks=marks, x_range=(0, 1), y_range=(-0.04, 1.04))
