"""Write values and calls as Python. Users' text enters a script only through `literal`."""

import math
import textwrap
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from priorscope._settings import Settings

_WIDTH = 80  # leaves room for an indent and a name before a call


def literal(value: Any) -> str:
    """A plain value as code. Infinity becomes "inf", which the options accept."""
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, Mapping):
        pairs = (f"{literal(key)}: {literal(entry)}" for key, entry in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, str):
        return repr(str(value))  # a subclass, such as NumPy's, would write its own name
    if isinstance(value, np.generic):
        return literal(value.item())
    return repr("inf" if value == math.inf else value)


def keywords(options: Mapping[str, Any]) -> list[str]:
    return [f"{name}={literal(value)}" for name, value in options.items()]


def call(function: str, arguments: Iterable[str]) -> str:
    """On one line if that is short, and otherwise with a line for each argument."""
    arguments = list(arguments)
    in_one_line = f"{function}({', '.join(arguments)})"
    if len(in_one_line) <= _WIDTH:
        return in_one_line
    return f"{function}(\n{indented(f'{argument},' for argument in arguments)}\n)"


def indented(lines: Iterable[str]) -> str:
    return textwrap.indent("\n".join(lines), "    ")


def changed_options(settings: Settings, always: Collection[str] = ()) -> dict[str, Any]:
    """The settings that are not at their defaults, by their keywords."""
    return {
        field.keyword or name: getattr(settings, name)
        for name, field in settings.fields().items()
        if name in always or getattr(settings, name) != getattr(type(settings), name)
    }
