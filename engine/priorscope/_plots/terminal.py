"""Findings as text in a terminal."""

from priorscope._errors import printable
from priorscope._plots.findings import Findings


def print_findings(findings: Findings) -> None:
    from rich.console import Console  # which a notebook or a server has no use for
    from rich.table import Table as Columns

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:  # a file has room for a wide table
        console.width = 140
    console.print(printable(findings.title), style="bold")
    for each in findings.tables:
        has_header = any(each.frame.columns)
        table = Columns(box=None, show_header=has_header, padding=(0, 2, 0, 0), pad_edge=False)
        for name, holds_words in zip(each.frame.columns, each.holds_words, strict=True):
            table.add_column(
                printable(str(name)), justify="left" if holds_words else "right", overflow="fold"
            )
        for cells in each.spelled():
            table.add_row(*map(printable, cells))
        console.print(
            f"\n{printable(each.title)}".rstrip(" "), style="bold", end="\n" if each.title else ""
        )
        console.print(table)
    paragraphs = [(findings.headline, "bold"), *((note, "") for note in findings.notes)]
    for text, style in [*paragraphs, *((warning, "yellow") for warning in findings.warnings)]:
        if text:
            console.print(f"\n{printable(text)}", style=style)
