"""Rows to predict for are read as the training table was: one row each, or an error."""

import gzip

import pandas as pd
import pytest

from priorscope import PriorscopeError
from priorscope._api.fitting import dataset_of
from priorscope._data.new_rows import read_new_rows
from support.tables import INPUTS, notes_of, prepared, sample, workbook

PLAIN = "x,z,y\n1.5,2,0.1\n2.5,3,0.7\n3.5,9,0.4\n"
ONE_INPUT = "x,y\n1.5,0.1\n2.5,0.7\n3.5,0.4\n"
GERMAN = "x;z;y\n1.500;2;0,1\n2.500;3;0,7\n3.500;9;0,4\n"
HEADLESS = "1.5,2,0.1\n2.5,3,0.7\n3.5,9,0.4\n"


@pytest.fixture
def read(tmp_path):
    def read(data, content):
        path = tmp_path / "new"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_new_rows(data, path)

    return read


@pytest.mark.parametrize(
    ("name", "settings", "new", "first_input"),
    [
        ("rent_de.csv", {}, "rent_de_new.csv", [1500, 3500]),
        ("line.csv", {}, "line_scenarios.csv", [0, 5, 10]),
        ("dates.csv", {"inputs": "day"}, "dates_new.csv", [54 * 365 + 13 + 19]),
    ],
)
def test_the_samples(name, settings, new, first_input):
    assert (
        read_new_rows(sample(name, **settings), INPUTS / new).inputs[:, 0].tolist() == first_input
    )


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("two_sheets.xlsx", {"sheet": "main"}),
        ("spaces_tab.data", {"separator": "spaces", "target": "column_1"}),
        ("names.csv", {}),
        ("subtitle.csv", {}),
        ("merged_labels.xlsx", {}),
        ("comments.arff", {}),
        ("logical.csv", {}),
    ],
)
def test_the_training_file_gives_its_own_rows_again(name, settings):
    data = sample(name, **settings)
    assert read_new_rows(data, INPUTS / name).inputs.tolist() == data.train.inputs.tolist()


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        (PLAIN, "z;X\n4;2,25\n", [[2.25, 4]]),
        (PLAIN, "Scenarios\n\nx,z\n1,2\n\n3,4\n\nSource: us\n", [[1, 2], [3, 4]]),
        (PLAIN, "case,x,z\nmin,0,0\nmax,4,4\nmean,2,2\n", [[0, 0], [4, 4], [2, 2]]),
        (PLAIN, 'x,z,other\n1,2,"1,234"\n', [[1, 2]]),
        (PLAIN, gzip.compress(b"x,z\n1,2\n"), [[1, 2]]),
        (PLAIN, workbook([["Notes"]], Rows=[["x", "z"], [1.234, 2]]), [[1.234, 2]]),
        (ONE_INPUT, "x\n1,5\n2,5\n", [[1.5], [2.5]]),
        (
            "case,x,y\na,1.5,1.5\nb,2,3\nc,4,2\nmin,1.5,1.5\n",
            "case,x\nmin,1.5\nb,3\n",
            [[1.5], [3]],
        ),
        (PLAIN, "x z\n1 7 8\n2 9 10\n", [[7, 8], [9, 10]]),
        ('k y\n"very high" 1.5\nlow 2\nlow 3\n', "k\nvery high\nlow\n", [[1], [0]]),
        ("k,y\nk,1.5\nj,2\nj,3\n", "k\nk\nj\n", [[1], [0]]),
        ("a,u,p\nb,v,q\n" * 3, "a,u,\nb,v,\n", [[0, 0], [1, 1]]),
        (GERMAN, "x;z\n1.250;2\n", [[1250, 2]]),
        (GERMAN, "x,z\n1.250,2.5\n", [[1.25, 2.5]]),
        (GERMAN, workbook([["x", "z"], [1.234, 2]]), [[1.234, 2]]),
        (HEADLESS, "7,8\n", [[7, 8]]),
        (HEADLESS, "7,8,9\n", [[7, 8]]),
        (HEADLESS, "column_2,column_1\n7,8\n", [[8, 7]]),
    ],
)
def test_new_rows_may_be_saved_in_their_own_way(read, training, new, expected):
    assert read(prepared(training), new).inputs.tolist() == expected


def test_without_a_header_the_absent_target_shifts_no_column(read):
    data = prepared(HEADLESS, target="column_1")
    assert read(data, "7,8\n").inputs.tolist() == read(data, "0,7,8\n").inputs.tolist() == [[7, 8]]


