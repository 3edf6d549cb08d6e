"""Bayesian neural networks under different priors.

The names in `__all__` are the public interface. Anything under a leading underscore may change.
"""

import importlib as _importlib
import typing as _typing

from priorscope._errors import PriorscopeError, PriorscopeWarning

if _typing.TYPE_CHECKING:
    from priorscope._api import (
        Answers,
        Checks,
        Comparison,
        Evidence,
        NewRows,
        Prior,
        Report,
        Result,
        Run,
        Study,
        compare,
        fit,
        load,
        load_plugin,
        report,
        reproduce,
        start,
        start_comparison,
        start_reproduction,
    )

    __version__: str

__all__ = [
    "Answers",
    "Checks",
    "Comparison",
    "Evidence",
    "NewRows",
    "Prior",
    "PriorscopeError",
    "PriorscopeWarning",
    "Report",
    "Result",
    "Run",
    "Study",
    "compare",
    "fit",
    "load",
    "load_plugin",
    "report",
    "reproduce",
    "start",
    "start_comparison",
    "start_reproduction",
]


def __getattr__(name: str) -> object:
    """The engine takes seconds to import, which `priorscope --help` must not wait for."""
    if name == "__version__":
        return _importlib.import_module("importlib.metadata").version("priorscope")
    if name not in __all__:
        raise AttributeError(f"module 'priorscope' has no attribute {name!r}")
    return getattr(_importlib.import_module("priorscope._api"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
