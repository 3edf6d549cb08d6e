import numpy as np
import pandas as pd
import pytest

from priorscope import PriorscopeError
from priorscope._analysis.slices import grid
from priorscope._arrays import distinct_rows
from priorscope._data.catalog import CATALOG
from priorscope._data.generators import equation_8, equation_8_truth
from priorscope._data.new_rows import read_new_rows
from priorscope._data.prepare import load_dataset
from priorscope._settings.data import DataSettings
from support.tables import prepared


def new_inputs(data, rows):
    return read_new_rows(data, rows).inputs


@pytest.mark.parametrize(
    ("name", "inputs", "class_sizes", "test_rows"),
    [
        ("iris", 4, [50, 50, 50], 0),
        ("ripley", 2, [125, 125], 1000),
        ("pima", 7, [132, 68], 332),
        ("liver", 6, [145, 200], 0),
        ("liver-drinks", 5, [176, 169], 0),
        ("foliage", 18, [1980, 330], 0),
    ],
)
def test_bundled_sets_have_their_published_shape(name, inputs, class_sizes, test_rows):
    data = load_dataset(DataSettings(name))
    assert len(data.input_names) == inputs
    assert data.train.outputs.sum(axis=0).tolist() == class_sizes
    assert len(data.test) == test_rows
    assert CATALOG[name].credit


def test_equation_8_is_a_logit_and_the_sample_follows_it():
    truth = equation_8_truth(np.linspace(0, 1, 2001)[:, None])
    logit = np.log(truth[:, 1] / truth[:, 0])
    assert (logit.min(), logit.max()) == pytest.approx((-1.9, 2.9), abs=0.05)
    table = equation_8(1, rows=40_000)
    p = equation_8_truth(table[["x"]].to_numpy())[:, 1]
    assert abs(((table["y"] - p) * (p - 0.5)).mean()) < 4 * 0.25 / np.sqrt(40_000)
    assert not equation_8(1).equals(equation_8(2))


def test_the_defaults_are_the_last_column_and_the_rest_but_never_the_split():
    data = prepared("a,b,y,split\n1,5,u,train\n2,3,v,train\n3,4,u,test\n")
    assert (data.target, data.input_names) == (("y",), ("a", "b"))
    assert (len(data.train), len(data.test)) == (2, 1)
    np.testing.assert_array_equal(data.input_scale.apply(data.train.inputs), [[-1, 1], [1, -1]])


def test_rows_are_dropped_only_for_gaps_in_columns_in_use():
    data = prepared("a,b,y\n1,,0\n2,3,1\n,4,0\n4,5,\n", inputs="a")
    assert (len(data.train), data.rows_dropped) == (2, 2)


def test_whole_number_classes_sort_as_numbers():
    assert prepared("a,y\n" + "1,10\n2,9\n3,-1\n" * 2).output_names == ("-1", "9", "10")


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("length,y\n1,a\n2,b\n", {"inputs": "lenght"}, "no column 'lenght'. Did you mean 'length'"),
        ("x,y\n1,a\n2,a\n", {}, "only one class"),
        ("x,z,y\n1,7,a\n2,7,b\n", {"inputs": "z"}, "'z' is constant.*Leave it out"),
        ("x,y\n1,a\n2cm,b\n", {}, "line 3 has '2cm'"),
        ("x,y\n1,a\ninf,b\n", {}, "line 3 has 'inf'"),
        ("x,y\n1,a\n2,b\n", {"inputs": ["x", "y"]}, "'y' is the target"),
        ("x,split,y\n1,1,a\n2,2,b\n", {"inputs": ["x", "split"]}, "never an input"),
        ("x,z,y\n1,,a\n2,,b\n", {"inputs": "z"}, "Column 'z' has the most"),
        ("x,y\n1,1.5\n2,2.5\n3,3.S\n", {}, "line 4 has '3.S'"),
        ("x,y\n5%,a\n0.1,b\n", {}, "one unit"),
        ("x,s,y\n1,u,a\n2,v,b\n", {"split_by": "s"}, "marks no row as train"),
        ("x,y\n1,a\n2,b\n", {"left_out": [3]}, "Row 3 cannot be left out"),
        ("x,y\n1,a\n2,b\n", {"added": [[1, 2]]}, "class must be from 0 to 1"),
        ("y\n1\n2\n", {}, "no input"),
    ],
)
def test_bad_data_are_refused_with_the_cause(text, settings, message):
    with pytest.raises(PriorscopeError, match=message):
        prepared(text, **settings)


