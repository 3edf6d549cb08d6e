"""Fitting, comparing and their results: all that is public."""

from priorscope._api.fitting import Run, fit, load, start
from priorscope._api.own_prior import Prior, load_plugin
from priorscope._api.reports import Comparison, Report
from priorscope._api.result import Result, TableLike
from priorscope._api.studies import Study, compare, reproduce, start_comparison, start_reproduction
from priorscope._data import NewRows
