"""Tables that are easy to misread give the right rows and task, or a message with the cause."""

import numpy as np
import pandas as pd
import pytest

from priorscope import PriorscopeError
from priorscope._api.fitting import dataset_of
from priorscope._data.catalog import CATALOG
from priorscope._data.prepare import load_dataset
from priorscope._settings.data import DataSettings
from support.tables import INPUTS, notes_of, prepared, sample

LINE = pd.read_csv(INPUTS / "line.csv")


@pytest.mark.parametrize(
    ("name", "settings", "rows", "inputs", "note"),
    [
        ("code999.csv", {}, 30, ["x"], "3 rows hold -999, far from all"),
        ("code999.csv", {"missing": -999}, 27, ["x"], "3 of 30 rows"),
        ("code999.csv", {"missing": ["-999.0", "n/k"]}, 27, ["x"], "No cell holds .* 'n/k'"),
        ("stars.csv", {"missing": "***"}, 25, ["year"], "1 of 26 rows"),
        ("stata_missing.csv", {"missing": [".a"]}, 29, ["x"], "1 of 30 rows"),
        ("outlier.csv", {}, 40, ["x"], "1 row lies far from the rest of 'y': line 22 .*robust"),
        ("names.csv", {}, 12, ["age"], "'Max', is read as data"),
        ("subtitle.csv", {}, 24, ["day", "temp"], "Line 14, 'Southern region', is skipped"),
        ("spaces_tab.data", {"target": "column_1"}, 14, ["column_2", "column_3"], "'column_4'"),
        ("constant_after_gaps.csv", {}, 28, ["x", "loss"], "constant in the rows used: 'engine'"),
        ("comments.arff", {}, 30, ["height", "width"], "^$"),
        ("cover_sheet.xlsx", {}, 119, ["dose mg", "age"], "Sheet 'Patients' is read"),
        ("merged_labels.xlsx", {}, 60, ["site", "x"], "'A' as the baseline"),
        ("hidden_rows.xlsx", {}, 60, ["x"], "30 rows are hidden"),
        ("formulas_unsaved.xlsx", {}, 60, ["x1"], "never calculated.*'x2'"),
        ("formulas_zero.xlsx", {}, 60, ["x1"], "never calculated.*'x2'"),
    ],
)
def test_the_rows_and_inputs_are_right_and_the_note_says_why(name, settings, rows, inputs, note):
    data = sample(name, **settings)
    assert (len(data.train), list(data.coding.sources)) == (rows, inputs)
    assert pd.Series([notes_of(data)]).str.contains(note).item(), data.notes


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("stars.csv", {}, r"line 27 has '\*\*\*'.*--missing"),
        ("stata_missing.csv", {}, "line 5 has '.a'.*--missing"),
        ("formulas_zero.xlsx", {"inputs": "x2"}, "'x2' holds formulas that were never calculated"),
        ("formulas_unsaved.xlsx", {"target": "x2"}, "'x2' holds formulas"),
        ("constant_after_gaps.csv", {"inputs": ["loss", "engine"]}, "Gaps in 'loss' removed every"),
        ("years_header.csv", {}, "could be names or data"),
    ],
)
def test_a_refusal_names_the_cause(name, settings, message):
    with pytest.raises(PriorscopeError, match=message):
        sample(name, **settings)


def test_a_slip_is_named_even_in_a_row_that_has_a_gap():
    lines = [f"{day},{day % 3}.5" for day in range(1, 20)]
    with pytest.raises(PriorscopeError, match="line 7 has 'South'"):
        prepared("\n".join(["day,y", *lines[:5], "South,", *lines[5:]]))


@pytest.mark.parametrize(
    ("last", "rows"),
    [("Max,41,3", 4), ("Max,40,5", 3), ("Mean,30,3.3", 3), ("Min,20,7", 4), ("Total,1,1", 3)],
)
def test_a_last_row_is_a_summary_only_if_its_numbers_bear_that_out(last, rows):
    assert len(prepared(f"name,age,y\nAda,20,1.5\nBen,30,3.5\nCem,40,5\n{last}").train) == rows


