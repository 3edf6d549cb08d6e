"""With gaps="fill", a gap in an input does not cost its row."""

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._api import recipe
from priorscope._data import prepare, read_new_rows, scenarios_in
from priorscope._storage import source_of

NAN = np.nan
TABLE = pd.DataFrame(
    {
        "age": [1, 2, NAN, 4, 10, NAN, 30, 7],
        "dose": [1.0, 5, 2, 4, 3, 8, 6, 7],
        "town": ["a", None, "b", "a", "b", "a", None, "b"],
        "y": [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, NAN],
    }
)


def filled(table=TABLE, **options):
    return recipe(table, {"gaps": "fill", "task": "regression"} | options)[0]


def test_the_note_on_dropped_rows_offers_to_fill_those_that_it_can():
    data = recipe(TABLE, {"task": "regression"})[0]
    assert data.rows_dropped == 5
    assert "To keep 4 of them, fill the gaps in the inputs (--gaps fill)." in data.notes[0]
    assert "To keep" not in " ".join(filled().notes)


def test_a_number_takes_the_median_and_an_indicator_and_a_label_gets_a_level():
    data = filled()
    assert data.input_names == ("age", "dose", "town[b]", "town[(missing)]", "age is missing[yes]")
    assert data.rows_dropped == 1
    np.testing.assert_array_equal(data.train.inputs[:, 0], [1, 2, 4, 4, 10, 4, 30])
    np.testing.assert_array_equal(data.train.inputs[:, 3], [0, 1, 0, 0, 0, 0, 1])
    np.testing.assert_array_equal(data.train.inputs[:, 4], [0, 0, 1, 0, 0, 1, 0])


def test_the_median_comes_from_the_training_cases_alone():
    split = filled(TABLE.assign(split=["train"] * 4 + ["test"] * 4))
    assert (split.train.inputs[2, 0], split.test.inputs[1, 0]) == (2, 2)
    fold = filled().holding_out(np.arange(7) < 3)
    assert (fold.train.inputs[2, 0], fold.test.inputs[2, 0]) == (10, 10)
    weighted = filled(TABLE.assign(w=[1, 1, 1, 1, 1, 1, 9, 1]), target="y", row_weights="w")
    assert weighted.coding.fills["age"] == 30


@pytest.mark.parametrize("text", ["age,dose,town\n,,\n3,1,a\n", "age;dose;town\nNA;NA;NA\n3;1;a\n"])
def test_rows_to_predict_for_are_filled_as_the_training_rows_were(tmp_path, text):
    text = text.replace("\n,,", "\n,4,")
    (tmp_path / "new.csv").write_text(text)
    rows = read_new_rows(filled(), tmp_path / "new.csv")
    np.testing.assert_array_equal(rows.inputs, [[4, 4, 0, 1, 1], [3, 1, 0, 0, 0]])
    assert "take the training median" in " ".join(rows.notes)


def test_a_scenario_that_gives_a_number_says_that_it_is_not_missing():
    data = filled(TABLE.iloc[[2, 0, 1, 3, 4, 5, 6]])
    (scenario,) = scenarios_in(data, "age=3")
    assert not scenario.applied(data.train.inputs)[:, 4].any()
    assert scenarios_in(data, "dose=3")[0].notes == ()


def test_dates_with_gaps_are_filled_and_come_back():
    days = ["2024-01-01", None, "2024-01-05", "2024-01-09", None, "2024-01-03", "2024-01-20", None]
    data = filled(TABLE.assign(age=days), inputs=["age", "town"])
    source, settings = source_of(data, "again")
    assert source.table["age"].isna().tolist() == [day is None for day in days[:7]]
    np.testing.assert_array_equal(prepare(source, settings).train.inputs, data.train.inputs)


def test_an_input_with_no_value_to_train_on_is_named():
    with pytest.raises(priorscope.PriorscopeError, match="'age' has no value to train on"):
        filled(TABLE.assign(age=[NAN] * 7 + [1]), inputs=["age", "dose"])


@pytest.mark.long
def test_gaps_that_tell_are_learnt_and_the_slope_is_kept(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    is_gap = rng.random(300) < 0.3
    table = {"x": np.where(is_gap, NAN, x), "y": np.where(is_gap, 5, x) + rng.normal(0, 0.2, 300)}
    priorscope.fit(table, gaps="fill").save(tmp_path / "run.nc")
    result = priorscope.load(tmp_path / "run.nc")
    with pytest.warns(priorscope.PriorscopeWarning, match="training median"):
        means = result.predict({"x": [-1, 1, NAN]})["y", "mean"]
    np.testing.assert_allclose(means, [-1, 1, 5], atol=4 * 0.2 / np.sqrt(40))
    assert result.importance().attrs["told_from_noise"]["y"] == ["x is missing", "x"]
    assert (result.rows_used, result.to_dict()["inputs"]) == (300, ["x"])
