"""A network cut after its first sums predicts what the whole network does."""

import numpy as np
import pandas as pd
import pytest

import priorscope

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal(5, 3, (30, 3)), columns=["a", "b", "y"])
CLASSES = TABLE.assign(y=np.tile(["p", "q", "r"], 10))


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (TABLE, {"prior": "gaussian", "hidden": 0}),
        (TABLE, {"prior": "gaussian", "hidden": 3}),
        (CLASSES, {"prior": "gaussian", "hidden": 2}),
        (CLASSES, {"prior": "flat", "hidden": 2}),
        (TABLE, {"prior": "mackay", "hidden": 2}),
        (TABLE, {"prior": "gaussian", "hidden": 1000, "data_weight": 0}),
    ],
    ids=["line", "numbers", "classes", "one class fixed", "linearised", "wide"],
)
def test_shifted_sums_predict_what_changed_inputs_do(table, options):
    run = priorscope.fit(table, warmup=20, max_iterations=8, **options)._snapshot
    draws = run.pooled(8)
    inputs = run.model.data.train.inputs
    layer = run.model.first_layer(draws)
    changes = np.linspace(-2, 2, len(inputs))[:, None]
    found = layer.predict(layer.sums(inputs) + layer.shifts([1], changes))
    expected = run.model.predict(draws, inputs + changes * [0, 1])
    np.testing.assert_allclose(found, expected, atol=1e-7)
