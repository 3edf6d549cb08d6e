"""Tables of polars and Arrow are read as the same table in pandas is."""

import datetime

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest

import priorscope
from priorscope import PriorscopeError
from priorscope._settings import FileSettings
from priorscope._tables import as_frame, read_frame

COLUMNS = {
    "count": [1, None, 3],
    "amount": [0.5, 1.5, None],
    "site": ["north", None, "south"],
    "member": [True, False, None],
    "day": [datetime.date(2024, 1, day) for day in (1, 2, 3)],
}


def read(table):
    return read_frame(as_frame(table), FileSettings())


@pytest.mark.parametrize("make", [polars.DataFrame, pyarrow.table, pyarrow.record_batch])
def test_every_kind_of_column_is_read_as_from_pandas(make):
    pd.testing.assert_frame_equal(read(make(COLUMNS)).table, read(pd.DataFrame(COLUMNS)).table)


def test_a_polars_table_is_fitted_and_predicted_for():
    x = np.linspace(0, 1, 40)
    site = polars.Series(["1", "2"] * 20, dtype=polars.Categorical)
    y = x + np.tile([0, 2], 20) + np.random.default_rng(0).normal(0, 0.05, 40)
    table = polars.DataFrame({"x": x, "site": site, "y": y})
    result = priorscope.fit(table, prior="gaussian", hidden=0)
    predicted = result.predict(polars.DataFrame({"x": [0.5, 0.5], "site": ["2", "1"]}))
    assert result.to_dict()["encoded_inputs"] == ["x", "site[2]"]
    np.testing.assert_allclose(predicted["y", "mean"], [2.5, 0.5], atol=0.05)  # 4 standard errors


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (polars.LazyFrame(COLUMNS), "Collect a lazy table"),
        (polars.Series([1, 2]), "Series cannot be read as a table"),
        (np.eye(3), "wrap an array"),
    ],
    ids=["lazy", "series", "array"],
)
def test_what_is_no_table_is_refused_with_a_remedy(given, message):
    with pytest.raises(PriorscopeError, match=message):
        priorscope.fit(given)
