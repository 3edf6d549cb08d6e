"""From the bytes of an xlsx workbook to rows of cells."""

import io
import re
import warnings
import zipfile
from typing import Any

from priorscope._data.delimited import Lines
from priorscope._data.file_settings import FileSettings
from priorscope._data.limits import MOST_EXPANDED_BYTES, require_small
from priorscope._errors import PriorscopeError, listing, quoted, unknown


def is_workbook(content: bytes) -> bool:
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise PriorscopeError(
            "It is an old or password-protected workbook. Save it as plain xlsx or CSV."
        )
    return content.startswith(b"PK\x03\x04")


def split_workbook(
    content: bytes, settings: FileSettings, notes: list[str]
) -> tuple[Lines, list[str]]:
    """One sheet's rows that hold anything, and the names of all sheets."""
    import openpyxl  # slow to import, and most files are text

    try:
        # zipfile never yields more than an entry declares, so the declared sizes can be trusted.
        expanded = sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if expanded > MOST_EXPANDED_BYTES:
            raise PriorscopeError(
                f"It expands to {expanded / 2**20:,.0f} MB, and the limit is "
                f"{MOST_EXPANDED_BYTES // 2**20}. Save the one sheet that you need as CSV."
            )
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = openpyxl.load_workbook(
                io.BytesIO(content), read_only=True, data_only=True, keep_links=False
            )
            return _chosen_sheet(book, settings, notes)
    except PriorscopeError:
        raise
    except Exception:  # a damaged workbook fails in many ways
        raise PriorscopeError(
            "It is not a readable xlsx workbook. Save the table again, as xlsx or CSV."
        ) from None


def _chosen_sheet(book: Any, settings: FileSettings, notes: list[str]) -> tuple[Lines, list[str]]:
    names = [sheet.title for sheet in book.worksheets]
    if settings.sheet is not None and settings.sheet not in names:
        raise unknown("sheet", settings.sheet, names)
    visible = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for name in visible if settings.sheet is None else [settings.sheet]:
        if rows := _rows(book[name], settings.skip or 0):
            if len(visible) > 1 and settings.sheet is None:
                others = listing(each for each in visible if each != name)
                notes.append(f"Sheet {quoted(name)} is read. Set the sheet to read {others}.")
            return rows, names
    return [], names


def _rows(sheet: Any, skip: int) -> Lines:
    sheet.reset_dimensions()  # the declared size is often wrong
    rows: Lines = []
    for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        filled = [place for place, value in enumerate(values) if value is not None]
        require_small(line // 3, 1)  # formatted but empty rows may run to the sheet's end
        if filled and line > skip:
            rows.append((line, [_spell(value) for value in values[: filled[-1] + 1]]))
            require_small(len(rows) - 1, filled[-1] + 1)
    width = max((len(row) for _, row in rows), default=0)
    require_small(len(rows) - 1, width)
    return [(line, row + [""] * (width - len(row))) for line, row in rows if any(row)]


def _spell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()  # as the spreadsheet shows it, and saves it in CSV
    if isinstance(value, float):  # a fourth decimal keeps 1.234 from being taken for thousands
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(value))
    return "" if value is None else str(value).strip()