def test_lines_that_the_training_table_skipped_are_skipped_again(read):
    text = "x,z,y\ncm,kg,s\n1.5,2,0.1\n2.5,3,0.7\n3.5,9,0.4\nTotal,14,1.2\n"
    found = read(prepared(text), text)
    assert (len(found.inputs), "Line 2, 'cm', is skipped" in notes_of(found)) == (3, True)


@pytest.mark.parametrize(
    ("training", "new", "message"),
    [
        ("x,y\n1.5,2\n2,3.5\n", "x\n1\n\n9\n", "Line 3 is empty"),
        (PLAIN, "x,z\n1,2\n,\n3,4\n", "Line 3 is empty"),
        (PLAIN, workbook([["x", "z"], [1, 2], [], [3, 4]], Other=[["x", "z"], [1, 2]]), "Line 3"),
        (PLAIN, "case,x,z\na,1,2\nb,,\n", "line 3 has no value"),
        (PLAIN, "x,z\nlow,low\n1,2\n1,3\n1,4\n1,5\n", "line 2 has 'low'"),
        (PLAIN, "case,x,z\na,1,2\n\n#2,,\nc,3,4\n", "line 4 has no value"),
        (PLAIN, "x,z\n1,2,2.1\n2,3,4.2\n", "Line 2 has 3 values"),
        (PLAIN, workbook([["x", "zed"], [1, 2]], Old=[["x", "z"], [1, 2]]), "no column 'z'"),
        (ONE_INPUT, "x\n1,500\n2,250\n", "could mean 1500 or 1.5"),
        ("x,y\n1%,0.5\n2%,1\n", workbook([["x"], [0.05]]), "stores 5% as 0.05"),
        ("y,Y\n1.5,2\n2,3.5\n", "Y\n1\n", "no column 'y'"),
        (PLAIN, "x,zz\n1,2\n", "no column 'z'. Did you mean 'zz'"),
        (PLAIN, "x;z\n1,250;2\n", "could mean 1250 or 1.25"),
        (PLAIN, "x,z\n50%,2\n", "the sign %, and the training table had none"),
        (PLAIN, "x,z\n", "no rows"),
        (PLAIN, "", "empty"),
        (GERMAN, "x,z\n1.250,2\n", "could mean 1.25 or 1250"),
        ("x,y\n€1,0.5\n€2,1\n", "x\n$1\n", "had €"),
        (HEADLESS, "1,2,3,4\n", "unclear which input is where"),
    ],
)
def test_a_row_that_cannot_be_read_for_certain_is_an_error(read, training, new, message):
    with pytest.raises(PriorscopeError, match=message):
        read(prepared(training), new)


def test_a_missing_value_code_is_a_gap_in_new_rows_too(read):
    with pytest.raises(PriorscopeError, match="line 2 has no value"):
        read(prepared(PLAIN, missing=-999), "x,z\n-999,2\n")


def test_a_frames_text_is_read_as_the_training_files_was():
    found = read_new_rows(prepared(GERMAN), pd.DataFrame({"x": ["1.500"], "z": [2]}))
    assert (found.inputs.tolist(), "as in the training table" in notes_of(found)) == (
        [[1500, 2]],
        True,
    )


def test_names_and_labels_match_between_files_and_frames(read):
    text = '"body\nmass",dose,treated,y\n1,2,TRUE,0.5\n2,3.0,FALSE,1\n3,02.5,TRUE,4\n'
    frame = pd.DataFrame(
        {"body\nmass": [1, 2, 3], "dose": [2, 3, 2.5], "treated": [True, False, True]}
    )
    from_file = prepared(text, categorical="dose")
    from_frame = dataset_of(frame.assign(y=[0.5, 1, 4]), {"categorical": "dose"})
    assert read_new_rows(from_file, frame).inputs.tolist() == from_file.train.inputs.tolist()
    assert read(from_frame, text).inputs.tolist() == from_frame.train.inputs.tolist()


def test_rows_far_outside_the_training_range_get_a_note(read):
    data = prepared(PLAIN)
    assert read(data, "x,z\n3.7,2\n").notes == ()
    assert "1 of 2 rows" in notes_of(found := read(data, "x,z\n2,2\n2,40\n"))
    assert "Row 2 has 'z' at 40, where they run from 2 to 9" in notes_of(found)
