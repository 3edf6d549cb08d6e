"""Which columns are fitted by default, and what is said when gaps take a class with them."""

import io

import numpy as np
import pandas as pd
import polars
import pytest

import priorscope
from priorscope import PriorscopeError
from priorscope._api.fitting import dataset_of
from support.tables import INPUTS, notes_of, prepared, sample

FARMS = pd.read_csv(INPUTS / "farms.csv")
PLAIN = pd.DataFrame({"x": [0.5, 1.5, 2, 4], "y": [1.5, 2, 3, 5]})


def test_a_column_that_groups_the_noise_is_still_an_input():
    result = priorscope.fit(INPUTS / "farms.csv", groups="farm", prior="gaussian", hidden=0)
    low, high = result.predict({"feed": [12, 13], "farm": ["north"] * 2})["weight", "mean"]
    assert high - low == pytest.approx(2.0, abs=0.15)


def test_a_group_column_is_an_input_whatever_its_name_unless_the_inputs_are_named():
    table = FARMS.rename(columns={"farm": "farm_id"})
    assert dataset_of(table, {"groups": "farm_id"}).coding.sources == ("feed", "farm_id")
    assert dataset_of(table, {"groups": "farm_id", "inputs": "feed"}).coding.sources == ("feed",)


def read_again(frame, reader=pd.read_csv):
    return reader(io.BytesIO(frame.to_csv().encode()))


@pytest.mark.parametrize(
    "table",
    [
        INPUTS / "pandas_index.parquet",
        INPUTS / "pandas_index.csv",
        pd.read_csv(INPUTS / "pandas_index.csv"),
        read_again(read_again(PLAIN)),
        read_again(pd.concat([PLAIN, PLAIN])),
        read_again(PLAIN, polars.read_csv),
        PLAIN.reset_index().reset_index(),
    ],
    ids=["Parquet", "CSV", "frame", "saved twice", "joined", "polars", "reset twice"],
)
def test_a_leftover_index_is_neither_an_input_nor_the_target(table):
    data = dataset_of(table, {})
    assert (data.input_names, data.target) == (("x",), ("y",))


def test_the_index_of_joined_frames_is_skipped_in_a_file():
    assert prepared(pd.concat([PLAIN, PLAIN]).to_csv()).input_names == ("x",)


def test_an_unnamed_column_of_data_is_kept_and_an_index_can_be_named():
    doses = PLAIN.assign(**{"Unnamed: 0": [1, 2, 1, 2], "level_0": [0.1, 0.2, 0.4, 0.3]})
    assert dataset_of(doses, {"target": "y"}).input_names == ("x", "Unnamed: 0", "level_0")
    assert dataset_of(read_again(PLAIN), {"inputs": "Unnamed: 0"}).input_names == ("Unnamed: 0",)


def test_gaps_that_remove_the_only_other_class_are_named():
    message = "Gaps in 'last_rating' removed every row in which 'outcome' is 'left'"
    with pytest.raises(PriorscopeError, match=message):
        sample("empty_for_one_class.csv")
    assert sample("empty_for_one_class.csv", inputs="age").output_names == ("kept", "left")


def test_gaps_that_remove_one_of_several_classes_or_labels_are_noted():
    table = {
        "a": [1, 2, 3, 4, np.nan, 6],
        "b": [3, 1, 4, 1, 5, np.nan],
        "site": ["north", "south", "north", "south", "west", "north"],
        "y": [0, 1, 1, 0, 2, 2],
    }
    notes = notes_of(dataset_of(table, {}))
    assert "Gaps in 'a', 'b' removed every row in which 'y' is '2'" in notes
    assert "Gaps in 'a' removed every row in which 'site' is 'west'" in notes
    assert "removed every" not in notes_of(dataset_of(table, {"inputs": "site"}))


def test_gaps_that_leave_a_named_input_constant_are_named():
    table = PLAIN.assign(dose=[1, 1, 1, 2], x=[1, 2, 3, np.nan])
    with pytest.raises(
        PriorscopeError, match=r"Gaps in 'x' .* the input 'dose' has only one value"
    ):
        dataset_of(table, {"inputs": ["x", "dose"], "target": "y"})
