import io

import openpyxl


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