@pytest.mark.parametrize(
    ("values", "task", "note"),
    [
        ([150_000, 181_000, 205_000, 240_000], "regression", ""),
        ([3, 4, 5, 6, 7, 8] * 3, "classification", "6 whole numbers, from 3 to 8"),
        (list(range(12)) * 2, "regression", "set the task to classification"),
        ([0, 1] * 3, "classification", ""),
    ],
)
def test_a_judged_task_that_could_be_otherwise_gets_a_note(values, task, note):
    table = {"x": np.sqrt(np.arange(len(values))), "y": values}
    data = dataset_of(table, {})
    assert (data.task, bool(data.notes), note in notes_of(data)) == (task, bool(note), True)
    assert dataset_of(table, {"task": task}).notes == ()


@pytest.mark.parametrize(
    ("usual", "extra", "is_noted"),
    [
        (range(18, 70), [99, 99], True),
        (range(18, 70), [-1, -1], True),
        (range(1, 6), [9, 9, 9], True),
        (range(18, 70), [998, 998, 999, 999], True),
        (range(18, 70), [5000, 5000], True),
        (range(2), [-999, -999], True),
        (range(18, 99), [99, 99], False),
        (range(0, 9), [9, 9], False),
        (range(0, 9), [-1, -1], False),
        (range(50, 300, 7), [0] * 20, False),
    ],
)
def test_a_repeated_extreme_value_is_noted(usual, extra, is_noted):
    x = [*usual, *usual, *extra]
    data = dataset_of({"x": x, "y": np.sin(np.arange(len(x)))}, {})
    assert ("--missing=" in notes_of(data)) == is_noted


def test_missing_codes_apply_to_frames_labels_and_bundled_sets():
    frame = pd.DataFrame({"x": [1, -9, 3, 4, 5], "k": list("ab?ab"), "y": [0.5, 1, 2, 3, 4]})
    assert len(dataset_of(frame.replace("?", "unknown"), {"missing": [-9, "unknown"]}).train) == 3
    liver = pd.read_csv(INPUTS.parents[2] / "assets" / "datasets" / "liver.csv")
    assert (
        load_dataset(DataSettings("liver", missing=0)).rows_dropped
        == liver["drinks"].eq(0).sum()
        > 0
    )


def test_the_robust_scale_is_the_sd_of_normal_data_whatever_one_outlier_does():
    y = np.append(np.random.default_rng(0).normal(5, 2, 4000), 1e9)
    scale = dataset_of(
        {"x": np.arange(len(y)) / 7, "y": y}, {"target_scale": "robust"}
    ).output_scale
    error = 2 * 1.26 / np.sqrt(4000)  # of a median, and above that of the median distance
    assert (scale.centre[0], scale.spread[0]) == pytest.approx((5, 2), abs=4 * error)


def test_bundled_sets_need_no_notes():
    assert [note for name in CATALOG for note in load_dataset(DataSettings(name)).notes] == []


def test_series_in_a_dict_are_paired_by_their_index():
    rows = dataset_of({"x": LINE.x, "y": LINE.y.sort_values()}, {}).train
    np.testing.assert_array_equal(np.hstack([rows.inputs, rows.outputs]), LINE)
    with pytest.raises(PriorscopeError, match="different indexes"):
        dataset_of({"x": LINE.x, "z": list(LINE.x), "y": LINE.y.sort_values()}, {})


@pytest.mark.parametrize("container", [pd.DataFrame, dict])
def test_categories_with_whole_number_codes_are_labels(container):
    codes = pd.Series(np.arange(30) % 3 * 10, dtype="category")
    many = pd.Categorical(np.arange(30) % 15)
    data = dataset_of(container({"site": codes, "y": many}), {})
    assert (data.input_names, data.task) == (("site[10]", "site[20]"), "classification")


def test_an_input_that_varies_only_by_rounding_is_constant():
    frame = LINE.assign(z=[0.3, 0.1 + 0.2] * 15)[["x", "z", "y"]]
    assert "constant: 'z'" in notes_of(dataset_of(frame, {}))
    with pytest.raises(PriorscopeError, match="'z' is constant"):
        dataset_of(frame, {"inputs": ["x", "z"]})


def test_names_with_two_levels_are_joined():
    frame = LINE.set_axis(pd.MultiIndex.from_tuples([("dose", "mg"), ("y", "")]), axis="columns")
    data = dataset_of(frame, {})
    assert (data.input_names, data.target) == (("dose mg",), ("y",))


def test_an_identifier_is_left_out_even_as_a_category():
    frame = LINE.assign(patient_id=pd.Categorical([f"P{i}" for i in range(30)]))
    assert dataset_of(frame, {"target": "y"}).input_names == ("x",)
