"""Every kind of file gives the table that the same rows give as CSV."""

import datetime
import gzip
import io
import sys
import zipfile

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt

from priorscope import PriorscopeError
from priorscope._data.new_rows import read_new_rows
from priorscope._tables import limits
from priorscope._tables.reader import parse_table, sheet_names
from support.tables import INPUTS, notes_of, prepared, workbook

FRAME = pd.DataFrame(
    {
        "size": [1.234, -2.5, None, 5.1],
        "kind": ["dark red", "Süd", "b", "b"],
        "day": pd.to_datetime(["2024-01-02", "2024-02-13", "2024-03-01", "2024-03-09"]),
        "y": [3, 7, 11, 2],
    }
)
CSV = FRAME.to_csv(index=False).encode()
ARFF = """% A comment, with commas
@RELATION plants
@attribute size numeric
@attribute kind {b,'dark red',Süd}
@attribute day date "yyyy-MM-dd"
@attribute y integer
@data
1.234,'dark red',2024-01-02,3
-2.5,Süd,2024-02-13,7
?,b,2024-03-01,11
5.1,b,2024-03-09,2
"""


def written(write):
    content = io.BytesIO()
    write(content)
    return content.getvalue()


def as_xls(frame, decorate=lambda sheet: None):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for line, row in enumerate([frame.columns, *frame.itertuples(index=False)]):
        for place, cell in enumerate(row):
            is_date = isinstance(cell, datetime.datetime)
            if not pd.isna(cell):
                sheet.write(
                    line,
                    place,
                    cell,
                    xlwt.easyxf(num_format_str="D-MMM-YY" if is_date else "General"),
                )
    decorate(sheet)
    return written(book.save)


def as_spss(frame, folder, **options):
    pyreadstat.write_sav(frame, folder / "table.sav", **options)
    return (folder / "table.sav").read_bytes()


def as_ods(frame):
    return written(lambda file: frame.to_excel(file, engine="odf", index=False))


def with_ods_xml(content, *replacements):
    source, result = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        for name in source.namelist():
            text = source.read(name)
            for old, new in replacements if name == "content.xml" else ():
                assert old in text
                text = new.join(text.rsplit(old, 1))
            archive.writestr(name, text)
    return result.getvalue()


