"""Bayesian neural networks under different priors.

The names in `__all__` are the public interface. Anything under a leading underscore may change.
"""

from importlib.metadata import version as _version

from priorscope._api.fitting import Run, fit, load, start
from priorscope._api.reports import Comparison, Report
from priorscope._api.result import Result
from priorscope._api.studies import Study, compare, reproduce, start_comparison, start_reproduction
from priorscope._errors import PriorscopeError, PriorscopeWarning

__version__ = _version("priorscope")
__all__ = [
    "Comparison",
    "PriorscopeError",
    "PriorscopeWarning",
    "Report",
    "Result",
    "Run",
    "Study",
    "compare",
    "fit",
    "load",
    "reproduce",
    "start",
    "start_comparison",
    "start_reproduction",
]
