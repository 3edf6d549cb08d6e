"""The workbooks of Excel 97 to 2003."""

import io
from typing import Any

from priorscope._tables.extras import extra_library
from priorscope._tables.limits import require_small
from priorscope._tables.reading import Span
from priorscope._tables.sheet import Sheet


class XlsBook:
    def __init__(self, content: bytes) -> None:
        self._xlrd = extra_library("xlrd", "xls")
        self._book = self._xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
        self.is_visible = {each.name: not each.visibility for each in self._book.sheets()}

    def sheet(self, name: str) -> Sheet:
        sheet = self._book.sheet_by_name(name)
        require_small(sheet.nrows // 3, sheet.ncols)
        return Sheet(
            rows=([self._value(cell) for cell in row] for row in sheet.get_rows()),
            merged=[
                Span(top + 1, left + 1, bottom, right)
                for top, bottom, left, right in sheet.merged_cells
            ],
            hidden_lines=frozenset(at + 1 for at, row in sheet.rowinfo_map.items() if row.hidden),
        )

    def _value(self, cell: Any) -> object:
        """The format holds dates, truth values and errors as plain numbers."""
        xlrd = self._xlrd
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, self._book.datemode)
            return moment.time() if cell.value < 1 else moment
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return cell.value
