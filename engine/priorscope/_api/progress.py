"""Wait for long work, with a progress bar if this is a notebook."""

import sys
from collections.abc import Callable
from typing import Any

from priorscope._errors import so_many
from priorscope._studies import Batch, BatchResults
from priorscope._templates import template_environment

_SECONDS_BETWEEN_UPDATES = 0.5


def _notebook_display() -> Any:
    """IPython's display module, if a kernel is running this."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return sys.modules["IPython.display"] if hasattr(shell, "kernel") else None


def show_progress(wait: Callable[[float], tuple[float, str] | None]) -> None:
    """`wait` takes so many seconds, and gives the share done and a line on it, or None at the end.

    Outside a notebook this returns at once.
    """
    if not (display := _notebook_display()):
        return
    bar, template = None, template_environment().get_template("progress.html")
    try:
        while state := wait(_SECONDS_BETWEEN_UPDATES):
            html = display.HTML(template.render(share=state[0], text=state[1]))
            bar = bar or display.display(html, display_id=True)
            bar.update(html)
    finally:
        if bar:
            bar.update(display.HTML(""))


def wait_for(batch: Batch) -> BatchResults:
    """An interrupt cancels it."""

    def state(seconds: float) -> tuple[float, str] | None:
        results = batch.wait(seconds)
        text = f"{results.done} of {so_many(results.total, 'job')}"
        return None if results.finished else (results.done / results.total, text)

    try:
        show_progress(state)
        return batch.wait()
    finally:
        batch.cancel()
