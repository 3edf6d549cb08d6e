import io
import zipfile

import numpy as np
import pytest

from priorscope import PriorscopeError
from priorscope._settings.file import FileSettings
from priorscope._tables import limits, reader
from support.tables import workbook


def parse_table(content, **settings):
    return reader.parse_table(content, FileSettings(**settings)).table


def notes_on(content, **settings):
    return " ".join(reader.parse_table(content, FileSettings(**settings)).notes)


CLEAN = "größe,count,kind\n1.5,1200,None\n-2.25,7,b\n30,45000,b\n"
SAME_TABLE = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "big-endian UTF-16": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "DOS's end of file": CLEAN.encode() + b"\x1a",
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
    "units": CLEAN.replace("kind\n", "kind\ncm,(n),\n").encode(),
    "brackets": CLEAN.replace("-2.25", "(2.25)").encode(),
    "trailing minus": CLEAN.replace("-2.25", "2.25-").encode(),
    "remark": (CLEAN + "\nSource: our survey\n").encode(),
    "totals": (CLEAN + "Total,46207,\n").encode(),
    "summaries": (CLEAN + "Mean (n=3),15402,\nSD,25640,\n").encode(),
    "title with a comma": ("Trial 3, March\n" + CLEAN).encode(),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ",").encode(),
    "repeated header": CLEAN.replace("30,", "größe,count,kind\n30,").encode(),
    "currency": "größe;count;kind\n1,5 %;€1.200;None\n-2,25 %;€7;b\n30 %;€45.000;b".encode(),
    "workbook": workbook(
        [
            ["Survey"],
            [],
            ["größe", "count", "kind"],
            [1.5, 1200, "None"],
            [-2.25, "7", "b"],
            [30, 45000, " b"],
        ]
    ),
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
        (b"\x89HDF\r\n\x1a\n\0\0\0\0", "saved run"),
    ],
)
def test_what_cannot_be_read_with_certainty_is_refused(content, message):
    with pytest.raises(PriorscopeError, match=message):
        parse_table(content)


@pytest.mark.parametrize(
    ("content", "message", "override", "first_column"),
    [
        (b"x;y\n1,234;a\n", "Set the decimal mark", {"decimal": "comma"}, [1.234]),
        (b"x;y\n1,234;a\n", "Set the decimal mark", {"decimal": "point"}, [1234]),
        (b"400,410,kind\n" + b"1,2,a\n1,3,b\n" * 4, "names or data", {"header": True}, [1] * 8),
        (b"x\ty\n950\ta\n1.200\tb\n", "Set the decimal mark", {"decimal": "comma"}, [950, 1200]),
        (b"0,1,2\n5,6,7\n", "names or data", {"header": "no"}, [0, 5]),
    ],
)
def test_an_ambiguity_names_the_override_that_settles_it(content, message, override, first_column):
    with pytest.raises(PriorscopeError, match=message):
        parse_table(content)
    assert parse_table(content, **override).iloc[:, 0].tolist() == first_column


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (b"x\ty\n1.200\ta\n", "If it marks thousands"),
        (b"id,x\na,1\nMean,1\nb,2\n", "'Mean', is read as data"),
        (b"2019,2020\n1,2\n", "Line 1 is read as data"),
        (b"x,k\n1,Yes\n2,yes\n", "'Yes' and 'yes' count as different"),
        (b"x,k\n1,NA\n2,EU\n", "'NA' is read as missing"),
        (SAME_TABLE["Windows-1252"], "Windows-1252"),
        (SAME_TABLE["totals"], "'Total', is skipped"),
        (SAME_TABLE["title and blank rows"], "starts at line 3"),
    ],
)
def test_an_assumption_is_stated(content, note):
    assert note in notes_on(content)


def test_a_clean_file_needs_no_notes():
    assert notes_on(CLEAN.encode()) == ""


def test_the_other_overrides():
    assert parse_table(b"x,k\n1,NA\n2,\n", categorical=["k", "x"]).iloc[0].tolist() == ["1", "NA"]
    assert list(parse_table("рост,y\n1,2\n".encode("cp1251"), encoding="windows-1251")) == [
        "рост",
        "y",
    ]
    assert list(parse_table(b"a,b\nx,y\n1,2\n", skip=1)) == ["x", "y"]
    assert list(parse_table(b"a;b,c\nu;v,1\n", separator="comma")) == ["a;b", "c"]


def test_sheets_of_a_workbook():
    content = workbook([], First=[["x", "y"], [1.234, True]], Second=[["z", "y"], [3, 4]])
    assert parse_table(content).to_dict("list") == {"x": [1.234], "y": ["TRUE"]}
    assert "Set the sheet to read" in notes_on(content)
    assert list(parse_table(content, sheet="Second")) == ["z", "y"]
    with pytest.raises(PriorscopeError, match="Did you mean 'Second'"):
        parse_table(content, sheet="Secnd")


def test_tables_beyond_the_limits_are_refused():
    swollen = io.BytesIO()
    with zipfile.ZipFile(swollen, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(limits.MOST_EXPANDED_BYTES + 1))
    for content, message in (
        (bytes(limits.MOST_BYTES + 1), "over 50 MB"),
        (b"x,y\n" + b"1,2\n" * 1_100_000, "over 500,000 rows"),
        (b"x," * 2001 + b"y\n" + b"1," * 2001 + b"2\n", "over 2,000 columns"),
        (swollen.getvalue(), "expands to over 200 MB"),
    ):
        with pytest.raises(PriorscopeError, match=message):
            parse_table(content)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_long_file_is_read(encoding):
    text = "x,y\n" + "1.25,plain\n" * 50_000 + "2,café\n"
    assert parse_table(text.encode(encoding))["y"].iloc[-1] == "café"