SINGLE = FRAME.astype({"size": "float32"})
WRITERS = {
    "stata": lambda _: written(lambda file: SINGLE.to_stata(file, write_index=False, version=118)),
    "old stata": lambda _: written(lambda file: FRAME.to_stata(file, write_index=False)),
    "spss": lambda folder: as_spss(FRAME, folder),
    "packed spss": lambda folder: as_spss(FRAME, folder, compress=True),
    "arff": lambda _: ARFF.encode(),
    "arff from windows": lambda _: ARFF.replace("\n", "\r\n").encode("utf-8-sig"),
    "parquet": lambda _: written(SINGLE.to_parquet),
    "xlsx": lambda _: written(lambda file: FRAME.to_excel(file, index=False)),
    "xls": lambda _: as_xls(FRAME),
    "ods": lambda _: as_ods(FRAME),
    "gzip": lambda _: gzip.compress(CSV),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_each_kind_of_file_gives_the_same_data(kind, tmp_path):
    roles = {"inputs": ["size", "kind", "day"]}
    assert prepared(WRITERS[kind](tmp_path), **roles).digest == prepared(CSV, **roles).digest


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_that_breaks_off_is_refused(kind, tmp_path):
    content = WRITERS[kind](tmp_path)
    with pytest.raises(PriorscopeError):
        parse_table(content[: -14 if "arff" in kind else len(content) // 2])


@pytest.mark.parametrize(
    ("kind", "module"),
    [
        ("spss", "pyreadstat"),
        ("parquet", "pyarrow.parquet"),
        ("xls", "xlrd"),
        ("ods", "python_calamine"),
    ],
)
def test_a_refusal_names_the_extra(kind, module, tmp_path, monkeypatch):
    content = WRITERS[kind](tmp_path)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(PriorscopeError, match=r"pip install .*\[formats\]"):
        parse_table(content)


def test_value_labels_are_labels_unless_only_a_code_has_one(tmp_path):
    frame = pd.DataFrame(
        {"sex": [1, 2, 1, 2, 2], "age": [30, 41, 99, 52, 63], "y": [0.5, 1, 2, 3, 4]}
    )
    labels = {"sex": {1: "male", 2: "female"}, "age": {99: "refused"}}
    content = as_spss(frame, tmp_path, variable_value_labels=labels)
    assert "only some have a label: 99 is 'refused'" in notes_of(prepared(content))
    stata = written(lambda file: frame.to_stata(file, write_index=False, value_labels=labels))
    for file, code in (content, "refused"), (content, 99), (stata, "refused"), (stata, 99):
        data = prepared(file, missing=code)
        assert data.train.inputs.tolist() == [[0, 30], [1, 41], [1, 52], [1, 63]]
        assert "No cell" not in notes_of(data)


def test_rows_to_predict_for_get_the_note_on_a_labelled_code(tmp_path):
    frame = pd.DataFrame({"age": [30, 41, 99, 52], "y": [0.5, 1, 2, 3]})
    frame.to_stata(tmp_path / "new.dta", write_index=False, value_labels={"age": {99: "refused"}})
    found = read_new_rows(prepared(frame.to_csv(index=False)), tmp_path / "new.dta")
    assert "only some have a label: 99 is 'refused'" in notes_of(found)


def test_uncalculated_formulas_are_found_beside_calculated_ones():
    source = zipfile.ZipFile(INPUTS / "formulas_zero.xlsx")
    content, calculated = io.BytesIO(), b'r="A2"><f>1+1</f><v>'
    with zipfile.ZipFile(content, "w") as changed:
        for name in source.namelist():
            changed.writestr(name, source.read(name).replace(b'r="A2"><v>', calculated))
    assert calculated in zipfile.ZipFile(content).read("xl/worksheets/sheet1.xml")
    assert parse_table(content.getvalue()).uncalculated == ("x2",)


def test_spss_durations_do_not_start_again_after_a_day(tmp_path):
    frame = pd.DataFrame({"wait": [43_200.0, 129_600], "y": [0.5, 1]})
    content = as_spss(frame, tmp_path, variable_format={"wait": "DTIME11"})
    assert parse_table(content).table["wait"].tolist() == [0.5, 1.5]


def test_arff_declarations_in_any_spelling():
    text = "@relation r\n@attribute\tn\tinteger [0,9]\n@attribute c{a,b} % kind\n"
    text += '@attribute d date "MM/dd/yy"\n'
    table = parse_table(f"{text}@data\n1.7,a,01/02/03\n".encode()).table
    assert table.iloc[0].tolist() == [1.7, "a", "2003-01-02 00:00:00"]


def test_a_cover_or_a_code_book_is_passed_over():
    data = [["a", "y"], [1, 2], [3, 5]]
    code_book = [["name", "meaning"], *([f"v{i}", f"question {i}"] for i in range(12))]
    for first in [["Title", "Trial"], ["Year", 2024], ["Version", 3]], code_book:
        assert list(parse_table(workbook(first, Data=data)).table) == ["a", "y"]


def test_merged_cells_and_hidden_rows_in_the_other_workbooks():
    frame = pd.DataFrame({"site": ["A", "B", None], "y": [1.5, 2, 3]})

    def decorate(sheet):
        sheet.merge(2, 3, 0, 0)
        sheet.row(3).hidden = True

    ods = with_ods_xml(
        as_ods(frame),
        (b"<table:table-row>", b'<table:table-row table:visibility="filter">'),
        (b'office:string-value="B"', b'office:string-value="B" table:number-rows-spanned="2"'),
    )
    for content in as_xls(frame, decorate), ods:
        reading = parse_table(content)
        assert reading.table["site"].tolist() == ["A", "B", "B"]
        assert "1 row is hidden" in notes_of(reading)


def test_a_merged_title_is_no_header():
    book = openpyxl.load_workbook(
        io.BytesIO(workbook([["Trial"], ["a", "b", "y"], [1, 2, 3], [4, 5, 6]]))
    )
    book.active.merge_cells("A1:B1")
    book.active["C1"] = "March"
    assert list(parse_table(written(book.save)).table) == ["a", "b", "y"]


def test_a_faulty_first_table_is_refused_and_its_sheets_are_still_listed():
    content = workbook([["x", "y"], ["1,234", 1], ["2,500", 2]], Second=[["x", "y"], [1, 2]])
    with pytest.raises(PriorscopeError, match="could mean"):
        parse_table(content)
    assert sheet_names(content) == ("Sheet", "Second")


def test_limits_hold_after_unpacking(tmp_path):
    tall = pd.DataFrame({"x": [1.0] * (limits.MOST_ROWS + 1)})
    repeated = (b"<table:table-row>", b'<table:table-row table:number-rows-repeated="900000">')
    for content, message in (
        (gzip.compress(bytes(limits.MOST_BYTES + 1), 1), "over 50 MB once unpacked"),
        (gzip.compress(b"x\n" + b"1\n" * (limits.MOST_ROWS + 1), 1), "over 500,000 rows"),
        (written(tall.to_parquet), "over 500,000 rows"),
        (written(tall.to_stata), "over 500,000 rows"),
        (with_ods_xml(as_ods(FRAME), repeated), "over 500,000 rows"),
    ):
        with pytest.raises(PriorscopeError, match=message):
            parse_table(content)
