"""Findings as text in a terminal."""

from priorscope._consoles import encodable
from priorscope._errors import printable
from priorscope._plots.findings import Findings


def print_findings(findings: Findings) -> None:
    from rich.console import Console  # which a notebook or a server has no use for
    from rich.table import Table as Columns

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:  # a file has room for a wide table
        console.width = 140

    def shown(text: str) -> str:
        return encodable(printable(text), console.encoding)

    console.print(shown(findings.title), style="bold")
    for table in findings.tables:
        has_header = any(table.frame.columns)
        columns = Columns(box=None, show_header=has_header, padding=(0, 2, 0, 0), pad_edge=False)
        for name, holds_words in zip(table.frame.columns, table.holds_words, strict=True):
            columns.add_column(
                shown(str(name)), justify="left" if holds_words else "right", overflow="fold"
            )
        for cells in table.spelled():
            columns.add_row(*map(shown, cells))
        console.print(f"\n{shown(table.title)}", style="bold", end="\n" if table.title else "")
        console.print(columns)
    paragraphs = [(findings.headline, "bold"), *((note, "") for note in findings.notes)]
    for text, style in [*paragraphs, *((warning, "yellow") for warning in findings.warnings)]:
        if text:
            console.print(f"\n{shown(text)}", style=style)
