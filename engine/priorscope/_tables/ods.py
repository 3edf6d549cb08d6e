"""OpenDocument spreadsheets. calamine gives values alone, so the layout is looked up here."""

import io
import zipfile
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import iterparse

from priorscope._tables.extras import extra_library
from priorscope._tables.limits import require_few_cells, require_small
from priorscope._tables.reading import Span
from priorscope._tables.sheet import Sheet

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class _Layout:
    lines: int = 0
    filled_lines: int = 0
    last_filled_line: int = 0
    width: int = 0
    merged: list[Span] = field(default_factory=list)
    hidden_lines: set[int] = field(default_factory=set)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)

    def add(self, row: Element) -> None:
        """One element can stand for a million rows, so sizes are checked before any is read."""
        line, repeats, place = self.lines + 1, _count(row, "number-rows-repeated"), 0
        self.lines += repeats
        for cell in row:
            first, place = place + 1, place + _count(cell, "number-columns-repeated")
            down, across = (_count(cell, f"number-{each}-spanned") for each in ("rows", "columns"))
            if down * across > 1:
                self.merged.append(Span(line, first, line + down - 1, first + across - 1))
            has_value = len(cell) or any(name.endswith("value") for name in cell.attrib)
            if f"{_TABLE}formula" in cell.attrib and not has_value:
                self.uncalculated.append((line, first))
            if has_value or f"{_TABLE}formula" in cell.attrib:
                self.width, self.last_filled_line = max(self.width, place), self.lines
        if self.last_filled_line == self.lines:
            self.filled_lines += repeats
            require_small(max(self.filled_lines - 1, self.lines // 3), self.width)
            if row.get(f"{_TABLE}visibility", "visible") != "visible":
                self.hidden_lines.update(range(line, line + repeats))


def _count(element: Element, name: str) -> int:
    return max(int(element.get(_TABLE + name, 1)), 1)


def _layouts(content: bytes) -> dict[str, _Layout]:
    layouts, layout = {}, _Layout()
    with zipfile.ZipFile(io.BytesIO(content)).open("content.xml") as xml:
        for _, element in iterparse(xml):
            if element.tag == f"{_TABLE}table-row":
                layout.add(element)
                element.clear()
            elif element.tag == f"{_TABLE}table":
                layouts[element.get(f"{_TABLE}name", "")], layout = layout, _Layout()
    # calamine unpacks every sheet at once.
    require_few_cells(sum(each.last_filled_line * each.width for each in layouts.values()) // 3)
    return layouts


class OdsBook:
    def __init__(self, content: bytes) -> None:
        calamine = extra_library("python_calamine", "ods")
        self._layouts = _layouts(content)
        self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.is_visible = {
            each.name: each.visible == calamine.SheetVisibleEnum.Visible
            for each in self._book.sheets_metadata
        }

    def sheet(self, name: str) -> Sheet:
        layout = self._layouts[name]
        rows = self._book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        return Sheet(rows, layout.merged, frozenset(layout.hidden_lines), layout.uncalculated)
