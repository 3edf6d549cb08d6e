import numpy as np
import pytest

from priorscope import PriorscopeError
from priorscope._data.reader import parse_table

CLEAN = "größe,count,kind\n1.5,1200,None\n-2.25,7,b\n30,45000,b\n"
SAME_TABLE = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "full-width digits": CLEAN.replace("1.5", "１．５").encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "spaces": CLEAN.replace(",", "   ").encode(),
    "stray spaces": CLEAN.replace(",", " , ").encode(),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "title and blank rows": ("My survey,,\n\n" + CLEAN + ",,\n\n").encode(),
    "thousands": CLEAN.replace("1200", '"1,200"').replace("45000", '"45,000"').encode(),
    "German thousands": "größe;count;kind\n1,5;1.200;None\n-2,25;7;b\n30;45.000;b".encode(),
    "row names": '"",größe,count,kind\n1,1.5,1200,None\n2,-2.25,7,b\n3,30,45000,b'.encode(),
    "unheaded row names": "größe count kind\n1 1.5 1200 None\n2 -2.25 7 b\n3 30 45000 b".encode(),
    "Excel's hint": ("sep=|\n" + CLEAN.replace(",", "|")).encode(),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(form):
    assert parse_table(SAME_TABLE[form]).to_dict("list") == {
        "größe": [1.5, -2.25, 30],
        "count": [1200, 7, 45000],
        "kind": ["None", "b", "b"],
    }


def test_a_file_without_a_header_keeps_its_first_row():
    table = parse_table(b"1.5,a\n2.5,b\n")
    assert table.to_dict("list") == {"column_1": [1.5, 2.5], "column_2": ["a", "b"]}


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "NaN", "?", "#N/A", "None", "-", "."])
def test_spellings_of_a_missing_number(gap):
    table = parse_table(f"x,y\n1,a\n{gap},b\n".encode())
    np.testing.assert_array_equal(table["x"], [1, np.nan])


def test_repeated_names_are_told_apart():
    assert list(parse_table(b"x,x,x_2\n1,2,3\n")) == ["x", "x_3", "x_2"]


def test_one_column():
    assert parse_table(b"sepal length\n5.1\n6\n").to_dict("list") == {"sepal length": [5.1, 6]}
    assert parse_table(b"x\n5,1\n6,25\n7,5\n").to_dict("list") == {"x": [5.1, 6.25, 7.5]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"x,y\n", "no rows"),
        (b"x,y\n1,2\n3,4\n5,6,7\n", "Line 4 has 3 values"),
        (b'x,y\n1,"a\n2,b\n', "quotation marks"),
        (b"x;y\n1,234;a\n2,500;b\n", "line 2, '1,234' could mean 1234 or 1.234"),
        (b"PK\x03\x04rest", "workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
    ],
)
def test_what_cannot_be_read_with_certainty_is_refused(content, message):
    with pytest.raises(PriorscopeError, match=message):
        parse_table(content)
