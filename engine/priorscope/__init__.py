"""Bayesian neural networks under different priors.

The names in `__all__` are the public interface. Anything under a leading underscore may change.
"""

from importlib.metadata import version as _version

from priorscope._api import Run, fit, start
from priorscope._errors import PriorscopeError
from priorscope._result import Result

__version__ = _version("priorscope")
__all__ = ["PriorscopeError", "Result", "Run", "fit", "start"]
