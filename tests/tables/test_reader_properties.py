"""Any table, saved in any of the usual ways, reads as itself. Bad bytes get a reason."""

import contextlib
import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from priorscope import PriorscopeError
from priorscope._data.prepare import prepare
from priorscope._data.source import Source
from priorscope._settings.data import DataSettings
from priorscope._tables.reader import parse_table
from support.tables import workbook

NAMES = ["x", "größe", "body mass", "a,b", "a;b", "<b>", "=sum", 'say "no"', "café (€)", "y"]
LABELS = ["None", "red", "dark red", "Süd", "a,b", "a;b", 'six "inch"', "<i>", "$$x$$"]
GAPS = ["", "NA", "n/a", "NaN", "?", "#N/A", "null"]
hundredths = st.integers(-(10**9), 10**9).map(lambda number: number / 100)


@st.composite
def tables(draw):
    """Columns of numbers or labels. The first is numbers, and the first row has no gap."""
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=6, unique=True))
    rows, columns = draw(st.integers(4, 12)), {}
    for place, name in enumerate(names):
        cells = hundredths if place == 0 or draw(st.booleans()) else st.sampled_from(LABELS)
        columns[name] = draw(st.lists(cells, min_size=rows, max_size=rows))
    columns[names[-1]][draw(st.integers(1, rows - 1))] = draw(
        st.sampled_from([None, columns[names[-1]][0]])
    )
    return columns


@st.composite
def saved(draw, columns):
    delimiter, decimal = draw(
        st.sampled_from(
            [(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), ("|", "."), (",", ",")]
        )
    )
    grouped = draw(st.booleans())
    gap = draw(st.sampled_from(GAPS))
    padding = draw(st.sampled_from(["", " "]))

    def spell(cell):
        if isinstance(cell, float):
            cell = f"{cell:,.2f}" if grouped else f"{cell:.2f}"
            cell = cell.translate(str.maketrans(".,", ",.")) if decimal == "," else cell
        return gap if cell is None else cell + padding

    rows = [list(columns), *([*map(spell, row)] for row in zip(*columns.values(), strict=True))]
    if draw(st.booleans()):
        rows = [[str(place or ""), *row] for place, row in enumerate(rows)]
    if draw(st.booleans()):
        rows.insert(
            draw(st.integers(1, len(rows))), draw(st.sampled_from([[], [""] * len(rows[0])]))
        )
    rows = draw(st.sampled_from([[], [["Our survey"], []]])) + rows
    text = io.StringIO()
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    ending = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending).writerows(rows)
    return text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


def as_columns(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


@settings(max_examples=300)
@given(st.data(), tables())
def test_a_table_reads_as_itself_however_it_was_saved(data, columns):
    assert as_columns(parse_table(data.draw(saved(columns))).table) == columns


@settings(max_examples=25)
@given(tables())
def test_a_workbook_reads_as_itself(columns):
    columns = {name.lstrip("="): cells for name, cells in columns.items()}
    content = workbook([list(columns), *zip(*columns.values(), strict=True)])
    assert as_columns(parse_table(content).table) == columns


PIECES = [
    "1",
    "2.5",
    "1,234",
    "-",
    "a",
    "NA",
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\r",
    '"',
    "#",
    "%",
    "é",
    "1e999",
    "Total",
    "split",
    "sep=",
    "\0",
]


@settings(max_examples=400)
@given(
    st.binary(max_size=60)
    | st.lists(st.sampled_from(PIECES), max_size=40).map(lambda p: "".join(p).encode())
)
def test_any_bytes_give_sound_data_or_a_reason(content):
    with contextlib.suppress(PriorscopeError):
        reading = parse_table(content)
        table = reading.table
        assert table.columns.is_unique
        data = prepare(Source("test", reading), DataSettings())
        assert len(data.train) + len(data.test) + data.rows_dropped == len(table)
