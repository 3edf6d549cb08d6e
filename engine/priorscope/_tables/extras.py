"""The libraries of the `formats` extra, which only some kinds of file need."""

import importlib
from typing import Any

from priorscope._errors import PriorscopeError


def extra_library(module: str, kind: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise PriorscopeError(
            f"Reading {kind} needs the formats extra. In Priorscope's folder, run: "
            'pip install ".[formats]". Or save the table as CSV.'
        ) from None
