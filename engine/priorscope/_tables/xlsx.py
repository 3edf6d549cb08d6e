"""Excel's xlsx. openpyxl's streaming reader gives values alone, so the layout is looked up here."""

import io
import re
import warnings
import zipfile

import openpyxl
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from priorscope._tables.limits import MOST_COLUMNS, MOST_ROWS, require_few_cells, require_small
from priorscope._tables.reading import Span
from priorscope._tables.sheet import Sheet

# These are about styles and extensions. `warnings.catch_warnings` is not safe in threads.
warnings.filterwarnings(
    "ignore", category=UserWarning, module=r"openpyxl\.(reader|styles|worksheet)"
)

_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN = re.compile(rb'row (?=[^<>]*\bhidden="(?:1|true)")[^<>]*?\br="(\d+)"')
_FORMULA = re.compile(
    rb'c r="([A-Z]+\d+)"([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</(?:\w+:)?f>)'
    rb"\s*(?:<(?:\w+:)?v>([^<]*))?"
)


class XlsxBook:
    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._book = openpyxl.load_workbook(
            io.BytesIO(content), read_only=True, data_only=True, keep_links=False
        )
        self._asks_to_be_calculated = b"fullCalcOnLoad=" in self._archive.read("xl/workbook.xml")
        self.is_visible = {
            each.title: each.sheet_state == "visible" for each in self._book.worksheets
        }

    def sheet(self, name: str) -> Sheet:
        sheet = self._book[name]
        xml = self._archive.read(sheet._worksheet_path)
        _require_few_values(xml)
        sheet.reset_dimensions()  # the declared size is often wrong
        corners = (range_boundaries(each.decode()) for each in _MERGED.findall(xml))
        hidden = _HIDDEN.findall(xml) if b"hidden=" in xml else []
        return Sheet(
            rows=sheet.iter_rows(values_only=True),
            merged=[Span(top, left, bottom, right) for left, top, right, bottom in corners],
            hidden_lines=frozenset(map(int, hidden)),
            uncalculated=_uncalculated(xml, self._asks_to_be_calculated) if b"f>" in xml else [],
        )


def _require_few_values(xml: bytes) -> None:
    """Parsing takes seconds for each megabyte, so count the rows and cells that hold a value."""
    if xml.count(b"</row>") > MOST_ROWS:
        filled = sum(b"</c>" in row for row in xml.split(b"</row>"))
        require_small(filled - 1, 1)
    require_few_cells(xml.count(b"</c>") - MOST_COLUMNS)  # less a header


def _uncalculated(xml: bytes, asks_to_be_calculated: bool) -> list[tuple[int, int]]:
    """A program that writes formulas leaves out their values, or gives a column of them as 0."""
    formulas = [
        (coordinate_to_tuple(place.decode()), attributes, value)
        for place, attributes, value in _FORMULA.findall(xml)
    ]
    calculated = {column for (_, column), _, value in formulas if value not in (b"0", b"")}
    return [
        cell
        for cell, attributes, value in formulas
        if (value == b"0" and asks_to_be_calculated and cell[1] not in calculated)
        or (value == b"" and b't="str"' not in attributes)
    ]
