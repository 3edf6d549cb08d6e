"""What SPSS, Stata, Parquet and pandas declare holds for training rows and for new ones."""

import numpy as np
import pandas as pd
import polars
import pyreadstat
import pytest

import priorscope
from priorscope import PriorscopeError
from priorscope._api.fitting import dataset_of
from priorscope._data import prepare, read_new_rows
from priorscope._storage import source_of
from support.tables import INPUTS, notes_of, sample

SCALE = ("never", "rarely", "sometimes", "often", "always")
CODES = pd.DataFrame({"agree": np.tile(np.arange(1, 6), 4), "y": np.linspace(0, 1, 20)})


@pytest.fixture(params=["sav", "dta"])
def labelled_file(request, tmp_path):
    def write(frame, labels, name="table"):
        path = tmp_path / f"{name}.{request.param}"
        if request.param == "sav":
            pyreadstat.write_sav(frame, path, variable_value_labels={"agree": labels})
        else:
            frame.to_stata(path, write_index=False, value_labels={"agree": labels})
        return path

    return write


def test_codes_that_share_a_label_stay_apart():
    data = sample("repeated_labels.dta")
    assert data.coding.levels("agree") == ("not at all", "- (2)", "- (3)", "- (4)", "fully")
    assert len(np.unique(data.train.inputs, axis=0)) == 5


def test_a_shared_label_names_the_same_level_in_new_rows(labelled_file):
    labels = {1: "low", 2: "middle", 3: "middle ", 4: "high", 5: "top"}
    data = dataset_of(labelled_file(CODES, labels), {})
    new = read_new_rows(data, labelled_file(CODES.iloc[[2]], labels, "new"))
    assert data.coding.restore(new.inputs)["agree"].tolist() == ["middle (3)"]


def test_a_blank_label_costs_no_row():
    data = sample("blank_labels.sav")
    assert data.train.inputs[:, 0].tolist() == [1, 2, 3, 4, 5] * 8


def test_new_rows_keep_their_numbers_although_all_of_theirs_have_labels(labelled_file):
    labels = {1: "not at all", 2: " ", 5: "fully"}
    data = dataset_of(labelled_file(CODES, labels), {})
    new = read_new_rows(data, labelled_file(CODES.iloc[[4, 0]], labels, "new"))
    assert new.inputs.tolist() == [[5], [1]]


def test_a_gap_in_labelled_text_does_not_cost_the_labels(tmp_path):
    frame = pd.DataFrame({"sex": ["f", "m", "", "f"], "y": [0.5, 1, 2, 3]})
    labels = {"sex": {"f": "female", "m": "male"}}
    pyreadstat.write_sav(frame, tmp_path / "text.sav", variable_value_labels=labels)
    data = dataset_of(tmp_path / "text.sav", {})
    assert (data.coding.levels("sex"), data.rows_dropped) == (("female", "male"), 1)


def ordered_table(kind, folder):
    words = pd.Categorical.from_codes(CODES["agree"] - 1, SCALE, ordered=True)
    frame = CODES.assign(agree=words).iloc[::-1].reset_index(drop=True)
    enumerated = polars.DataFrame(
        frame.to_dict("list"), schema_overrides={"agree": polars.Enum(SCALE)}
    )
    if kind == "parquet":
        frame.to_parquet(folder / kind, row_group_size=3)
    elif kind == "stata":
        frame.to_stata(folder / kind, write_index=False)
    in_memory = {"pandas": frame, "polars": enumerated, "spss": INPUTS / "ordered_labels.sav"}
    return in_memory.get(kind, folder / kind)


