"""Priorscope's page and command line.

The names in `__all__` are the public interface. Anything under a leading underscore may change.
"""

from priorscope_dashboard._server.notebook import InlinePage, show

__all__ = ["InlinePage", "show"]
