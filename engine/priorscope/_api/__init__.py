"""Fitting, comparing and their results: all that is public."""

from priorscope._api.answers import Answers
from priorscope._api.checks import Checks
from priorscope._api.comparison import Comparison
from priorscope._api.fitting import Run, fit, load, recipe, sampled, start
from priorscope._api.frames import TableLike
from priorscope._api.own_prior import Prior, load_plugin
from priorscope._api.reports import Report
from priorscope._api.result import Result
from priorscope._api.several_runs import report
from priorscope._api.studies import Study, compare, reproduce, start_comparison, start_reproduction
from priorscope._data import NewRows
from priorscope._inference import Evidence