@pytest.mark.parametrize("kind", ["pandas", "polars", "parquet", "stata", "spss"])
def test_levels_groups_and_classes_keep_their_declared_order(kind, tmp_path):
    table = ordered_table(kind, tmp_path)
    data = dataset_of(table, {"groups": "agree"})
    assert data.coding.levels("agree") == SCALE
    assert data.group_names == tuple(f"agree = {level}" for level in SCALE)
    assert (data.train.groups == data.train.inputs @ np.arange(1, 5)).all()
    assert read_new_rows(data, pd.DataFrame({"agree": ["rarely"]})).inputs.tolist() == [
        [1, 0, 0, 0]
    ]
    classes = dataset_of(table, {"target": "agree"})
    assert classes.output_names == SCALE
    assert (classes.train.outputs.argmax(axis=1) == data.train.groups).all()


def test_an_unordered_category_is_sorted():
    frame = CODES.assign(agree=pd.Categorical.from_codes(CODES["agree"] - 1, SCALE))
    assert dataset_of(frame, {}).coding.levels("agree") == tuple(sorted(SCALE))


@pytest.mark.parametrize("settings", [{"groups": "agree"}, {"target": "agree"}])
def test_the_order_lasts_when_a_runs_data_are_fitted_again(settings):
    data = sample("ordered_labels.sav", **settings)
    again = prepare(*source_of(data, "again"))
    assert (again.coding, again.output_names) == (data.coding, data.output_names)
    assert (again.train.groups == data.train.groups).all()


def test_a_nominal_column_is_a_label():
    result = priorscope.fit(INPUTS / "nominal.sav", prior="gaussian", hidden=0)
    table = pyreadstat.read_sav(INPUTS / "nominal.sav")[0]
    means = table.groupby("region")["y"].transform("mean")
    assert "declares them nominal: 'region'" in notes_of(result)
    for rows in table, INPUTS / "nominal.sav":  # a line would miss the second region by over 1
        np.testing.assert_allclose(result.predict(rows)["y", "mean"], means, atol=0.05)


def test_a_nominal_column_may_have_some_labels_but_no_measurements(tmp_path):
    frame = CODES.assign(age=np.arange(20) ** 2, dose=[0.5, 1] * 10)
    pyreadstat.write_sav(
        frame,
        tmp_path / "all.sav",
        variable_measure=dict.fromkeys(frame, "nominal"),
        variable_value_labels={"agree": {5: "other"}},
    )
    data = dataset_of(tmp_path / "all.sav", {"target": "y"})
    assert data.coding.columns == (
        ("agree", ("1", "2", "3", "4", "other")),
        ("age", ()),
        ("dose", ()),
    )
    assert "declares 'dose' nominal, but it is read as numbers" in notes_of(data)


@pytest.mark.parametrize(
    ("name", "column"), [("nominal.sav", "region"), ("ordered_labels.sav", "agree")]
)
def test_codes_can_be_kept_as_numbers(name, column):
    data = sample(name, numeric=column)
    assert data.input_names == (column,)
    assert read_new_rows(data, INPUTS / name).inputs[:4, 0].tolist() == [1, 2, 3, 4]


def test_marking_words_as_numbers_names_the_cell():
    frame = CODES.assign(agree=pd.Categorical.from_codes(CODES["agree"] - 1, SCALE))
    with pytest.raises(PriorscopeError, match="row 1 has 'never'"):
        dataset_of(frame, {"numeric": "agree"})


def test_a_task_of_regression_overrules_a_nominal_target():
    data = sample("nominal.sav", target="region", task="regression")
    assert data.train.outputs[:4, 0].tolist() == [1, 2, 3, 4]


def test_statas_years_are_numbers():
    result = priorscope.fit(INPUTS / "years.dta", prior="gaussian", hidden=0)
    assert result.predict({"year": [2000]})["y", "mean"].item() == pytest.approx(20, abs=0.1)
    assert result.read(INPUTS / "years.dta").inputs[10, 0] == 2000


def test_a_missing_year_is_a_gap(tmp_path):
    frame = pd.DataFrame({"year": pd.to_datetime(["1990", None, "1995"]), "y": [0.5, 1, 2]})
    frame.to_stata(tmp_path / "years.dta", write_index=False, convert_dates={"year": "ty"})
    assert dataset_of(tmp_path / "years.dta", {}).train.inputs.tolist() == [[1990], [1995]]
