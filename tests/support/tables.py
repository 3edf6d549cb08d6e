import io
from pathlib import Path

import openpyxl

from priorscope._data.prepare import load_dataset, prepare
from priorscope._data.source import Source
from priorscope._settings.data import DataSettings
from priorscope._tables.reader import parse_table

INPUTS = Path(__file__).parents[1] / "data" / "inputs"


def prepared(content, **settings):
    chosen = DataSettings(**settings)
    content = content.encode() if isinstance(content, str) else content
    return prepare(Source("test", parse_table(content, chosen)), chosen)


def sample(name, **settings):
    return load_dataset(DataSettings(str(INPUTS / name), **settings))


def notes_of(result):
    return " ".join(result.notes)


def workbook(rows, **other_sheets):
    book = openpyxl.Workbook()
    for sheet, lines in [
        (book.active, rows),
        *((book.create_sheet(k), v) for k, v in other_sheets.items()),
    ]:
        for line in lines:
            sheet.append(line)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