def test_slices_span_their_axes_and_hold_the_rest():
    data = prepared("a,b,c,y\n0,1,5,u\n0,2,6,v\n4,9,7,v\n")
    np.testing.assert_array_equal(grid(data, ("a",), {"c": 1.5}, 2), [[0, 2, 1.5], [4, 2, 1.5]])
    np.testing.assert_array_equal(
        grid(data, ("c", "a"), {}, 2)[:, [2, 0]], [[5, 0], [7, 0], [5, 4], [7, 4]]
    )
    _, shares, _ = data.likelihood.summarised(data.train.inputs[:, 0], data.train)
    np.testing.assert_array_equal(shares, [[0.5, 0.5], [0, 1]])


SURVEY = "id,Nr,name,age,diet,unit,spare,y\n" + "".join(
    f"{100 + 3 * i},{i + 1},person {i},{20 + i},{('None', 'vegan', 'other')[i % 3]},kg,,{i % 2}\n"
    for i in range(40)
)


def test_labels_become_indicators_and_useless_columns_are_left_out_visibly():
    data = prepared(SURVEY)
    assert data.input_names == ("age", "diet[other]", "diet[vegan]")
    assert data.train.inputs[:3].tolist() == [[20, 0, 0], [21, 0, 1], [22, 1, 0]]
    assert data.rows_dropped == 0
    for expected in (
        "identifier: 'id', 'Nr'",
        "free text: 'name'",
        "constant: 'unit'",
        "empty: 'spare'",
    ):
        assert expected in " ".join(data.notes)
    assert prepared(SURVEY, inputs=["id"]).input_names == ("id",)


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("{}.5 mg", "numbers with a unit (move 'mg' from"),
        ("-{}°C", "numbers with a unit (move '°C' from"),
        ("{} kg/m2", "numbers with a unit (move 'kg/m2' from"),
        ("{} Mill Lane", "free text"),
        ("{0}x{0}", "free text"),
    ],
)
def test_a_column_that_is_left_out_for_its_unit_says_so(cell, reason):
    data = prepared("a,b,y\n" + "".join(f"{cell.format(i)},{i % 7},{i % 2}\n" for i in range(40)))
    assert data.input_names == ("b",)
    assert reason in " ".join(data.notes)


def test_none_is_a_label_however_common_it_is():
    data = prepared("pain,y\n" + "None,None\n" * 19 + "mild,some\n")
    assert (data.input_names, data.output_names) == (("pain[mild]",), ("None", "some"))


def test_new_rows_are_encoded_as_the_training_rows_were(tmp_path):
    data = prepared("size,y\n1,a\n2,b\n3+,a\n", categorical="size")
    (path := tmp_path / "new.csv").write_text("size\n2\n1\n")
    assert new_inputs(data, path).tolist() == [[1, 0], [0, 0]]
    assert new_inputs(data, pd.DataFrame({"size": [2.0]})).tolist() == [[1, 0]]
    with pytest.raises(PriorscopeError, match="one of '1', '2', '3\\+', but row 1 has '4'"):
        new_inputs(data, pd.DataFrame({"size": [4]}))


def test_a_curve_along_an_indicator_passes_only_through_real_levels():
    data = prepared("k,y\nb,0\nb,1\nb,0\nc,1\na,1\n")
    assert grid(data, ("k[c]",), {}, 2).tolist() == [[0, 0], [0, 1]]


def test_a_test_share_is_stratified_and_survives_edits():
    data = load_dataset(DataSettings("iris", test_share=0.2))
    assert data.test.outputs.sum(axis=0).tolist() == [10, 10, 10]
    other = load_dataset(DataSettings("iris", test_share=0.2, replicate=2))
    assert not np.array_equal(data.test.numbers, other.test.numbers)
    edits = {"left_out": [int(data.train.numbers[0])], "added": [[5, 3, 1, 1, 2]]}
    edited = load_dataset(DataSettings("iris", test_share=0.2, **edits))
    np.testing.assert_array_equal(edited.test.numbers, data.test.numbers)
    assert edited.train.outputs.sum(axis=0).tolist() == [39, 40, 41]


def test_a_test_share_keeps_groups_whole():
    data = load_dataset(DataSettings("iris", test_share=0.3, fold_by="sepal_width"))
    clusters = len({*data.train.clusters, *data.test.clusters})
    assert len(set(data.test.clusters)) == round(data.settings.test_share * clusters)
    assert not set(data.test.clusters) & set(data.train.clusters)


@pytest.mark.parametrize("rows", [0, 1, 200])
def test_distinct_rows_are_those_of_numpy(rows):
    table = np.random.default_rng(0).choice([-1.5, -0.0, 0.0, 2], (rows, 3))
    expected = np.unique(table, axis=0, return_inverse=True)
    for own, wanted in zip(distinct_rows(table), expected, strict=True):
        np.testing.assert_array_equal(own, wanted)
