"""Turn findings into files: figures, CSV and a report."""

import csv
import io
from collections.abc import Sequence

import pandas as pd

from priorscope._plots.findings import Findings
from priorscope._plots.html import html_report
from priorscope._settings import FIGURE_FORMAT

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def looks_like_formula(text: str) -> bool:
    """A spreadsheet runs such text, unless an apostrophe comes first."""
    return text.lstrip(" ").startswith(_FORMULA_STARTS)


def _inert(cell: object) -> object:
    if isinstance(cell, str):
        return f"'{cell}" if looks_like_formula(cell) else cell
    return "" if cell is None or cell != cell else cell


def as_csv(frame: pd.DataFrame) -> bytes:
    text = io.StringIO()
    rows = [tuple(frame.columns), *frame.itertuples(index=False)]
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    content = text.getvalue()
    # Excel takes a file for UTF-8 only if it has a byte-order mark.
    return content.encode("utf-8" if content.isascii() else "utf-8-sig")


def figure_files(findings: Findings, form: str) -> dict[str, bytes]:
    from priorscope._plots.drawing import draw  # Matplotlib is slow to import

    FIGURE_FORMAT.checked(form)
    return {f"{chart.name}.{form}": draw(chart, form) for chart in findings.charts}


def number_files(findings: Findings) -> dict[str, bytes]:
    """A file has its figure's or table's title in a last column, as nothing else would say it."""
    files = {}
    for part in findings.parts:
        frame = part.numbers()
        if part.title:
            frame.insert(frame.shape[1], "title", part.title, allow_duplicates=True)
        files[f"{part.name}.csv"] = as_csv(frame)
    return files


def export_files(
    findings: Findings, report: str, forms: Sequence[str], script: str
) -> dict[str, bytes]:
    """The numbers, the figures in each form, and a report of that name which shows the script."""
    files = number_files(findings)
    files[report] = html_report(findings.title, [findings], script)
    for form in forms:
        files |= figure_files(findings, form)
    return files
