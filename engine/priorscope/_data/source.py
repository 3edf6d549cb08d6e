"""A table together with what is known about its columns."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from priorscope._arrays import Floats

OWN_FRAME = "your data"  # stands in for a name or a path


@dataclass(frozen=True)
class Truth:
    """The function that generated simulated data: (rows, inputs) to (rows, outputs)."""

    inputs: tuple[str, ...]
    function: Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Source:
    title: str
    table: pd.DataFrame  # each column holds floats or text
    target: tuple[str, ...] | None = None
    inputs: tuple[str, ...] | None = None
    truth: Truth | None = None
    groups: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # from reading it
    is_blank: bool = False  # its rows only mark the corners of an empty plot
