"""Priorscope's page and command line.

The names in `__all__` are the public interface. Anything under a leading underscore may change.
"""

import typing as _typing

if _typing.TYPE_CHECKING:
    from priorscope_dashboard._server.notebook import InlinePage, show

__all__ = ["InlinePage", "show"]


def __getattr__(name: str) -> object:
    """The engine takes seconds to import, which `priorscope --help` must not wait for."""
    if name not in __all__:
        raise AttributeError(f"module 'priorscope_dashboard' has no attribute {name!r}")
    from priorscope_dashboard._server import notebook

    return getattr(notebook, name)


def __dir__() -> list[str]:
    return __all__
