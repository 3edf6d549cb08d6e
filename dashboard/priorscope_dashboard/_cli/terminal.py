"""Progress bars, tables and findings in a terminal."""

import sys

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from priorscope._plots.chart import Findings


def printable(text: str) -> str:
    """Spell out control characters, so that a label in a file cannot drive the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def tell(text: str) -> None:
    print(f"priorscope: {printable(text)}", file=sys.stderr, flush=True)


def plain_console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:  # a file has room for a wide table
        console.width = 140
    return console


def progress_bar() -> Progress:
    console = Console(stderr=True)
    description = TextColumn("{task.description}", markup=False)
    columns = description, BarColumn(), TimeElapsedColumn()
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def new_table(title: str, *headings: str) -> Table:
    table = Table(
        title=title, title_justify="left", title_style="bold", box=None, min_width=len(title)
    )
    for heading in headings:
        table.add_column(printable(heading), justify="right", overflow="fold")
    return table


def print_findings(findings: Findings) -> None:
    console = plain_console()
    console.print(printable(findings.title), style="bold")
    for each in findings.tables:
        table = new_table(each.title, *map(str, each.frame.columns))
        table.columns[0].justify = "left"
        for cells in each.spelled():
            table.add_row(*map(printable, cells))
        console.print("", table)
    paragraphs = [(findings.headline, "bold"), *((note, "") for note in findings.notes)]
    for text, style in [*paragraphs, *((warning, "yellow") for warning in findings.warnings)]:
        if text:
            console.print(f"\n{printable(text)}", style=style)
